package lower

import (
	"flag"
	"fmt"
	"go/ast"
	"go/build"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/ir"
	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"
)

var update = flag.Bool("update", false, "rewrite what the fixtures want")

// TestFixtures lowers each Go file of a fixture as the package that its folder names. The file "want" holds
// what becomes of the last: its IR, or if it launches anything, its build errors.
// A first line such as "go1.21" is the language version.
func TestFixtures(t *testing.T) {
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatal("no fixtures", err)
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			fixture, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			w := newWorld(t)
			if line, _, _ := strings.Cut(string(fixture.Comment), "\n"); strings.HasPrefix(line, "go1.") {
				if !slices.Contains(build.Default.ReleaseTags, line) {
					t.Skip("it needs", line)
				}
				w.version = line
			} else {
				w.lower(ir.Module, w.parse("testdata/grain/grain.go", nil))
			}
			var r *Result
			last := len(fixture.Files) - 1
			for _, f := range fixture.Files[:last] {
				r = w.lower(path.Dir(f.Name), w.parse(f.Name, f.Data))
			}
			got, want := []byte(describe(r)), &fixture.Files[last].Data
			if *update {
				*want = got
				if err := os.WriteFile(name, txtar.Format(fixture), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			if d := diff.Diff("want", *want, "got", got); d != nil {
				t.Errorf("%s", d)
			}
		})
	}
}

func describe(r *Result) string {
	var b strings.Builder
	for _, refusal := range r.Errors {
		fmt.Fprintln(&b, refusal)
	}
	if len(r.Errors) > 0 {
		return b.String()
	}
	for _, f := range r.IR.Funcs {
		b.WriteString(r.IR.Format(f))
	}
	for _, d := range r.IR.Decls {
		fmt.Fprintln(&b, "type", r.IR.FormatType(d.Type))
	}
	for _, name := range r.IR.Globals {
		fmt.Fprintln(&b, "var", name)
	}
	for _, site := range r.IR.Sites {
		fmt.Fprintln(&b, strings.TrimSpace(fmt.Sprint("site ", site.Name, " ", site.Captures)))
	}
	return b.String()
}

// A function that lowering gets wrong, as it may with a newer Go, is refused with those that call it. The rest are not.
func TestOurFaultsAreRefusals(t *testing.T) {
	const text = `package p
func Same[T any](x T) T { return x }
func Broken(x int) int { return Same(x) + -x }
func Caller() int { return Broken(1) }
func Bystander() int { return 1 }`
	for name, spoil := range map[string]func(*types.Info){
		"a panic": func(info *types.Info) {
			for e := range info.Types {
				if _, negation := e.(*ast.UnaryExpr); negation {
					delete(info.Types, e)
				}
			}
		},
		"invalid IR": func(info *types.Info) {
			for id, instance := range info.Instances {
				info.Instances[id] = types.Instance{Type: instance.Type}
			}
		},
	} {
		w := newWorld(t)
		src := w.check("p", w.parse("p.go", text))
		spoil(src.Info)
		r, err := Package(src)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, f := range r.IR.Funcs {
			ours := f.Refusal != nil && strings.Contains(f.Refusal.What, "failed to translate")
			if ours != (f.Name == "Broken" || f.Name == "Caller") {
				t.Errorf("%s: %s has the refusal %v", name, f.Name, f.Refusal)
			}
		}
	}
}
