//go:build unix

package faults

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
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
	if want := "threads:3 (uncompiled)"; s.Name() != want {
		t.Errorf("the space is %q, want %q", s.Name(), want)
	}
	works(t, s)

	t.Setenv("GRAIN_OMP", "")
	_, err := grain.Open("omp")
	failsWith(t, err, "clang", "install")
	t.Setenv("CC", "absent-cc")
	_, err = grain.Open("threads:3")
	failsWith(t, err, "absent-cc")
}

// A compiler's failure is that of the launch alone. Once it is mended, the same space and cache serve.
func TestFailingCompiler(t *testing.T) {
	script := spyOnCompiler(t, t.TempDir(), `for out; do :; done; eval "$FAULT"`)
	s := open(t, "serial")
	v := grain.Wrap1(make([]int, 1000))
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
	if v.At(0) != 0 {
		t.Error("the kernel ran")
	}
	t.Setenv("FAULT", "")
	works(t, s)
}

// While one stream waits for the compiler, the others work, and views are freed.
func TestHangingCompiler(t *testing.T) {
	each(t, []string{"serial", "omp"}, func(t *testing.T, name string) {
		dir := t.TempDir()
		pipe := filepath.Join(dir, "pipe")
		must(t, syscall.Mkfifo(pipe, 0o600))
		if name == "omp" {
			t.Setenv("CC", findClang(t))
		}
		script := spyOnCompiler(t, dir, `if [ -n "$HANG" ]; then read line < "$HANG"; fi`)
		if name == "omp" {
			t.Setenv("GRAIN_OMP", script+" "+offloadFlags(t))
		}
		s := open(t, name)
		other, err := s.Stream()
		must(t, err)
		v, err := grain.NewView1[int](s, "v", 1000)
		must(t, err)
		must(t, count(s, v, 5))

		t.Setenv("HANG", pipe)
		var total int
		done := make(chan error)
		go func() {
			var err error
			total, err = sum(s, v)
			done <- err
		}()
		hung, err := os.OpenFile(pipe, os.O_WRONLY, 0) // this returns once the compiler reads it
		must(t, err)
		defer hung.Close()
		t.Setenv("HANG", "")

		// The launch has taken v. A view of the same size would get its memory, if that had gone back.
		v.Free()
		w, err := grain.NewView1[int](other, "w", 1000)
		must(t, err)
		must(t, count(other, w, 77))
		must(t, other.Fence())
		failsWith(t, count(other, v, 0), "used after Free")

		_, err = io.WriteString(hung, "go on\n")
		must(t, err)
		if err := <-done; err != nil || total != series(5, 1000) {
			t.Errorf("the launch that waited gave %d, %v; want %d", total, err, series(5, 1000))
		}
	})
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
