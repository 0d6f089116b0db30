//go:build long && unix

package faults

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/backend/jit"
	"github.com/grainhpc/grain/internal/test/testenv"
)

func TestMissingCompiler(t *testing.T) {
	needCompiled(t)
	t.Setenv("PATH", t.TempDir())
	t.Setenv("CC", "")
	s := open(t, "threads:3")
	if want := "threads:3"; s.Name() != want {
		t.Errorf("the space is %q, want %q", s.Name(), want)
	}
	works(t, s)

	t.Setenv("GRAIN_OMP", "")
	_, err := grain.Open("omp")
	failsWith(t, err, "clang", "install")
	_, err = grain.Open("check")
	failsWith(t, err, "no C compiler")
	t.Setenv("CC", "absent-cc")
	works(t, open(t, "serial"))
	_, err = grain.Open("check")
	failsWith(t, err, "absent-cc")
}

// A compiler's failure is that of the launch alone. Once it is mended, the same space and cache serve.
func TestFailingCompiler(t *testing.T) {
	script := spyOnCompiler(t, t.TempDir(), `for out; do :; done; eval "$FAULT"`)
	s := open(t, "check")
	v, err := grain.NewView1[int](s, "v", 1000, grain.NoInit)
	must(t, err)
	for fault, want := range map[string][]string{
		`echo no licence >&2; exit 1`:        {script, "no licence"},
		`kill -KILL $$`:                      {script, "killed"},
		`echo text > "$out"; exit`:           {script, "no shared library"},
		`head -c 900 /bin/sh > "$out"; exit`: {script, "no shared library"},
		`rm "$0"; exit 1`:                    {script},
	} {
		text, err := os.ReadFile(script)
		must(t, err)
		t.Setenv("FAULT", fault)
		for range 2 {
			failsWith(t, count(s, v, 1), want...)
		}
		must(t, os.WriteFile(script, text, 0o700))
	}
	t.Setenv("FAULT", "")
	works(t, s)
}

// A slowCompiler is a space whose compiler can be made to wait.
type slowCompiler struct {
	*grain.Space
	pipe, calls string // the compiler reads a line from the first, and appends one to the second
}

func openSlow(t *testing.T, name string) slowCompiler {
	dir := t.TempDir()
	s := slowCompiler{pipe: filepath.Join(dir, "pipe"), calls: filepath.Join(dir, "calls")}
	must(t, syscall.Mkfifo(s.pipe, 0o600))
	if name == "omp" {
		t.Setenv("CC", findClang(t))
	}
	script := spyOnCompiler(t, dir, `if [ -n "$CALLS" ]; then echo >> "$CALLS"; fi; if [ -n "$HANG" ]; then read line < "$HANG"; fi`)
	if name == "omp" {
		t.Setenv("GRAIN_OMP", script+" "+offloadFlags(t))
	}
	s.Space = open(t, name)
	return s
}

// hang starts each launch on a goroutine, and returns when the compiler is waiting.
// Finish lets that go on, and returns the launches' errors and how often the compiler has been called.
func (s slowCompiler) hang(t *testing.T, launches ...func() error) (finish func() (calls int, err error)) {
	t.Setenv("HANG", s.pipe)
	t.Setenv("CALLS", s.calls)
	done := make(chan error, len(launches))
	for _, launch := range launches {
		go func() { done <- launch() }()
	}
	hung, err := os.OpenFile(s.pipe, os.O_WRONLY, 0) // this returns once the compiler reads it
	must(t, err)
	t.Cleanup(func() { hung.Close() })
	t.Setenv("HANG", "")
	return func() (int, error) {
		_, err := io.WriteString(hung, "go on\n")
		for range launches {
			err = errors.Join(err, <-done)
		}
		calls, unread := os.ReadFile(s.calls)
		must(t, unread)
		return len(calls), err
	}
}

// eachIsolated gives each space a process of its own, since omp keeps the code that it has loaded and would not compile it again.
func eachIsolated(t *testing.T, names []string, f func(t *testing.T, name string)) {
	each(t, names, func(t *testing.T, name string) { isolate(t, func() { f(t, name) }) })
}

// While some goroutines wait for one kernel to compile, another allocates, launches and waits on the same stream.
func TestCompilingHoldsNoStream(t *testing.T) {
	eachIsolated(t, []string{"check", "omp"}, func(t *testing.T, name string) {
		s := openSlow(t, name)
		other, err := s.Stream()
		must(t, err)
		v, err := grain.NewView1[int](s.Space, "v", 1000)
		must(t, err)
		must(t, count(s.Space, v, 5))
		must(t, s.Fence())
		summing := func(s *grain.Space) func() error {
			return func() error {
				total, err := sum(s, v)
				if err == nil && total != series(5, 1000) {
					err = fmt.Errorf("the sum is %d, want %d", total, series(5, 1000))
				}
				return err
			}
		}
		finish := s.hang(t, summing(s.Space), summing(s.Space), summing(other))

		w, err := grain.NewView1[int](s.Space, "w", 1000)
		must(t, err)
		must(t, count(s.Space, w, 77))
		must(t, s.Fence())
		if got, err := w.Download(); err != nil || got[999] != 77+999 {
			t.Errorf("the launch that did not wait gave %v, %v", got, err)
		}

		if calls, err := finish(); err != nil || calls != 1 {
			t.Errorf("three launches of one kernel called the compiler %d times, with the error %v", calls, err)
		}
	})
}

// A launch that is compiling has not been queued, so it fails if its view is freed, and never sees the memory's next owner.
func TestFreeWhileCompiling(t *testing.T) {
	eachIsolated(t, []string{"check", "omp"}, func(t *testing.T, name string) {
		s := openSlow(t, name)
		v, err := grain.NewView1[int](s.Space, "v", 1000)
		must(t, err)
		finish := s.hang(t, func() error { return count(s.Space, v, 5) })
		v.Free()
		w, err := grain.NewView1[int](s.Space, "w", 1000)
		must(t, err)
		_, err = finish()
		failsWith(t, err, `view "v"`, "used after Free")
		if got, err := w.Download(); err != nil || slices.Max(got) != 0 {
			t.Errorf("the view that took the memory has %v, %v", got, err)
		}
	})
}

// Close waits for a launch that is compiling, which then runs.
func TestCloseWhileCompiling(t *testing.T) {
	s := openSlow(t, "check")
	data := make([]int, 1000)
	finish := s.hang(t, func() error { return grain.For(s.Space, grain.Range(0, len(data)), func(i int) { data[i] = 5 + i }) })
	closed := make(chan error)
	go func() { closed <- s.Close() }()
	_, err := finish()
	if err = errors.Join(err, <-closed); err != nil || data[999] != 5+999 {
		t.Errorf("the last element is %d, with the error %v", data[999], err)
	}
}

func findClang(t *testing.T) string {
	path, err := jit.FindClang("")
	if err != nil {
		testenv.Missing(t, "%v", err)
	}
	return path
}

// offloadFlags make a script in clang's place build for the CPU, and find the libraries beside the real one.
func offloadFlags(t *testing.T) string {
	real, err := filepath.EvalSymlinks(findClang(t))
	must(t, err)
	cpu := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	return cpu + " -Wl,-rpath," + filepath.Join(filepath.Dir(real), "..", "lib")
}
