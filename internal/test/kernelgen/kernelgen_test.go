package kernelgen

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/test/testenv"
)

func TestSeedDecidesKernel(t *testing.T) {
	first := kernel(Exact, 7)
	if other := kernel(Exact, 8); strings.ReplaceAll(other[home], "8", "7") == first[home] || kernel(Exact, 7) != first {
		t.Error("a kernel must depend on its seed, and on nothing else")
	}
}

// A module holds a program of random kernels.
type module struct {
	*testing.T
	dir string
}

func newModule(t *testing.T, kind Kind, n int) module {
	if testing.Short() {
		t.Skip("it builds a program")
	}
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	m := module{t, t.TempDir()}
	t.Setenv("GOWORK", "")
	t.Setenv("GOFLAGS", "")
	m.run("", "go", "mod", "init", "example.com/kernels")
	m.run("", "go", "work", "init", ".", root)
	if err := Write(m.dir, kind, 1, n); err != nil {
		t.Fatal(err)
	}
	return m
}

// run returns what a command prints. It has one more setting in its environment, or none.
func (m module) run(setting string, command ...string) string {
	cmd := exec.CommandContext(m.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Env = m.dir, append(os.Environ(), setting)
	out, err := cmd.CombinedOutput()
	if err != nil {
		m.Fatalf("%v: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// spaces returns those in $GRAIN_TEST_SPACES, or else serial and threads.
func spaces() []string {
	return strings.Split(cmp.Or(os.Getenv("GRAIN_TEST_SPACES"), "serial,threads:2"), ",")
}

func TestKernelsMatchPlainGo(t *testing.T) {
	const n = 25
	out := newModule(t, Exact, n).run("", append([]string{"go", "tool", "grain", "run", "."}, spaces()...)...)
	if !strings.Contains(out, fmt.Sprint(n, " kernels on")) {
		t.Errorf("not all %d kernels ran:\n%s", n, out)
	}
}

// The machines are this one, the same without AVX-512, and an emulated arm64.
func TestBitsAreTheSameOnEveryMachine(t *testing.T) {
	const n = 40
	testenv.Long(t, "it builds a program for two architectures")
	if _, err := exec.LookPath("qemu-aarch64"); err != nil {
		testenv.Missing(t, "%v", err)
	}
	m := newModule(t, Inexact, n)
	grain := strings.TrimSpace(m.run("", "go", "tool", "-n", "grain"))
	m.run("", grain, "build", "-o", "here", ".")
	m.run("GOARCH=arm64", grain, "build", "-o", "arm64", ".")
	digests := func(setting string, command ...string) []string {
		return slices.Sorted(slices.Values(regexp.MustCompile(`(?m)^kernel .*`).FindAllString(m.run(setting, command...), -1)))
	}
	want := digests("", append([]string{"./here"}, spaces()...)...)
	if len(want) != n {
		t.Fatalf("%d kernels ran, want %d", len(want), n)
	}
	for machine, got := range map[string][]string{
		"AVX2":  digests("GODEBUG=cpu.avx512f=off", "./here", "threads:3"),
		"arm64": digests("QEMU_LD_PREFIX=/usr/aarch64-linux-gnu", "qemu-aarch64", "./arm64", "threads:3"),
	} {
		if !slices.Equal(got, want) {
			t.Errorf("on %s the digests are\n%s\nand here\n%s", machine, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}
}
