package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/toolexec"
)

func passTo(verb string) func(args []string) error {
	return func(args []string) error { return goCommand(verb, nil, args, os.Environ()) }
}

// goCommand becomes "go verb" with this program as its -toolexec. The user's arguments follow our flags, and so override them.
func goCommand(verb string, flags, args, env []string) error {
	given, _ := splitArgs(verb, args)
	fromEnv, _ := splitArgs("build", strings.Fields(os.Getenv("GOFLAGS")))
	if slices.ContainsFunc(slices.Concat(given, fromEnv), func(f flag) bool { return f.name == "toolexec" }) {
		return errors.New("-toolexec cannot be given, here or in GOFLAGS: grain needs that flag for itself")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// The go command splits the flag's value at spaces outside quotes, and knows no escapes.
	quote := "'"
	if strings.Contains(self, quote) {
		quote = `"`
	}
	if strings.Contains(self, quote) {
		return fmt.Errorf("the go command cannot run %s, whose path has both kinds of quotation mark", self)
	}
	var chdir []string
	if len(given) > 0 && given[0].name == "C" { // which must come first
		chdir, args = given[0].words, args[len(given[0].words):]
	}
	return toolexec.Become(slices.Concat([]string{"go", verb}, chdir, []string{"-toolexec=" + quote + self + quote + " toolexec"}, flags, args), env)
}

func explain(args []string) error {
	flags, operands := splitArgs("run", args)
	if len(operands) == 0 {
		return errors.New("usage: go tool grain explain [flags] package [arguments]")
	}
	list := []string{"list"}
	for _, f := range flags {
		if slices.Contains([]string{"C", "mod", "modfile", "overlay", "tags"}, f.name) {
			list = append(list, f.words...)
		}
	}
	cmd := exec.Command("go", append(list, "-f={{.Name}}", operands[0])...)
	cmd.Stderr = os.Stderr
	names, err := cmd.Output()
	if err != nil {
		return err
	}
	env := append(slices.DeleteFunc(os.Environ(), func(s string) bool { return strings.HasPrefix(s, "GRAIN_EXPLAIN=") }), "GRAIN_EXPLAIN=1")
	if strings.TrimSpace(string(names)) == "main" {
		return goCommand("run", nil, args, env)
	}
	return goCommand("test", []string{"-count=1", "-v"}, args, env)
}

// A flag is one of the go command's, in the one or two words that it was given in.
type flag struct {
	name  string
	words []string
}

// valueFlags lists the flags of go build, run, test and vet that take the next word, unless they have an "=".
var valueFlags = strings.Fields(`C asmflags bench benchtime blockprofile blockprofilerate buildmode compiler count covermode
	coverpkg coverprofile cpu cpuprofile exec fuzz fuzzminimizetime fuzztime gccgoflags gcflags installsuffix ldflags list
	memprofile memprofilerate mod modfile mutexprofile mutexprofilefraction o outputdir overlay p parallel pgo pkgdir run
	shuffle skip tags timeout toolexec trace vet vettool`)

// splitArgs separates the go command's flags from its other arguments. Only go test takes flags after its packages.
func splitArgs(verb string, args []string) (flags []flag, operands []string) {
	for len(args) > 0 {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
		isFlag := strings.HasPrefix(args[0], "-")
		if isFlag && (name == "" || name == "args") || !isFlag && verb != "test" {
			break
		}
		n := 1
		if !isFlag {
			operands = append(operands, args[0])
		} else {
			if !hasValue && slices.Contains(valueFlags, name) {
				n = min(2, len(args))
			}
			flags = append(flags, flag{name, args[:n]})
		}
		args = args[n:]
	}
	return flags, append(operands, args...)
}
