//go:build long

package doctest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestPrograms(t *testing.T) {
	programs := 0
	for _, p := range pages(t) {
		for i, b := range p.blocks {
			if !b.isProgram() {
				continue
			}
			programs++
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(p.name), b.line), func(t *testing.T) {
				if i+1 == len(p.blocks) || p.blocks[i+1].language != "text" {
					t.Fatal("no block of text gives the program's output")
				}
				if got, want := output(t, b.text), p.blocks[i+1].text; got != want {
					t.Errorf("the program prints\n%sbut the page says\n%s", got, want)
				}
			})
		}
	}
	if programs == 0 {
		t.Error("found no programs")
	}
}

// output runs a program against this checkout, and returns its standard output.
// Its kernels are compiled, since plain Go would run even those that grain refuses.
func output(t *testing.T, program string) string {
	file := filepath.Join(t.TempDir(), "main.go")
	check(t, os.WriteFile(file, []byte(program), 0o666))
	cmd := exec.Command("go", "tool", "grain", "run", file)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GRAIN_SPACE=threads:3"), t.Output()
	out, err := cmd.Output()
	check(t, err)
	return string(out)
}
