package doctest

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path"
	"strconv"
	"strings"
	"testing"
)

// standard lists the packages, other than grain's, that a fragment may use without importing them.
var standard = strings.Fields("bytes cmp context errors fmt io log math math/bits math/cmplx os slices strings sync testing time")

func TestFragmentsCompile(t *testing.T) {
	c := newChecker(t)
	for _, p := range pages(t) {
		for _, b := range p.blocks {
			if b.language == "go" && !b.isProgram() {
				if err := c.check(p.name, b); err != nil {
					t.Errorf("the fragment does not compile; go doc ./internal/test/doctest says how to declare what it assumes:\n%v", err)
				}
			}
		}
	}
}

// A checker type-checks fragments against this checkout.
type checker struct {
	fset     *token.FileSet
	importer types.Importer
	paths    map[string]string // by package name
}

func newChecker(t *testing.T) checker {
	c := checker{fset: token.NewFileSet(), paths: map[string]string{}}
	for _, p := range standard {
		c.paths[path.Base(p)] = p
	}
	for _, l := range publicPackages(t) {
		c.paths[l.Name] = l.ImportPath
	}
	c.importer = importer.ForCompiler(c.fset, "gc", func(importPath string) (io.ReadCloser, error) {
		file, err := goList(t, "-export", "-f={{.Export}}", importPath)
		if err != nil {
			return nil, err
		}
		return os.Open(strings.TrimSpace(string(file)))
	})
	return c
}

// check returns the errors in a fragment, at their lines in the page.
func (c checker) check(page string, b block) error {
	parse := func(before string, p passage, after string) (*ast.File, error) {
		source := fmt.Sprintf("%s\n//line %s:%d\n%s\n%s", before, page, max(p.line, 1), p.text, after)
		return parser.ParseFile(c.fset, "", source, parser.SkipObjectResolution)
	}
	if packageClause.MatchString(b.text) {
		file, err := parse("", b.passage, "")
		if err != nil {
			return err
		}
		return c.typeCheck(file)
	}
	given, err := parse("package p", b.given, "")
	if err != nil {
		return err
	}
	// Statements come first, since they may hide a name that is given.
	fragment, asStatements := parse("package p; func _() error {", b.passage, "panic(0) }")
	if asStatements != nil {
		var asDeclarations error
		if fragment, asDeclarations = parse("package p", b.passage, ""); asDeclarations != nil {
			return fmt.Errorf("as statements: %w\nas declarations: %w", asStatements, asDeclarations)
		}
	}
	fragment.Decls = append(given.Decls, fragment.Decls...)
	c.addImports(fragment)
	return c.typeCheck(fragment)
}

// addImports imports each package that file seems to use, and has not imported.
func (c checker) addImports(file *ast.File) {
	imports, have := &ast.GenDecl{Tok: token.IMPORT}, map[string]bool{}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ImportSpec:
			have[path.Base(strings.Trim(n.Path.Value, `"`))] = true
		case *ast.SelectorExpr:
			if x, ok := n.X.(*ast.Ident); ok && c.paths[x.Name] != "" && !have[x.Name] {
				have[x.Name] = true
				imports.Specs = append(imports.Specs, &ast.ImportSpec{Path: &ast.BasicLit{Kind: token.STRING, Value: strconv.Quote(c.paths[x.Name])}})
			}
		}
		return true
	})
	file.Decls = append([]ast.Decl{imports}, file.Decls...)
}

func (c checker) typeCheck(file *ast.File) error {
	var errs []error
	config := types.Config{Importer: c.importer, Error: func(err error) {
		if !strings.Contains(err.Error(), " and not used") {
			errs = append(errs, err)
		}
	}}
	config.Check(file.Name.Name, c.fset, []*ast.File{file}, nil)
	return errors.Join(errs...)
}

func TestBrokenFragmentsAreFound(t *testing.T) {
	c := newChecker(t)
	for code, want := range map[string]string{
		"n := x.Len()":                       "",
		"func f() int { return x.Len() }":    "",
		"\nx.At(0, 0)":                       "new.md:6: too many arguments",
		"y.At(0)":                            "undefined: y",
		"grain.Sum[string]()":                "does not satisfy",
		"grain.Absent()":                     "undefined: grain.Absent",
		"for { ... }":                        "as statements: new.md:5",
		"package q\nvar _ grain.View1[bool]": "undefined: grain",
	} {
		p := parsePage("new.md", []byte("<!-- given\nvar x grain.View1[int]\n-->\n```go\n"+code+"\n```\n"))
		if err := c.check(p.name, p.blocks[0]); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", code, err, want)
		}
	}
}
