package doctest

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A listing is what go list says of a package.
type listing struct {
	ImportPath, Name, Dir   string
	GoFiles, IgnoredGoFiles []string
}

// publicPackages returns those that another module can import.
func publicPackages(t *testing.T) (public []listing) {
	t.Helper()
	out, err := goList(t, "-find", "-json=ImportPath,Name,Dir,GoFiles,IgnoredGoFiles", "./...")
	check(t, err)
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var l listing
		check(t, decoder.Decode(&l))
		if l.Name != "main" && l.GoFiles != nil && !slices.Contains(strings.Split(l.ImportPath, "/"), "internal") {
			public = append(public, l)
		}
	}
	if public == nil {
		t.Fatal("found no public packages")
	}
	return public
}

func TestExportedNamesAreDocumented(t *testing.T) {
	for _, l := range publicPackages(t) {
		fset := token.NewFileSet()
		var files []*ast.File
		for _, name := range slices.Concat(l.GoFiles, l.IgnoredGoFiles) { // those of other systems too
			file, err := parser.ParseFile(fset, filepath.Join(l.Dir, name), nil, parser.ParseComments)
			check(t, err)
			if file.Name.Name == l.Name {
				files = append(files, file)
			}
		}
		for _, name := range undocumented(t, fset, files) {
			t.Errorf("%s: %s has no doc comment", fset.Position(name.Pos()), name.Name)
		}
	}
}

// undocumented returns the names that go doc would show without a comment. One may be on a group, or end a field's line.
func undocumented(t *testing.T, fset *token.FileSet, files []*ast.File) (names []*ast.Ident) {
	p, err := doc.NewFromFiles(fset, files, files[0].Name.Name)
	check(t, err)
	need := func(comment string, ids ...*ast.Ident) {
		if comment == "" {
			names = append(names, ids...)
		}
	}
	members := func(consts, vars []*doc.Value, funcs []*doc.Func) {
		for _, v := range slices.Concat(consts, vars) {
			for _, spec := range v.Decl.Specs {
				spec := spec.(*ast.ValueSpec)
				need(v.Doc+spec.Doc.Text()+spec.Comment.Text(), spec.Names...)
			}
		}
		for _, f := range funcs {
			need(f.Doc, f.Decl.Name)
		}
	}
	need(p.Doc, files[0].Name)
	members(p.Consts, p.Vars, p.Funcs)
	for _, typ := range p.Types {
		spec := typ.Decl.Specs[0].(*ast.TypeSpec)
		need(typ.Doc, spec.Name)
		members(typ.Consts, typ.Vars, slices.Concat(typ.Funcs, typ.Methods))
		ast.Inspect(spec.Type, func(n ast.Node) bool {
			if field, ok := n.(*ast.Field); ok {
				need(field.Doc.Text()+field.Comment.Text(), field.Names...)
			}
			_, isFunc := n.(*ast.FuncType) // whose fields are parameters
			return !isFunc
		})
	}
	return names
}

func TestMissingCommentsAreFound(t *testing.T) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", `package p
		const C = 1
		var V int
		func F() {}
		type I interface{ M(Parameter int) }
		// T has a comment.
		type T struct {
			embedded
			Field, private int
			Told           int // at the end
		}
		//go:noinline
		func (T) Method() {}
		type embedded struct{}
		func (embedded) Promoted() {}`, parser.ParseComments)
	check(t, err)
	var got []string
	for _, name := range undocumented(t, fset, []*ast.File{file}) {
		got = append(got, name.Name)
	}
	if want := strings.Fields("p C V F I M Method Promoted Field"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
