package toolexec

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/front/lower"
	"github.com/grainhpc/grain/internal/ir"
)

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	name = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return name
}

// The compiler itself says what it read from a response file, by naming a source file that does not exist.
func TestResponseFile(t *testing.T) {
	tool := filepath.Join(build.ToolDir, "compile")
	format, err := quotingOf(tool)
	if err != nil {
		t.Fatal(err)
	}
	const awkward = "a \"b\" 'c' $d `e` \\new\nline.go"
	want := &commandLine{tool, []string{"-p", "a.go", "-D", "", "-lang=go1.21", "-pack"}, []string{awkward, "overlay"}}
	arg := "@" + writeFile(t, "args", string(format.join(slices.Concat(want.flags, want.files))))
	if out, _ := exec.Command(tool, arg).CombinedOutput(); !strings.Contains(string(out), "open "+awkward+":") {
		t.Errorf("the compiler says %q", out)
	}
	got, err := parseCommandLine(tool, []string{arg})
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
	if p, lang := got.value("-p"), got.value("-lang"); p != "a.go" || lang != "go1.21" {
		t.Errorf("-p is %q and -lang %q", p, lang)
	}
}

func TestQuotingLikeGCC(t *testing.T) {
	got := likeGCC.split([]byte("-o  'a \\ b'\r\n\"\\$x \\y\"z\\ w \"\" long\\\nline"))
	if want := []string{"-o", `a \ b`, `$x \yz w`, "", "longline"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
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
	name, want := writeFile(t, "p.a", ""), new(archive)
	want.set("odd", []byte("replaced"))
	want.set(factsMember, []byte("defg"))
	want.set("odd", []byte("abc"))
	if err := want.write(name); err != nil {
		t.Fatal(err)
	}
	if got, err := readArchive(name); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if got, err := readArchive(name, factsMember); err != nil || string(got.get(factsMember)) != "defg" || got.get("odd") != nil {
		t.Errorf("got %q, %v; want only the facts", got, err)
	}
	for _, contents := range []string{"go object\n!\n\x00go199ld", "go object\n!\n" + objectMagic} {
		want.set(objectMember, []byte(contents))
		if err := want.editObject(func(o *object) error { o.unmark(); return nil }); err != errObjectFormat {
			t.Errorf("%q gave %v", contents, err)
		}
	}

	if err := os.Truncate(name, int64(len(archiveMagic)+2*headerSize+6)); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{name: "is damaged", writeFile(t, "p.o", "go object linux"): "not an archive"} {
		if _, err := readArchive(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// withMarks lowers a package of one file, and chooses its marks.
func withMarks(t *testing.T, src *lower.Source, texts [][]byte) (*ir.Package, *source) {
	t.Helper()
	src.TrimPath = filepath.ToSlash
	result, err := lower.Package(src)
	if err != nil {
		t.Fatal(err)
	}
	sources, err := locateSites(filepath.Join(build.ToolDir, "compile"), src, texts, result)
	if err != nil {
		t.Fatal(err)
	}
	chooseMarks("p", sources)
	return result.IR, sources[0]
}

// TestPositions checks that a marked file is still Go, and that each of its names is where it was but for the mark.
func TestPositions(t *testing.T) {
	const text = "\ufeff" + `package p

var global = func(
	a int, // a comment
) int { return a }

type Box[T any] struct{ v T }

func (b Box[_]) Self() Box[int] { _ = func() { _ = b }; return Box[int]{} }

func Same[T any](x T) T { return x }

func F[T any](b *Box[T], x T) { f, g := b.Self().Self, Same[T]; _ = func() func() { return func() { f(); g(x) } }; _ = "é" + "x" }

//line /other.y:7:1
func G(n int) { _ = func() int { return n }; n++ }

//line /other.y:7:1
func H(n int) { _ = func() int { return n }; n++ }

var inside = func(first int) int {
//line /body.y:3
	second := /*line :9:4*/ first
	return /*line /last.y:2:2*/ second
}

var after string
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
				places = append(places, fmt.Sprint(id.Name, " ", token.Position{Filename: markSuffix.ReplaceAllString(at.Filename, ""), Line: at.Line, Column: at.Column}))
			}
		}
		return src, texts, places
	}
	src, texts, before := load(writeFile(t, "p.go", text))
	p, source := withMarks(t, src, texts)
	if n := len(slices.DeleteFunc(slices.Clone(p.Sites), func(s ir.Site) bool { return s.Mark == "" })); n != 7 {
		t.Fatalf("got %+v; want 7 marks", p.Sites)
	}
	unit, rewritten := (&spec{ImportPath: "main"}).unitWithIR("p", p), source.marked()
	_, _, after := load(writeFile(t, "moved.go", string(rewritten)), writeFile(t, "unit.go", string(unit)))
	for _, place := range before {
		if !slices.Contains(after, place) {
			t.Errorf("%s has moved in\n%s", place, rewritten)
		}
	}
}

// A file's name goes into a line directive, where it must stay a name.
func TestAwkwardFileNames(t *testing.T) {
	const text = "package p\n\nvar f, g = func() {}, func() {}\n"
	for name, marked := range map[string]bool{
		"/a \"' %d:12:3/p.go": true, "/a*/p.go": false, "/p\npackage q\r\n//.go": false, "/caf\xe9/p.go": false, "/\ufeff/p.go": false,
	} {
		src, texts, err := (&spec{ImportPath: "p", GoFiles: []string{writeFile(t, "p.go", text)}}).load()
		if err != nil {
			t.Fatal(err)
		}
		// Not every system allows these names, so the file is given its new one in memory.
		real := src.Fset.File(src.Files[0].Pos())
		src.Fset = token.NewFileSet()
		src.Fset.AddFile(name, real.Base(), real.Size()).SetLines(real.Lines())

		_, source := withMarks(t, src, texts)
		out := source.marked()
		if (out != nil) != marked {
			t.Errorf("%q became %q", name, out)
		}
		if out == nil {
			continue
		}
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "moved.go", out, 0)
		if err != nil {
			t.Errorf("%q: %v", name, err)
		} else if got := filepath.ToSlash(fset.Position(file.End()).Filename); markSuffix.ReplaceAllString(got, "") != name {
			t.Errorf("%q became %q", name, got)
		}
	}
}
