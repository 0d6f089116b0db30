//go:build long && (linux || darwin) && !grain_nodl

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/backend/bundle"
	"github.com/grainhpc/grain/internal/backend/jit"
	"github.com/grainhpc/grain/internal/test/testenv"
)

const bakedProgram = "./testdata/baked"

// A baker bakes programs of this checkout into a folder of its own. Its trials run on the host, and its programs then on OpenMP's device on the CPU.
type baker struct {
	user
	program string
	bare    []string // the settings of a machine with no compiler, and nothing in its cache
}

const cpuTarget = "omp:x86_64"

func newBaker(t *testing.T) baker {
	if testing.Short() {
		t.Skip("it builds programs")
	}
	env := slices.DeleteFunc(os.Environ(), func(s string) bool { return strings.HasPrefix(s, "GRAIN_") && !strings.HasPrefix(s, "GRAIN_CACHE=") })
	return baker{
		user:    user{t, ".", append(env, "GRAIN_SPACE=threads:2", "GRAIN_OMP=x86_64")},
		program: filepath.Join(t.TempDir(), "program"),
		bare:    []string{"PATH=" + t.TempDir(), "CC=", "GRAIN_CACHE=" + filepath.Join(t.TempDir(), "kernels"), "GRAIN_SPACE=omp"},
	}
}

func newOpenMPBaker(t *testing.T) baker {
	b := newBaker(t)
	if _, err := jit.FindClang(""); err != nil {
		testenv.Missing(t, "%v", err)
	}
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the target is x86_64")
	}
	return b
}

func (b baker) in(t *testing.T) baker {
	b.user = b.user.in(t)
	return b
}

func (b baker) bake(arguments string, env ...string) string {
	b.t.Helper()
	return b.run("go tool grain bake -o "+b.program+" "+arguments, env...)
}

// runBare runs the program where there is no compiler.
func (b baker) runBare(arguments string, env ...string) string {
	b.t.Helper()
	return b.run(b.program+" "+arguments, slices.Concat(b.bare, env)...)
}

// fails runs a command that must fail, and returns what it prints.
func (b baker) fails(line string, env ...string) string {
	b.t.Helper()
	out, err := b.try(line, env...)
	if err == nil {
		b.t.Errorf("%s succeeded", line)
	}
	return out
}

func TestBake(t *testing.T) {
	b := newOpenMPBaker(t)
	out := b.bake("-target sm_90," + cpuTarget + " " + bakedProgram + " -- apart 20000")
	contains(t, out, "sm_90 needs nothing baked")
	contains(t, out, cpuTarget+": ")

	t.Run("the best variant that a launch allows", func(t *testing.T) {
		for _, arguments := range []string{"apart 3", "apart 300000", "overlapping 300000"} {
			out := b.in(t).runBare(arguments, "GRAIN_EXPLAIN=1")
			contains(t, out, "omp:0\n")
			contains(t, out, fmt.Sprintf(`=== kernel "double", variant 1 (disjoint: %t`, strings.HasPrefix(arguments, "apart")))
			contains(t, out, "\nright\n")
		}
	})
	t.Run("checks that the trial proved away", func(t *testing.T) {
		contains(t, b.in(t).fails(b.program+" overrunning 1000", b.bare...), "out of range")
	})
	t.Run("a missing kernel", func(t *testing.T) {
		out := b.in(t).fails(b.program+" twice 10", b.bare...)
		contains(t, out, `kernel "again" launched at `)
		contains(t, out, "baked/main.go:39: the bundle ")
		contains(t, out, "for "+cpuTarget+", lacks it, and it cannot be compiled: clang is not on the PATH")
		contains(t, b.in(t).run(b.program+" twice 10", "GRAIN_SPACE=omp"), "omp:0\nright\n")
	})
	t.Run("other bundles", func(t *testing.T) {
		b := b.in(t)
		other := filepath.Join(t.TempDir(), "other")
		setting := slices.Concat(b.bare, []string{"GRAIN_BUNDLE=" + other})
		contains(t, b.fails(b.program+" apart 10", setting...), "GRAIN_BUNDLE: opening the bundle")

		whole, err := os.ReadFile(b.program + ".grain")
		noError(t, err)
		noError(t, os.WriteFile(other, whole[:len(whole)/2], 0o600))
		contains(t, b.fails(b.program+" apart 10", setting...), "truncated")
		noError(t, os.WriteFile(other, whole, 0o600))
		contains(t, b.run(b.program+" apart 10", setting...), "omp:0\nright\n")
		noError(t, os.Chmod(other, 0o666))
		contains(t, b.fails(b.program+" apart 10", setting...), "other users can write it")

		var old bundle.Bundle
		old.Add("x86-64-v3", "source", []byte("library"))
		noError(t, old.Write(other))
		contains(t, b.fails(b.program+" apart 10", setting...), "is for x86-64-v3, not "+cpuTarget)
		contains(t, b.runBare("apart 10", "GRAIN_BUNDLE="+other, "GRAIN_SPACE=threads:2"), "threads:2\nright\n")
	})
	t.Run("the bundle stays if nothing is baked", func(t *testing.T) {
		b := b.in(t)
		before, err := bundle.Open(b.program+".grain", b.program)
		noError(t, err)
		bake := "go tool grain bake -o " + b.program + " -target "
		contains(t, b.fails(bake+"pentium "+bakedProgram+" -- apart 10"), "pentium is an unknown target")
		contains(t, b.fails(bake+cpuTarget+" "+bakedProgram+" -- overrunning 10"), "the trial run failed")
		contains(t, b.run(bake+"armv8 "+bakedProgram), "armv8 needs nothing baked")
		if after, err := bundle.Open(b.program+".grain", b.program); err != nil || !reflect.DeepEqual(after, before) {
			t.Errorf("the bundle changed; %v", err)
		}
	})
	t.Run("adding", func(t *testing.T) {
		b := b.in(t)
		b.bake("-add -target " + cpuTarget + " " + bakedProgram + " -- twice 20000")
		contains(t, b.runBare("twice 50000"), "omp:0\nright\n")
	})
}

func TestBakeTests(t *testing.T) {
	b := newOpenMPBaker(t)
	b.bake("-test -target=" + cpuTarget + " " + bakedProgram + " -- -test.run Double")
	contains(t, b.fails("go tool grain bake -test -target "+cpuTarget+" -o "+b.program+" "+bakedProgram+" -- -test.run None"), "launched no kernel")
	b.dir = bakedProgram
	contains(t, b.runBare("-test.v"), ": omp:0\n--- PASS")
}

// The program would fail with no arguments, so this also shows that there is no trial.
func TestHostAndCUDANeedNothingBaked(t *testing.T) {
	b := newBaker(t)
	out := b.bake("-target x86-64-v3,x86-64-v4,sm_90 " + bakedProgram)
	contains(t, out, "x86-64-v3 needs nothing baked")
	contains(t, out, "sm_90 needs nothing baked")
	contains(t, b.runBare("apart 300000", "GRAIN_SPACE=threads:2"), "threads:2\nright\n")
}

func TestDoctor(t *testing.T) {
	b := newBaker(t)
	out := b.run("go tool grain doctor", "CUDA_VISIBLE_DEVICES=-1")
	for _, want := range []string{
		`(?m)^serial: .*\n +compiler +\S.*\n +limits +concurrency 1, .*\n +test +a reduction gave the right sum$`,
		`(?m)^cuda: missing\n +reason +\S.*\n +needs +an NVIDIA GPU`,
		`(?m)^vulkan(: missing\n +reason +\S|:0: .*\n +compiler +grain, through SPIR-V.*\n.*\n.*\n +has +\S.*\n +lacks +\S.*\n +test +a reduction gave)`,
		`(?m)^check: .*\n.*\n.*\n +test +a reduction gave the right sum$`,
		`The default space is threads:2`,
	} {
		if !regexp.MustCompile(want).MatchString(out) {
			t.Errorf("nothing matches %q in:\n%s", want, out)
		}
	}
	b.run("go tool grain build -o " + b.program + " ./internal/doctor")
	out = b.runBare("", "GRAIN_SPACE=serial")
	contains(t, out, "compiler  grain's own")
	contains(t, out, "check: missing\n    reason    no C compiler")
	contains(t, out, "omp: missing\n    reason    clang is not on the PATH")
	broken := user{t: t, dir: t.TempDir()}.write("cc", "#!/bin/sh\necho out of order\nexit 1\n")
	contains(t, b.runBare("", "GRAIN_SPACE=serial", "CC="+broken), "out of order")
}
