package lower

import (
	"flag"
	"fmt"
	"go/ast"
	"go/types"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var heldIn = flag.String("held", "./testdata/held go/parser iter slices", "the packages in which TestHeldCaptures checks every literal, such as std")

// TestHeldCaptures asks the compiler what each closure holds, and in what order.
func TestHeldCaptures(t *testing.T) {
	patterns := strings.Fields(*heldIn)
	report, err := exec.Command("go", append([]string{"build", "-gcflags=-l -d=closure"}, patterns...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, report)
	}
	want := make(map[string][]string)
	for _, line := range regexp.MustCompile(`(?m)^(.*\.go):(\d+:\d+): \w+ closure, captured vars = \[(.*)\]$`).FindAllStringSubmatch(string(report), -1) {
		file, err := filepath.Abs(line[1])
		if err != nil {
			t.Fatal(err)
		}
		want[file+":"+line[2]] = strings.Fields(regexp.MustCompile(`\S*\.dict|\S+\.`).ReplaceAllString(line[3], ""))
	}

	all, err := list(patterns...)
	if err != nil {
		t.Fatal(err)
	}
	w, checked := worldOf(t, all), 0
	for _, listed := range all {
		if listed.DepOnly || listed.ImportPath == "unsafe" || len(listed.CgoFiles) > 0 {
			continue
		}
		var files []*ast.File
		for _, name := range listed.GoFiles {
			files = append(files, w.parse(filepath.Join(listed.Dir, name), nil))
		}
		p := &pkg{Source: &Source{Fset: w.fset, Files: files, Info: NewInfo()}}
		config := types.Config{Importer: importerFunc(func(path string) (*types.Package, error) {
			if vendored, ok := listed.ImportMap[path]; ok {
				path = vendored
			}
			return w.Import(path)
		})}
		if p.Pkg, err = config.Check(listed.ImportPath, w.fset, files, p.Info); err != nil {
			t.Fatal(err)
		}
		p.scan()
		for lit, f := range p.literals {
			at := fmt.Sprint(w.fset.Position(lit.Pos()))
			var got []string
			for _, i := range p.heldCaptures(f) {
				got = append(got, f.captures[i].Name())
			}
			if names, ok := want[at]; ok && !slices.Equal(got, names) {
				t.Errorf("%s holds %v, and the compiler says %v", at, got, names)
			} else if ok {
				checked++
			}
		}
	}
	if t.Logf("%d literals agree", checked); checked < 15 {
		t.Errorf("the compiler reported too few:\n%s", report)
	}
}

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }
