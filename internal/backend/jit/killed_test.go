//go:build (linux || darwin) && !grain_nodl

package jit

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// The compiler and its child, which ignores SIGTERM, hold a named pipe open. Its reader sees the end once both are gone.
func TestKilledProgramEndsItsCompiler(t *testing.T) {
	const variable = "GRAIN_TEST_KILLED"
	switch os.Getenv(variable) {
	case "cc":
		_, err := findCC(t).Compile(new(Cache), "int x;")
		t.Fatal(err)
	case "clang":
		o, err := NewOffloader(os.Getenv("CC"), "sm_90", nil)
		must(t, err)
		_, err = o.Compile(new(Cache), "int x;")
		t.Fatal(err)
	}
	for kind, signal := range map[string]syscall.Signal{"cc": syscall.SIGKILL, "clang": syscall.SIGTERM} {
		cc := script(t, `exec 3>"$0.pipe"; : >"$TMPDIR/part.o"; (trap '' TERM; echo started >&3; exec sleep 100) & wait`)
		must(t, syscall.Mkfifo(cc+".pipe", 0o600))
		temporary := t.TempDir()
		program := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		program.Env = append(os.Environ(), variable+"="+kind, "CC="+cc, "TMPDIR="+temporary)
		must(t, program.Start())
		pipe, err := os.Open(cc + ".pipe")
		must(t, err)
		defer pipe.Close()
		_, err = bufio.NewReader(pipe).ReadString('\n')
		must(t, err)

		must(t, program.Process.Signal(signal))
		program.Wait()
		giveUp := time.AfterFunc(time.Minute, func() { pipe.Close() })
		_, err = io.ReadAll(pipe)
		if giveUp.Stop(); err != nil {
			t.Fatalf("%s is still running after the program was %v", kind, signal)
		}
		if left, _ := filepath.Glob(filepath.Join(temporary, "*")); len(left) > 0 {
			t.Errorf("%s left %q", kind, left)
		}
	}
}
