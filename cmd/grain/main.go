// Grain is the go command, with kernels compiled for CPUs and GPUs.
//
// Add it to a module with
//
//	go get -tool github.com/grainhpc/grain/cmd/grain
//
// and then use
//
//	go tool grain build|run|test|install|vet [the go command's flags and arguments]
//	go tool grain explain [-code] [flags] package [arguments]
//	go tool grain bake -target LIST [-o BINARY] [-test] [-add] [build flags] package [-- arguments]
//	go tool grain doctor
//
// The programs that it builds carry their closures in a form that a launch can compile. It is a
// build error to launch a function literal that no device could run, and vet reports those too.
//
// Explain runs a command, or the tests of any other package, and prints a short report on each kernel: what runs in
// vectors and why the rest does not, the checks that are kept, and on a GPU its registers. With -code it adds the IR and the instructions.
//
// Bake builds a program, or with -test a package's tests, and runs it once. It compiles the kernels of that run
// for each target of the space omp, such as omp:sm_90, into the bundle BINARY.grain, with which the
// program needs no clang. The host and cuda need nothing baked. With -add it keeps what the bundle has already.
//
// To have the go command itself build compiled kernels, as an editor or a release tool needs, make grain its -toolexec:
//
//	go install github.com/grainhpc/grain/cmd/grain
//	export GOFLAGS=-toolexec=grain
//
// Doctor lists the spaces of this machine with their compilers and limits, and says why any is missing.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/grainhpc/grain/internal/front/toolexec"
)

// A subcommand is a first argument of grain. Those without a summary are not for users.
type subcommand struct {
	name, summary string
	run           func(args []string) error
}

var subcommands = []subcommand{
	{"build", "compile packages, as go build does", passTo("build")},
	{"run", "compile and run a program, as go run does", passTo("run")},
	{"test", "test packages, as go test does", passTo("test")},
	{"install", "compile and install packages, as go install does", passTo("install")},
	{"vet", "report likely mistakes, as go vet does, and kernels that would be refused", passTo("vet")},
	{"explain", "run a program or a package's tests, and show how each kernel is compiled", explain},
	{"bake", "build a program, and compile its kernels for the space omp, for machines with no clang", bake},
	{"doctor", "list this machine's spaces, and say why any is missing", doctor},
	{"toolexec", "", toolexec.Main},
}

func usage(w io.Writer) {
	fmt.Fprint(w, "usage: go tool grain COMMAND [the go command's flags and arguments]\n\n")
	for _, c := range subcommands {
		if c.summary != "" {
			fmt.Fprintf(w, "\t%-9s%s\n", c.name, c.summary)
		}
	}
}

func main() {
	if len(os.Args) < 2 {
		usage(os.Stderr)
		os.Exit(2)
	}
	name := os.Args[1]
	if filepath.IsAbs(name) || slices.Contains(os.Args, "-###") { // one of the go command's tools, or its question to a C compiler
		os.Exit(status(toolexec.Main(os.Args[1:])))
	}
	for _, c := range subcommands {
		if c.name == name {
			os.Exit(status(c.run(os.Args[2:])))
		}
	}
	if name == "help" || name == "-h" || name == "-help" || name == "--help" {
		usage(os.Stdout)
		return
	}
	fmt.Fprintf(os.Stderr, "grain: unknown command %q\n", name)
	usage(os.Stderr)
	os.Exit(2)
}

// status reports err, unless a child process has, and returns the exit status for it.
func status(err error) int {
	if err == nil {
		return 0
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exit.ExitCode()
	}
	if _, ok := errors.AsType[toolexec.Refusals](err); ok {
		fmt.Fprintln(os.Stderr, err)
	} else {
		fmt.Fprintln(os.Stderr, "grain:", err)
	}
	return 2
}
