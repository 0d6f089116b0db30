package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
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

// TestScripts runs the tool as users do. Each script starts in a small module with grain's path,
// which has the real packages abi and ir and a stand-in for the root package.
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

	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Condition:           func(string) (bool, error) { return cgo == "1", nil }, // the only one is [cgo]
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(filepath.ListSeparator)+env.Getenv("PATH"))
			env.Setenv("GOCACHE", cache)
			env.Setenv("CGO_ENABLED", cgo)
			env.Setenv("GOPROXY", "off")
			env.Setenv("GOPATH", filepath.Join(env.WorkDir, ".gopath"))
			env.Setenv("GOCOVERDIR", env.Getenv("TMPDIR"))
			for to, from := range map[string]string{
				".":            "../../internal/lower/testdata/grain",
				"internal/abi": "../../internal/abi",
				"internal/ir":  "../../internal/ir",
			} {
				if err := os.CopyFS(filepath.Join(env.WorkDir, to), os.DirFS(from)); err != nil {
					return err
				}
			}
			return os.WriteFile(filepath.Join(env.WorkDir, "go.mod"), []byte("module github.com/grainhpc/grain\n\ngo 1.26\n"), 0o666)
		},
	})
}
