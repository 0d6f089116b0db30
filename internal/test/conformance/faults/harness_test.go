//go:build long

package faults

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/run/abi"
	"github.com/grainhpc/grain/internal/test/testenv"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func failsWith(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got the error %.2000v, want one that mentions %q", err, word)
		}
	}
}

func needCompiled(t *testing.T) {
	t.Helper()
	if !abi.Enabled() {
		t.Skip("this test needs `go tool grain test`")
	}
}

// open opens a space for the length of the test. Unlike those of package graintest, the test may close it, and it
// sees the test's own environment.
func open(t *testing.T, name string) *grain.Space {
	t.Helper()
	if name == "omp" || name == "check" {
		needCompiled(t)
	}
	s, err := grain.Open(name)
	switch {
	case err != nil && (name == "cuda" || name == "vulkan"):
		t.Skip(err)
	case err != nil && (name == "omp" || name == "check"):
		testenv.Missing(t, "%v", err)
	}
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// backEnds names a space of each back end.
var backEnds = []string{"threads:3", "omp", "cuda", "vulkan"}

func each(t *testing.T, names []string, f func(t *testing.T, name string)) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) { f(t, name) })
	}
}

const childVariable = "GRAIN_TEST_CHILD"

func isChild() bool { return os.Getenv(childVariable) != "" }

// child returns the command that runs the current test, and no other, in a new process.
func child(ctx context.Context, t *testing.T, env ...string) *exec.Cmd {
	self, err := os.Executable()
	must(t, err)
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	cmd := exec.CommandContext(ctx, self, "-test.run="+pattern, "-test.v", "-test.timeout="+flag.Lookup("test.timeout").Value.String())
	cmd.Env = append(append(os.Environ(), childVariable+"=1"), env...)
	return cmd
}

// isolate runs f in a process of its own, with more in its environment.
func isolate(t *testing.T, f func(), env ...string) {
	t.Helper()
	if isChild() {
		f()
		return
	}
	out, err := child(t.Context(), t, env...).CombinedOutput()
	adopt(t, out, err)
}

// adopt gives the test the outcome of its child.
func adopt(t *testing.T, out []byte, err error) {
	t.Helper()
	switch text := string(out); {
	case err == nil && strings.Contains(text, "--- SKIP: "+t.Name()):
		t.Skip(text)
	case err != nil || !strings.Contains(text, "--- PASS: "+t.Name()):
		t.Fatalf("the child process ended with %v:\n%.8000s", err, text)
	default:
		t.Log(text)
	}
}

// spyOnCompiler sets CC to a shell script in dir that runs body and then the real compiler, and empties the cache.
// It returns the script's path.
func spyOnCompiler(t *testing.T, dir, body string) string {
	needCompiled(t)
	real := os.Getenv("CC")
	if real == "" {
		real = "cc"
	}
	if _, err := exec.LookPath(strings.Fields(real)[0]); err != nil {
		testenv.Missing(t, "%v", err)
	}
	script := filepath.Join(dir, "spy")
	must(t, os.WriteFile(script, []byte("#!/bin/sh\n"+body+"\nexec "+real+` "$@"`+"\n"), 0o700))
	t.Setenv("CC", script)
	t.Setenv("GRAIN_CACHE", filepath.Join(dir, "cache"))
	return script
}

// The tests share these few kernels, since each takes time to compile.

func count(s *grain.Space, v grain.View1[int], first int) error {
	return grain.For(s, v.Range(), func(i int) { v.Set(i, first+i) })
}

func sum(s *grain.Space, v grain.View1[int]) (int, error) {
	return grain.Reduce(s, v.Range(), grain.Sum[int](), func(i int) int { return v.At(i) })
}

// series is what sum gives after count.
func series(first, n int) int { return n*first + n*(n-1)/2 }

// works fails the test unless s can allocate, launch and reduce.
func works(t *testing.T, s *grain.Space) {
	t.Helper()
	const first, n = 5, 1000
	v, err := grain.NewView1[int](s, "v", n)
	must(t, err)
	must(t, count(s, v, first))
	if got, err := sum(s, v); err != nil || got != series(first, n) {
		t.Fatalf("%s gives %d, %v; want %d", s.Name(), got, err, series(first, n))
	}
}
