//go:build long && linux && !grain_nodl

package cuda_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/backend/cuda"
	"github.com/grainhpc/grain/internal/run/abi"
	"github.com/grainhpc/grain/internal/test/testenv"
)

// These tests run programs on other people's GPUs, with the stand-in for the driver in testdata.
// A process loads one driver, so each program is this binary, started again.

const programVariable = "GRAIN_TEST_PROGRAM"

func TestMain(m *testing.M) {
	name := os.Getenv(programVariable)
	if name == "" {
		m.Run()
	} else if err := programs[name](); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// gpus has the threads on a multiprocessor and the KiB of shared memory for a block, by compute capability, from the table
// "Technical Specifications per Compute Capability" of the CUDA C++ Programming Guide. The last is made up.
var gpus = map[int]struct{ resident, shared int }{
	61: {2048, 48}, 70: {2048, 96}, 72: {2048, 96}, 75: {1024, 64}, 80: {2048, 163}, 86: {1536, 99}, 87: {1536, 163}, 89: {1536, 99},
	90: {2048, 227}, 100: {2048, 227}, 103: {2048, 227}, 110: {1536, 227}, 120: {1536, 99}, 121: {1536, 99}, 130: {2048, 227},
}

// A machine has a driver, and the settings of the programs that run on it.
type machine struct {
	*testing.T
	env []string
}

func newMachine(t *testing.T) machine {
	if !abi.Enabled() {
		t.Skip("it needs compiled kernels")
	}
	t.Setenv("GRAIN_SPACE", "")
	t.Setenv("GRAIN_TEST_CROSS", "")
	var rest strings.Builder
	for _, name := range cuda.DriverFunctions() {
		fmt.Fprintf(&rest, "__attribute__((weak)) int %s(void) { return 0; }\n", name)
	}
	driver := library(t, "libcuda.so.1", rest.String(), "testdata/driver.c", "-x", "c", "-")
	return machine{t, []string{"GRAIN_CACHE=" + filepath.Join(t.TempDir(), "cache"), "GRAIN_OMP=x86_64", "LD_LIBRARY_PATH=" + driver}}
}

// library builds a shared library in a folder of its own, and returns that folder.
func library(t *testing.T, name, input string, args ...string) string {
	if _, err := exec.LookPath("cc"); err != nil {
		testenv.Missing(t, "%v", err)
	}
	if _, err := os.Stat("testdata"); err != nil {
		testenv.Missing(t, "%v", err)
	}
	dir := t.TempDir()
	cc := exec.Command("cc", append(args, "-shared", "-fPIC", "-o", filepath.Join(dir, name))...)
	cc.Stdin = strings.NewReader(input)
	if out, err := cc.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return dir
}

func (m machine) with(settings ...string) machine {
	m.env = slices.Concat(m.env, settings)
	return m
}

func (m machine) withGPUs(capabilities ...int) machine {
	setting := "FAKE_GPUS="
	for _, c := range capabilities {
		setting += fmt.Sprintf("%d,%d,%d ", c, gpus[c].resident, gpus[c].shared<<10)
	}
	return m.with(setting)
}

// expect runs one of the programs, which must print each of the texts.
func (m machine) expect(program string, texts ...string) {
	m.Helper()
	cmd := exec.Command(os.Args[0])
	cmd.Env = slices.Concat(os.Environ(), m.env, []string{programVariable + "=" + program})
	out, err := cmd.CombinedOutput()
	for _, text := range texts {
		if !strings.Contains(string(out), text) {
			m.Errorf("%s, with %q, ended with %v and did not print %q:\n%s", program, m.env[len(m.env)-1], err, text, out)
		}
	}
}
