package kernelgen

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/test/testenv"
)

func TestSeedDecidesKernel(t *testing.T) {
	first := kernel(7)
	if other := kernel(8); strings.ReplaceAll(other[home], "8", "7") == first[home] || kernel(7) != first {
		t.Error("a kernel must depend on its seed, and on nothing else")
	}
}

// TestKernelsMatchPlainGo runs on the spaces in $GRAIN_TEST_SPACES, or else on serial and threads.
func TestKernelsMatchPlainGo(t *testing.T) {
	const n = 25
	if testing.Short() {
		t.Skip("it builds a program, and compiles each of its kernels")
	}
	if _, err := exec.LookPath("cc"); err != nil {
		testenv.Missing(t, "no C compiler: %v", err)
	}
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	t.Setenv("GOWORK", "")
	t.Setenv("GOFLAGS", "")
	run := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", cmd, err, out)
		}
		return string(out)
	}
	run("mod", "init", "example.com/kernels")
	run("work", "init", ".", root)
	if err := Write(dir, 1, n); err != nil {
		t.Fatal(err)
	}
	spaces := strings.Split(cmp.Or(os.Getenv("GRAIN_TEST_SPACES"), "serial,threads:2"), ",")
	out := run(append([]string{"tool", "grain", "run", "."}, spaces...)...)
	if !strings.Contains(out, fmt.Sprint(n, " kernels on")) {
		t.Errorf("not all %d kernels ran:\n%s", n, out)
	}
}
