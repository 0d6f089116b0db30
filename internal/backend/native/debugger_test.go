//go:build linux && (amd64 || arm64)

package native

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend/native/nativetest"
	"github.com/grainhpc/grain/internal/test/testenv"
)

// listed returns the names of the code that a debugger would find, by the start of each.
func listed(t *testing.T) map[uintptr]string {
	names := map[uintptr]string{}
	for e := debugged.first; e != nil; e = e.next {
		f, err := elf.NewFile(bytes.NewReader(unsafe.Slice(e.object, e.size)))
		must(t, err)
		symbols, err := f.Symbols()
		must(t, err)
		names[uintptr(f.Section(".text").Addr)] = symbols[0].Name
	}
	return names
}

func TestDebuggersListHasWhatIsLoaded(t *testing.T) {
	names, kernels := []string{"grain_a", "grain_b", "grain_c"}, map[string]*Kernel{}
	for _, name := range names {
		k, err := Load(nativetest.Tally, 0, name, false)
		must(t, err)
		kernels[name] = k
	}
	for _, next := range []string{"grain_b", "grain_c", "grain_a"} {
		must(t, kernels[next].Unload())
		names = slices.DeleteFunc(names, func(name string) bool { return name == next })
		found := listed(t)
		for name, k := range kernels {
			if (found[k.entry] == name) != slices.Contains(names, name) {
				t.Errorf("with %v loaded, the list is %v", names, found)
			}
		}
	}
}

func TestGDBStopsInAKernelByItsName(t *testing.T) {
	if os.Getenv("GRAIN_TEST_CHILD") != "" {
		k, err := Load(nativetest.Tally, 0, "grain_tally", false)
		must(t, err)
		must(t, NewPool(1).Run([]Launch{{Kernel: k, Args: unsafe.Pointer(new(int)), Groups: 1}}, nil))
		return
	}
	testenv.Long(t, "it builds the tests again, with their symbols")
	if _, err := exec.LookPath("gdb"); err != nil {
		testenv.Missing(t, "%v", err)
	}
	program := filepath.Join(t.TempDir(), "program")
	if out, err := exec.Command("go", "test", "-c", "-o", program).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	gdb := exec.Command("gdb", "-nx", "-batch", "-ex", "set breakpoint pending on", "-ex", "break grain_tally", "-ex", "run",
		"--args", program, "-test.run=^"+t.Name()+"$")
	gdb.Env = append(os.Environ(), "GRAIN_TEST_CHILD=1")
	if out, err := gdb.CombinedOutput(); !bytes.Contains(out, []byte(" in grain_tally ()")) {
		t.Errorf("%v\n%s", err, out)
	}
}
