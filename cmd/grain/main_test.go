package main

import (
	"debug/elf"
	"debug/gosym"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/grainhpc/grain/internal/test/testenv"
)

func goOutput(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.Command("go", args...)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v", strings.Join(args, " "), err)
	}
	return strings.TrimSpace(string(out))
}

// sameCode is the script command that compares two programs: the name and size of each function, and the line of each byte
// of main's. The bytes themselves hold the addresses of data, which may move.
func sameCode(ts *testscript.TestScript, _ bool, programs []string) {
	var listings [2]strings.Builder
	for i := range listings {
		f, err := elf.Open(ts.MkAbs(programs[i]))
		ts.Check(err)
		defer f.Close()
		lines, err := f.Section(".gopclntab").Data()
		ts.Check(err)
		table, err := gosym.NewTable(nil, gosym.NewLineTable(lines, f.Section(".text").Addr))
		ts.Check(err)
		for _, fn := range table.Funcs {
			fmt.Fprintln(&listings[i], fn.Name, fn.End-fn.Entry)
			for pc := fn.Entry; pc < fn.End && strings.HasPrefix(fn.Name, "main."); pc++ {
				file, line, _ := table.PCToLine(pc)
				fmt.Fprintln(&listings[i], file, line)
			}
		}
	}
	if d := diff.Diff(programs[0], []byte(listings[0].String()), programs[1], []byte(listings[1].String())); d != nil {
		ts.Fatalf("%.4000s", d)
	}
}

// TestScripts runs the tool as users do. Each script starts in a small module with grain's path,
// which has the real packages abi and ir and a stand-in for the root package. $CHECKOUT is the real module.
func TestScripts(t *testing.T) {
	// A copy of what "go tool" builds shares its standard library in the build cache.
	tool := goOutput(t, "tool", "-n", "grain")
	program, err := os.ReadFile(tool)
	if err != nil {
		t.Fatal(err)
	}
	bin := filepath.Join(t.TempDir(), "with space")
	if err := errors.Join(os.Mkdir(bin, 0o777), os.WriteFile(filepath.Join(bin, filepath.Base(tool)), program, 0o777)); err != nil {
		t.Fatal(err)
	}
	cache, cgo := goOutput(t, "env", "GOCACHE"), goOutput(t, "env", "CGO_ENABLED")
	modules, root := goOutput(t, "env", "GOMODCACHE"), filepath.Dir(goOutput(t, "env", "GOMOD"))

	conditions := map[string]bool{"cgo": cgo == "1", "long": testenv.IsLong()}

	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Condition:           func(name string) (bool, error) { return conditions[name], nil },
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"samecode": sameCode},
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(filepath.ListSeparator)+env.Getenv("PATH"))
			env.Setenv("GOCACHE", cache)
			env.Setenv("CGO_ENABLED", cgo)
			env.Setenv("GOPROXY", "off")
			env.Setenv("GOPATH", filepath.Join(env.WorkDir, ".gopath"))
			env.Setenv("GOMODCACHE", modules)
			env.Setenv("GOTOOLCHAIN", "local")
			env.Setenv("CHECKOUT", root)
			env.Setenv("GOCOVERDIR", env.Getenv("TMPDIR"))
			for to, from := range map[string]string{
				".":                "../../internal/front/lower/testdata/grain",
				"internal/run/abi": "../../internal/run/abi",
				"internal/ir":      "../../internal/ir",
			} {
				if err := os.CopyFS(filepath.Join(env.WorkDir, to), os.DirFS(from)); err != nil {
					return err
				}
			}
			return os.WriteFile(filepath.Join(env.WorkDir, "go.mod"), []byte("module github.com/grainhpc/grain\n\ngo 1.26\n"), 0o666)
		},
	})
}
