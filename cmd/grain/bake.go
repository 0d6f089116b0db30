package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/backend/bundle"
)

var errBakeUsage = errors.New("usage: go tool grain bake -target LIST [-o BINARY] [-test] [-add] [build flags] package [-- arguments]")

// A baking is what the arguments of bake ask for.
type baking struct {
	targets   []string // of omp
	needless  []string // those whose code the program generates as it runs
	output    string
	test, add bool
	flags     []flag // the go command's
	pkg       string
	arguments []string // of the trial run
}

func parseBaking(args []string) (*baking, error) {
	flags, operands := splitArgs("build", args)
	if len(operands) == 0 || operands[0] == "--" || len(operands) > 1 && operands[1] != "--" {
		return nil, errBakeUsage
	}
	b := &baking{pkg: operands[0], arguments: operands[min(2, len(operands)):]}
	for _, f := range flags {
		switch f.name {
		case "target":
			b.targets = append(b.targets, strings.FieldsFunc(f.value(), func(r rune) bool { return r == ',' || r == ' ' })...)
		case "o":
			b.output = f.value()
		case "test", "add":
			if f.value() != "" {
				return nil, fmt.Errorf("-%s takes no value", f.name)
			}
			b.test, b.add = b.test || f.name == "test", b.add || f.name == "add"
		case "C":
			return nil, errors.New("bake does not take -C: use go -C DIR tool grain bake")
		default:
			b.flags = append(b.flags, f)
		}
	}
	if len(b.targets) == 0 {
		return nil, errBakeUsage
	}
	slices.Sort(b.targets)
	named := slices.Compact(b.targets)
	b.targets = nil
	for _, target := range named {
		switch {
		case generatedTarget.MatchString(target):
			b.needless = append(b.needless, target)
		case strings.HasPrefix(target, bundle.OffloadPrefix):
			b.targets = append(b.targets, target)
		default:
			return nil, fmt.Errorf("%s is an unknown target: those that need baking are omp's, such as omp:sm_90", target)
		}
	}
	return b, nil
}

var generatedTarget = regexp.MustCompile(`^(x86-64(-v[234])?|armv8|sm_[0-9]+)$`)

// bake builds a program, runs it as a trial, and stores what that compiles in the program's bundle.
func bake(args []string) error {
	b, err := parseBaking(args)
	if err != nil {
		return err
	}
	program, dir, err := b.build()
	if err != nil {
		return err
	}
	for _, target := range b.needless {
		fmt.Fprintf(os.Stderr, "%s needs nothing baked: the program generates that code as it runs\n", target)
	}
	file, baked := bundle.Path(program), new(bundle.Bundle)
	if b.add || len(b.targets) == 0 {
		if old, err := bundle.Open(file, program); err == nil {
			baked = old
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	recorded, err := b.try(program, dir)
	if err != nil {
		return err
	}
	baked.Merge(recorded)
	if err := baked.Write(file); err != nil {
		return err
	}
	for _, target := range baked.Targets() {
		kernels, pieces := baked.Count(target)
		fmt.Fprintf(os.Stderr, "%s: %s: %d kernels, in %d pieces of code\n", file, target, kernels, pieces)
	}
	return nil
}

// build returns the path of the program, and the folder to run it in, which is empty for the current one.
func (b *baking) build() (program, dir string, err error) {
	listed, err := goList(b.flags, "{{.Name}}\n{{.ImportPath}}\n{{.Dir}}", b.pkg)
	if err != nil {
		return "", "", err
	}
	about := strings.Split(listed, "\n")
	if len(about) != 3 {
		return "", "", fmt.Errorf("%s is not one package", b.pkg)
	}
	verb, name := []string{"build"}, path.Base(about[1])
	if stem, ok := strings.CutSuffix(filepath.Base(b.pkg), ".go"); ok {
		name = stem
	}
	if b.test {
		verb, name, dir = []string{"test", "-c"}, name+".test", about[2]
	} else if about[0] != "main" {
		return "", "", fmt.Errorf("%s is not a main package: -test bakes its tests", b.pkg)
	}
	if program, err = filepath.Abs(cmp.Or(b.output, name)); err != nil {
		return "", "", err
	}
	if info, err := os.Stat(program); err == nil && !info.Mode().IsRegular() {
		return "", "", fmt.Errorf("%s is not a regular file: name the binary with -o", program)
	}
	self, err := os.Executable()
	if err != nil {
		return "", "", err
	}
	for _, f := range b.flags {
		verb = append(verb, f.words...)
	}
	if err := attached(self, append(verb, "-o", program, b.pkg)...).Run(); err != nil {
		return "", "", err
	}
	program, err = filepath.EvalSymlinks(program) // as the program will see itself
	return program, dir, err
}

// try runs the trial, and returns what it recorded.
func (b *baking) try(program, dir string) (*bundle.Bundle, error) {
	if len(b.targets) == 0 {
		return new(bundle.Bundle), nil
	}
	records, err := os.MkdirTemp("", "grain-trial-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(records)
	trial := bundle.Trial{Targets: b.targets}
	if trial.Dir, err = filepath.Abs(records); err != nil {
		return nil, err
	}
	cmd := attached(program, b.arguments...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), trial.Environ()...)
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("the trial run failed, so nothing was baked: %v", err)
	}
	recorded, err := trial.Collect()
	if err != nil {
		return nil, err
	}
	for _, target := range b.targets {
		if kernels, _ := recorded.Count(target); kernels == 0 {
			return nil, fmt.Errorf("the trial run launched no kernel for %s, so nothing was baked", target)
		}
	}
	return recorded, nil
}

// attached returns a command that has our standard input and outputs.
func attached(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd
}
