//go:build (linux || darwin) && (amd64 || arm64) && !grain_nodl

package ffi

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/test/testenv"
)

// build returns a library whose function f weighs each of eight arguments differently, and adds a constant.
func build(t *testing.T, constant int) []byte {
	if _, err := exec.LookPath("cc"); err != nil {
		testenv.Missing(t, "%v", err)
	}
	var params []string
	sum := fmt.Sprint(constant, " + (long)__builtin_frame_address(0) % 16") // which is 0 if the caller has aligned the stack
	for i := range 8 {
		params = append(params, fmt.Sprint("long a", i))
		sum += fmt.Sprintf(" + a%d * %d", i, i+1)
	}
	path := filepath.Join(t.TempDir(), "f.so")
	cmd := exec.Command("cc", "-shared", "-fPIC", "-x", "c", "-", "-o", path)
	cmd.Stdin = strings.NewReader(fmt.Sprintf("long f(%s) { return %s; }", strings.Join(params, ", "), sum))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	image, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return image
}

func TestImagesStayApart(t *testing.T) {
	images := [][]byte{build(t, 0), build(t, 1), build(t, 2)}
	loaders := map[string]func([]byte, uint64) (Library, error){"file": loadFromFile}
	if runtime.GOOS == "linux" {
		loaders["memory"] = loadFromMemory
	}
	for name, load := range loaders {
		for i := range 40 {
			lib, err := load(images[i%3], loads.Add(1))
			if err != nil {
				t.Fatalf("from %s: %v", name, err)
			}
			defer lib.Close()
			f, err := lib.Func("f")
			if err != nil {
				t.Fatal(err)
			}
			const squares = 8 * 9 * 17 / 6
			if got := new(Frame).Call(f, 1, 2, 3, 4, 5, 6, 7, 8); int(got) != squares+i%3 {
				t.Fatalf("load %d from %s gave %d, want %d", i, name, got, squares+i%3)
			}
		}
	}
}

func TestLoadRefusesWhatIsNoLibrary(t *testing.T) {
	if _, err := Load([]byte("text")); err == nil || !strings.Contains(err.Error(), "loading compiled code") {
		t.Errorf("got %v", err)
	}
}
