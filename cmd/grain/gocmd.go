package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/front/toolexec"
)

func passTo(verb string) func(args []string) error {
	return func(args []string) error { return goCommand(verb, nil, args, os.Environ()) }
}

var (
	quotedWord      = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`) // as the go command splits GOFLAGS
	grainAsToolexec = regexp.MustCompile(`(^|[/\\'"])grain(\.exe)?['"]?( +toolexec)?$`)
)

// goCommand becomes "go verb" with this program as its -toolexec. The user's arguments follow our flags, and so override them.
func goCommand(verb string, flags, args, env []string) error {
	given, _ := splitArgs(verb, args)
	var goFlags []string
	for _, word := range quotedWord.FindAllString(os.Getenv("GOFLAGS"), -1) {
		goFlags = append(goFlags, strings.Trim(word, `'"`))
	}
	fromEnv, _ := splitArgs("build", goFlags)
	for _, f := range slices.Concat(given, fromEnv) {
		if f.name == "toolexec" && !grainAsToolexec.MatchString(f.value()) {
			return fmt.Errorf("-toolexec=%s cannot be given, here or in GOFLAGS: grain needs that flag for itself", f.value())
		}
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
	setting := "GRAIN_EXPLAIN=1"
	if len(args) > 0 && (args[0] == "-code" || args[0] == "--code") {
		setting, args = "GRAIN_EXPLAIN=code", args[1:]
	}
	flags, operands := splitArgs("run", args)
	if len(operands) == 0 {
		return errors.New("usage: go tool grain explain [-code] [flags] package [arguments]")
	}
	name, err := goList(flags, "{{.Name}}", operands[0])
	if err != nil {
		return err
	}
	env := append(slices.DeleteFunc(os.Environ(), func(s string) bool { return strings.HasPrefix(s, "GRAIN_EXPLAIN=") }), setting)
	if name == "main" {
		return goCommand("run", nil, args, env)
	}
	return goCommand("test", []string{"-count=1", "-v"}, args, env)
}

// doctor runs a program of the user's version of grain. Were it linked here, any change to a back end would
// change this program, and with it every key in the build cache.
func doctor(args []string) error {
	if _, operands := splitArgs("run", args); len(operands) > 0 {
		return errors.New("usage: go tool grain doctor [build flags]")
	}
	return goCommand("run", nil, append(args, "github.com/grainhpc/grain/cmd/grain/internal/doctor"), os.Environ())
}

// goList returns what a template of go list gives for pkg, under those of the flags that choose packages.
func goList(flags []flag, template, pkg string) (string, error) {
	list := []string{"list"}
	for _, f := range flags {
		if slices.Contains([]string{"C", "mod", "modfile", "overlay", "tags"}, f.name) {
			list = append(list, f.words...)
		}
	}
	cmd := exec.Command("go", append(list, "-f="+template, pkg)...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

// A flag is one of the go command's, in the one or two words that it was given in.
type flag struct {
	name  string
	words []string
}

func (f flag) value() string {
	if len(f.words) == 2 {
		return f.words[1]
	}
	_, value, _ := strings.Cut(f.words[0], "=")
	return value
}

// valueFlags lists the flags of bake, and of go build, run, test and vet, that take the next word, unless they have an "=".
var valueFlags = strings.Fields(`C asmflags bench benchtime blockprofile blockprofilerate buildmode compiler count covermode
	coverpkg coverprofile cpu cpuprofile exec fuzz fuzzminimizetime fuzztime gccgoflags gcflags installsuffix ldflags list
	memprofile memprofilerate mod modfile mutexprofile mutexprofilefraction o outputdir overlay p parallel pgo pkgdir run
	shuffle skip tags target timeout toolexec trace vet vettool`)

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
