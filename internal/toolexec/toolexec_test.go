package toolexec

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/lower"
)

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	name = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestResponseFile(t *testing.T) {
	want := &commandLine{
		flags: []string{"-p", "a.go", "-D", "", "-lang=go1.21", "-importcfg", `C:\new\cfg`, "-pack"},
		files: []string{"two\nlines.go", "overlay"},
	}
	arg, err := want.writeResponseFile(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	got, err := parseCommandLine([]string{arg})
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
	if p, lang := got.value("-p"), got.value("-lang"); p != "a.go" || lang != "go1.21" {
		t.Errorf("-p is %q and -lang %q", p, lang)
	}
}

func TestTrimPath(t *testing.T) {
	const rules = "/src/m=>example.com/m;/tmp/b001=>;/plain"
	for name, want := range map[string]string{
		"/src/m/a.go":    "example.com/m/a.go",
		"/src/more/a.go": "/src/more/a.go",
		"/tmp/b001/a.go": "a.go",
		"/plain/d/a.go":  "d/a.go",
	} {
		if got := trimPath(rules, name); got != want {
			t.Errorf("%s became %s, want %s", name, got, want)
		}
	}
}

func TestArchive(t *testing.T) {
	name := writeFile(t, "p.a", archiveMagic)
	members := [][2]string{{"odd", "abc"}, {factsMember, "defg"}}
	for _, m := range members {
		if err := appendMember(name, m[0], []byte(m[1])); err != nil {
			t.Fatal(err)
		}
	}
	for _, m := range append(members, [2]string{"absent", ""}) {
		if data, err := readMember(name, m[0]); err != nil || string(data) != m[1] {
			t.Errorf("%s holds %q, %v; want %q", m[0], data, err, m[1])
		}
	}

	if err := os.Truncate(name, int64(len(archiveMagic)+2*headerSize+6)); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{name: "is damaged", writeFile(t, "p.o", "go object linux"): "not an archive"} {
		if _, err := readMember(name, factsMember); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// TestPositions checks that a rewritten file is still Go, and that each of its names is where it was.
func TestPositions(t *testing.T) {
	const text = "\ufeff" + `package p

var global = func(
	a int, // a comment
) int { return a }

type Box[T any] struct{ v T }

func (b Box[_]) Self() Box[int] { _ = func() { _ = b }; return Box[int]{} }

func Same[T any](x T) T { return x }

func F(b *Box[int]) { f, g := b.Self().Self, Same[int]; _ = func() func() { return func() { f(); g(1) } }; _ = "é" + "x" }

//line other.y:7
func G(n int) { _ = func() int { return n }; n++ }
`
	load := func(names ...string) (*lower.Source, [][]byte, []string) {
		src, texts, err := (&spec{ImportPath: "p", GoFiles: names}).load()
		if err != nil {
			t.Fatal(err)
		}
		var places []string
		for n := range ast.Preorder(src.Files[0]) {
			if id, ok := n.(*ast.Ident); ok && id.Name != "_" {
				at := src.Fset.Position(id.Pos())
				places = append(places, fmt.Sprint(id.Name, " ", token.Position{Filename: filepath.Base(at.Filename), Line: at.Line, Column: at.Column}))
			}
		}
		return src, texts, places
	}
	src, texts, before := load(writeFile(t, "p.go", text))
	result, err := lower.Package(src)
	if err != nil || len(result.Sites) != 7 {
		t.Fatalf("got %d sites, %v; want 7", len(result.Sites), err)
	}
	unit, err := unitFile(src.Pkg, result.IR)
	if err != nil {
		t.Fatal(err)
	}
	rewritten := rewrite(src, src.Files[0], texts[0], result.Sites)
	_, _, after := load(writeFile(t, "moved.go", string(rewritten)), writeFile(t, "unit.go", string(unit)))
	for _, place := range before {
		if !slices.Contains(after, place) {
			t.Errorf("%s has moved in\n%s", place, rewritten)
		}
	}
}

// A file's name goes into a line directive, where it must stay a name.
func TestAwkwardFileNames(t *testing.T) {
	const text = "package p\n\nfunc F(n int) func() int { return func() int { return n } }\n"
	for name, want := range map[string]string{
		"/a \"'*/ %d:12:3/p.go":  "/a \"'*/ %d:12:3/p.go",
		"/p\npackage q\r\n//.go": "/p\ufffdpackage q\ufffd\ufffd/.go",
		"/caf\xe9\ufeff/p.go":    "/caf\ufffd\ufffd/p.go",
	} {
		src, texts, err := (&spec{ImportPath: "p", GoFiles: []string{writeFile(t, "p.go", text)}}).load()
		if err != nil {
			t.Fatal(err)
		}
		result, err := lower.Package(src)
		if err != nil {
			t.Fatal(err)
		}
		// Not every system allows these names, so the file is given its new one in memory.
		real := src.Fset.File(src.Files[0].Pos())
		src.Fset = token.NewFileSet()
		src.Fset.AddFile(name, real.Base(), real.Size()).SetLines(real.Lines())

		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "moved.go", rewrite(src, src.Files[0], texts[0], result.Sites), 0)
		if err != nil {
			t.Errorf("%q: %v", name, err)
		} else if got := filepath.ToSlash(fset.Position(file.Name.Pos()).Filename); got != want || file.Name.Name != "p" {
			t.Errorf("%q became package %s in %q, want %q", name, file.Name, got, want)
		}
	}
}
