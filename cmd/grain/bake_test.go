//go:build (linux || darwin) && !grain_nodl

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/backend/bundle"
	"github.com/grainhpc/grain/internal/backend/jit"
	"github.com/grainhpc/grain/internal/backend/sysinfo"
	"github.com/grainhpc/grain/internal/test/testenv"
)

const bakedProgram = "./testdata/baked"

// A baker bakes programs of this checkout into a folder of its own.
type baker struct {
	user
	program string
	bare    []string // the settings of a machine with no compiler, and nothing in its cache
	levels  []string // that this machine runs, the best first
}

func newBaker(t *testing.T) baker {
	if testing.Short() {
		t.Skip("builds programs and compiles their kernels")
	}
	if _, err := jit.FindCC(); err != nil {
		testenv.Missing(t, "%v", err)
	}
	env := slices.DeleteFunc(os.Environ(), func(s string) bool { return strings.HasPrefix(s, "GRAIN_") && !strings.HasPrefix(s, "GRAIN_CACHE=") })
	b := baker{
		user:    user{t, ".", append(env, "GRAIN_SPACE=threads:2")},
		program: filepath.Join(t.TempDir(), "program"),
		bare:    []string{"PATH=" + t.TempDir(), "CC=", "GRAIN_CACHE=" + filepath.Join(t.TempDir(), "kernels")},
	}
	for _, l := range sysinfo.Levels() {
		if l.Runs {
			b.levels = append(b.levels, l.Name)
		}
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
	b := newBaker(t)
	best, least := b.levels[0], b.levels[len(b.levels)-1]
	contains(t, b.bake("-target "+best+","+least+" "+bakedProgram+" -- apart 1000"), best+": 2 kernels")

	t.Run("the best variant that a launch allows", func(t *testing.T) {
		for arguments, want := range map[string]string{
			"apart 1":          `(disjoint: true, streaming: false)`,
			"apart 300000":     `(disjoint: true, streaming: false)`,
			"apart 9000000":    `(disjoint: true, streaming: true)`,
			"overlapping 5000": `(disjoint: false, streaming: false)`,
		} {
			out := b.in(t).runBare(arguments, "GRAIN_EXPLAIN=1")
			contains(t, out, "threads:2\n")
			contains(t, out, `=== kernel "double", variant 1 `+want)
			contains(t, out, "\nright\n")
			if kept := regexp.MustCompile(`[1-9][0-9]* kept`).MatchString(out); kept != strings.HasPrefix(arguments, "overlapping") {
				t.Errorf("%s: checks are kept: %t", arguments, kept)
			}
		}
	})
	t.Run("checks that the trial proved away", func(t *testing.T) {
		contains(t, b.in(t).fails(b.program+" overrunning 1000", b.bare...), "out of range")
	})
	t.Run("a missing kernel", func(t *testing.T) {
		out := b.in(t).fails(b.program+" twice 10", b.bare...)
		contains(t, out, `kernel "again" launched at `)
		contains(t, out, "baked/main.go:39: the bundle ")
		contains(t, out, "for "+best+", lacks it")
		contains(t, b.in(t).run(b.program+" twice 10"), "right\n")
	})
	t.Run("a lesser processor", func(t *testing.T) {
		if best == least {
			t.Skip("this machine runs one level")
		}
		out := b.in(t).fails(b.program+" twice 10", slices.Concat(b.bare, []string{"GODEBUG=cpu.avx2=off"})...)
		contains(t, out, "for "+least+", lacks it")
		contains(t, b.in(t).runBare("apart 300000", "GODEBUG=cpu.avx2=off"), "threads:2\nright\n")
	})
	t.Run("the bundle comes before a compiler", func(t *testing.T) {
		broken := user{t: t, dir: t.TempDir()}.write("cc", "#!/bin/sh\nexit 1\n")
		contains(t, b.in(t).runBare("apart 300000", "CC="+broken), "threads:2\nright\n")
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
		contains(t, b.run(b.program+" apart 10", setting...), "threads:2\nright\n")
		noError(t, os.Chmod(other, 0o666))
		contains(t, b.fails(b.program+" apart 10", setting...), "other users can write it")

		var gpu bundle.Bundle
		gpu.Add("sm_90", "source", []byte("cubin"))
		noError(t, gpu.Write(other))
		out := b.run(b.program+" apart 10", setting...)
		contains(t, out, "is for sm_90, not "+best)
		contains(t, out, "threads:2 (uncompiled)\nright\n")
	})
	t.Run("a failed trial changes nothing", func(t *testing.T) {
		b := b.in(t)
		before, err := os.ReadFile(b.program + ".grain")
		noError(t, err)
		out := b.fails("go tool grain bake -target pentium -o " + b.program + " " + bakedProgram + " -- apart 10")
		contains(t, out, "baking for pentium: unknown target")
		contains(t, out, "the trial run failed")
		if after, err := os.ReadFile(b.program + ".grain"); err != nil || !bytes.Equal(after, before) {
			t.Errorf("the bundle changed; %v", err)
		}
	})
	t.Run("adding", func(t *testing.T) {
		b := b.in(t)
		out := b.bake("-add -target " + best + " " + bakedProgram + " -- twice 10")
		contains(t, out, best+": 3 kernels")
		contains(t, out, least+": ")
		contains(t, b.runBare("twice 5000"), "threads:2\nright\n")
	})
}

func TestBakeTests(t *testing.T) {
	b := newBaker(t)
	b.bake("-test -target=" + b.levels[0] + " " + bakedProgram + " -- -test.run Double")
	contains(t, b.fails("go tool grain bake -test -target "+b.levels[0]+" -o "+b.program+" "+bakedProgram+" -- -test.run None"), "launched no kernel")
	b.dir = bakedProgram
	contains(t, b.runBare("-test.v"), ": threads:2\n--- PASS")
}

// A trial of one size bakes the plans that a GPU has for small launches and for large ones.
func TestBakeForGPU(t *testing.T) {
	b := newBaker(t)
	if _, err := jit.FindNVRTC(jit.NewestNVRTC); err != nil {
		testenv.Missing(t, "%v", err)
	}
	for _, n := range []string{"20000", "9000000"} {
		contains(t, b.bake("-add -target sm_90 "+bakedProgram+" -- apart "+n), "sm_90: 4 kernels")
	}
}

// The trial runs on the host, and the program then on OpenMP's device on the CPU.
func TestBakeForOpenMP(t *testing.T) {
	b := newBaker(t)
	if _, err := jit.FindClang(""); err != nil {
		testenv.Missing(t, "%v", err)
	}
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the target is x86_64")
	}
	b.bake("-target omp:x86_64 " + bakedProgram + " -- apart 20000")
	for _, arguments := range []string{"apart 3", "overlapping 300000"} {
		contains(t, b.runBare(arguments, "GRAIN_SPACE=omp", "GRAIN_OMP=x86_64"), "omp:0\nright\n")
	}
	out := b.fails(b.program+" twice 10", slices.Concat(b.bare, []string{"GRAIN_SPACE=omp", "GRAIN_OMP=x86_64"})...)
	contains(t, out, "for omp:x86_64, lacks it, and it cannot be compiled: clang is not on the PATH")
}

func TestBakeCG(t *testing.T) {
	b := newBaker(t)
	b.bake("-target " + b.levels[0] + " ../../examples/cg -- -n 8")
	checks := regexp.MustCompile(`(?m)^(=== kernel|space|iterations|residual|checks:).*$`)
	baked := checks.FindAllString(b.runBare("-n 30", "GRAIN_EXPLAIN=1"), -1)
	noError(t, os.Remove(b.program+".grain"))
	unbaked := checks.FindAllString(b.run(b.program+" -n 30", "GRAIN_EXPLAIN=1"), -1)
	if !slices.Contains(baked, "space: threads:2") || !slices.Equal(baked, unbaked) {
		t.Errorf("baked, cg prints\n%s\nand unbaked\n%s", strings.Join(baked, "\n"), strings.Join(unbaked, "\n"))
	}
}

func TestDoctor(t *testing.T) {
	b := newBaker(t)
	out := b.run("go tool grain doctor", "CUDA_VISIBLE_DEVICES=-1")
	for _, want := range []string{
		`(?m)^serial: .*\n +compiler +\S.*\n +limits +concurrency 1, .*\n +test +a reduction gave the right sum$`,
		`(?m)^cuda: missing\n +reason +\S.*\n +needs +an NVIDIA GPU`,
		`(?m)^check: .*\n.*\n.*\n +test +a reduction gave the right sum$`,
		`The default space is threads:2`,
	} {
		if !regexp.MustCompile(want).MatchString(out) {
			t.Errorf("nothing matches %q in:\n%s", want, out)
		}
	}
	b.run("go tool grain build -o " + b.program + " ./internal/doctor")
	out = b.runBare("")
	contains(t, out, "reason    no C compiler")
	contains(t, out, "omp: missing\n    reason    clang is not on the PATH")
	broken := user{t: t, dir: t.TempDir()}.write("cc", "#!/bin/sh\necho out of order\nexit 1\n")
	contains(t, b.runBare("", "CC="+broken), "out of order")
}
