// Package lower turns a type-checked Go package into IR. It is the only judge of what a kernel may contain.
//
// It works from go/ast and go/types, so that the IR keeps the source's structure, its names and its
// conversions, which decide where a product may be fused. Every function gets a body or a [ir.Refusal].
// A refusal is no error until the function is launched.
//
// There are three steps. The scan lists the functions and literals, and learns what happens to each variable.
// The builder lowers one function. The judge spreads refusals along references, also from other
// packages, whose [Facts] it is given.
package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/grainhpc/grain/internal/ir"
)

// A Source is a package that has been parsed with its comments, and type-checked without error.
type Source struct {
	Fset  *token.FileSet
	Files []*ast.File
	Pkg   *types.Package
	Info  *types.Info // from NewInfo
	Sizes types.Sizes

	Imported Facts               // the union of the facts of the direct imports
	TrimPath func(string) string // gives a file's name in the binary; nil leaves names as they are
}

// NewInfo returns the tables that type checking must fill for [Package].
func NewInfo() *types.Info {
	return &types.Info{
		Types:        make(map[ast.Expr]types.TypeAndValue),
		Instances:    make(map[*ast.Ident]types.Instance),
		Defs:         make(map[*ast.Ident]types.Object),
		Uses:         make(map[*ast.Ident]types.Object),
		Implicits:    make(map[ast.Node]types.Object),
		Selections:   make(map[*ast.SelectorExpr]*types.Selection),
		FileVersions: make(map[*ast.File]string),
	}
}

// A Result is a lowered package.
type Result struct {
	IR     *ir.Package
	Facts  Facts         // for the packages that import this one
	Errors []*ir.Refusal // of the literals that are written as arguments of launches
	Sites  []*Site       // in the order of the source
}

// A Site is an expression whose func value a kernel could run, but a launch could not identify without a tag.
type Site struct {
	Name string // of its ir.Func

	// Expr is a function literal, an instantiated function, a method value or a method expression.
	Expr      ast.Expr
	Signature *types.Signature
	Captures  []Capture // of a literal
	Receiver  *Receiver // of a method value

	File  *ast.File
	Decl  *ast.FuncDecl  // nil in the initialiser of a package-level variable
	Block *ast.BlockStmt // the body of the innermost function or range-over-func loop; nil if there is none
}

// A Capture is a variable that a literal captures.
type Capture struct {
	Name   string
	Shared bool // the compiler must be made to capture it by reference
}

// Package lowers src.
func Package(src *Source) (*Result, error) {
	p := &pkg{Source: src}
	if err := p.readFacts(); err != nil {
		return nil, err
	}
	p.scan()

	p.out = newOutput(p)
	j := newJudge(p)
	for _, f := range p.functions {
		j.add(p.lower(f))
	}
	j.run()

	facts, err := p.exportFacts(j)
	if err != nil {
		return nil, err
	}
	r := &Result{Facts: facts, Errors: j.launchErrors()}

	// Lowering again, now without the refused, leaves only the types and variables that kernels can need.
	p.out = newOutput(p)
	for _, f := range p.functions {
		if refusal := j.verdicts[f.name].refusal; refusal != nil {
			p.out.Funcs = append(p.out.Funcs, p.refused(f, refusal))
			continue
		}
		for _, b := range p.lower(f) {
			p.out.Funcs = append(p.out.Funcs, b.Func)
		}
		if f.site != nil && (f.launched || p.callable(f.sig)) {
			r.Sites = append(r.Sites, f.site)
		}
	}
	p.declarations()
	r.IR = p.out.Package
	return r, r.IR.Verify()
}

// A pkg is the state of lowering one package.
type pkg struct {
	*Source
	facts map[string]map[string]*fact // by package and function

	functions  []*function
	byExpr     map[ast.Expr]*function
	launched   []*function
	variables  map[*types.Var]*usage
	localTypes map[*types.TypeName]localType

	out *output
}

// An output is an ir.Package under construction, with the indexes of its tables.
type output struct {
	*ir.Package
	files   map[string]int32
	typeIDs map[types.Type]ir.TypeID
	typeKey map[string]ir.TypeID
}

func newOutput(p *pkg) *output {
	return &output{
		Package: &ir.Package{Path: p.Pkg.Path(), Types: make([]ir.Type, 1)},
		files:   make(map[string]int32),
		typeIDs: make(map[types.Type]ir.TypeID),
		typeKey: make(map[string]ir.TypeID),
	}
}

func (p *pkg) position(pos token.Pos) ir.Pos {
	at := p.Fset.Position(pos)
	file, ok := p.out.files[at.Filename]
	if !ok {
		file = int32(len(p.out.Files))
		p.out.files[at.Filename] = file
		if p.TrimPath != nil {
			at.Filename = p.TrimPath(at.Filename)
		}
		p.out.Files = append(p.out.Files, at.Filename)
	}
	return ir.Pos{File: file, Line: int32(at.Line)}
}

func (p *pkg) frame(f *function, pos ir.Pos) ir.Frame {
	return ir.Frame{Func: p.Pkg.Name() + "." + f.name, File: p.out.Files[pos.File], Line: int(pos.Line)}
}

func (p *pkg) refused(f *function, r *ir.Refusal) *ir.Func {
	return &ir.Func{Name: f.name, Pos: p.position(f.pos), TypeParams: len(f.typeParams), Refusal: r}
}

// declarations lists the package's types that have methods or parameters, and its exported variables.
func (p *pkg) declarations() {
	scope := p.Pkg.Scope()
	for _, name := range scope.Names() {
		switch obj := scope.Lookup(name).(type) {
		case *types.Var:
			if obj.Exported() && !p.opaque(obj.Type()) {
				p.listGlobal(name)
			}
		case *types.TypeName:
			t, ok := obj.Type().(*types.Named)
			if !ok || obj.IsAlias() {
				continue
			}
			if constraint, ok := t.Underlying().(*types.Interface); ok && !constraint.IsMethodSet() {
				continue
			}
			if t.TypeParams().Len() > 0 || types.NewMethodSet(types.NewPointer(t)).Len() > 0 {
				p.out.Decls = append(p.out.Decls, ir.TypeDecl{Name: name, TypeParams: t.TypeParams().Len(), Type: p.typeID(t)})
			}
		}
	}
}

func (p *pkg) listGlobal(name string) {
	if i, found := slices.BinarySearch(p.out.Globals, name); !found {
		p.out.Globals = slices.Insert(p.out.Globals, i, name)
	}
}
