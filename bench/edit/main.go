// Edit times the cycle of editing one kernel and testing again, in a package of many.
//
// Usage, from grain's module:
//
//	go run ./bench/edit [-n kernels]
//
// It writes the package in a temporary folder, with a kernel cache of its own, and tests it three times:
// from nothing, unchanged, and with one kernel edited.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const heading = `package kernels

import (
	"testing"

	"github.com/grainhpc/grain"
)

var space, opening = grain.Open("")
`

// test takes the kernel's number and its factor.
const test = `
func Test%d(t *testing.T) {
	sum, err := grain.Reduce(space, grain.Range(0, 1000), grain.Sum[int](), func(i int) int { return %d * i })
	if opening != nil || err != nil || sum != %[2]d*499500 {
		t.Error(sum, opening, err)
	}
}
`

func main() {
	log.SetFlags(0)
	log.SetPrefix("edit: ")
	n := flag.Int("n", 100, "the number of `kernels`")
	flag.Parse()
	if err := measure(*n); err != nil {
		log.Fatal(err)
	}
}

func measure(n int) error {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/grainhpc/grain").Output()
	if err != nil {
		return fmt.Errorf("finding grain's module: %w", err)
	}
	dir, err := os.MkdirTemp("", "grain-edit")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := errors.Join(run(dir, "mod", "init", "example.com/kernels"), run(dir, "work", "init", ".", strings.TrimSpace(string(root)))); err != nil {
		return err
	}
	for _, step := range []struct {
		name string
		edit int // added to the factor of the middle kernel
	}{{"first", 0}, {"unchanged", 0}, {"edited", n}} {
		if err := os.WriteFile(filepath.Join(dir, "kernels_test.go"), source(n, step.edit), 0o666); err != nil {
			return err
		}
		start := time.Now()
		if err := run(dir, "tool", "grain", "test", "-count=1"); err != nil {
			return err
		}
		fmt.Printf("%-10s %6.2f s\n", step.name, time.Since(start).Seconds())
	}
	return nil
}

func source(n, edit int) []byte {
	text := []byte(heading)
	for k := range n {
		factor := 2 + k
		if k == n/2 {
			factor += edit
		}
		text = fmt.Appendf(text, test, k, factor)
	}
	return text
}

// run runs the go command in dir.
func run(dir string, args ...string) error {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=", "GOFLAGS=", "GRAIN_CACHE="+filepath.Join(dir, "cache"))
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%v: %w\n%s", cmd, err, out)
	}
	return nil
}
