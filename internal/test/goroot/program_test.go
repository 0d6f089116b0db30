package goroot

import (
	"maps"
	"os"
	"testing"
	"testing/fstest"
)

func TestRead(t *testing.T) {
	const body = "\npackage main\n"
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"quiet.go":       "// run\n" + body,
		"sub/prints.go":  "//go:build gc\n\n// run\n" + body + `import "fmt"`,
		"sub/prints.out": "1\n",

		"compiles.go":    "// compile\n" + body,
		"flags.go":       "// run -gcflags=-l\n" + body,
		"constrained.go": "// run\n\n//go:build !gc\n" + body,
		"inspects.go":    "// run\n" + body + `import "runtime/debug"`,
		"links.go":       "// run\n" + body + "//go:linkname task main..inittask\nvar task int",
		"parts.dir/a.go": "// run\n" + body,
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	folder := t.TempDir()
	if err := os.CopyFS(folder, files); err != nil {
		t.Fatal(err)
	}
	programs, err := Read(folder)
	got := map[string]string{}
	for _, p := range programs {
		got[p.Name] = p.Output
	}
	if want := map[string]string{"quiet": "", "sub/prints": "1\n"}; err != nil || !maps.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestPrintedLeavesOutOtherPrograms(t *testing.T) {
	mark := func(name string) string { return markStart + name + markEnd }
	output := "other " + mark("sub/a") + "own " + mark("a") + "other " + mark("b") + "main"
	if got := (&Program{Name: "a"}).Printed(output); got != "own main" {
		t.Errorf("got %q", got)
	}
}
