package lower

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/ir"
)

// A function is something that becomes an ir.Func.
type function struct {
	kind       functionKind
	name       string
	pos        token.Pos
	sig        *types.Signature
	typeParams []types.Type
	captures   []*types.Var

	body *ast.BlockStmt // of a declared function or a literal
	expr ast.Expr       // of anything but a declared function
	site *Site          // if the expression needs a tag

	intrinsic      bool
	launched       bool // it is written as an argument of a launch
	sharedLoopVars bool // its file is older than Go 1.22
	children       int
}

type functionKind int

const (
	declared functionKind = iota
	literal
	wrapper // calls the instantiation, method value or method expression that is its expr
)

// A scanner walks one declaration.
type scanner struct {
	*pkg
	file *ast.File
	decl *ast.FuncDecl
	top  *function
}

// scan lists the package's functions, and records the usage of their variables.
func (p *pkg) scan() {
	p.byExpr = make(map[ast.Expr]*function)
	p.variables = make(map[*types.Var]*usage)
	p.localTypes = make(map[*types.TypeName]localType)

	initialisers, inits := &function{name: "init"}, 0
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			s := &scanner{pkg: p, file: file, top: initialisers}
			if decl, ok := decl.(*ast.FuncDecl); ok {
				s.decl, s.top = decl, p.declare(decl)
				if s.top.name == "init" || decl.Name.Name == "_" { // nothing can refer to these, but their literals count
					s.top.name = fmt.Sprintf("init.%d", inits)
					inits++
				} else {
					s.add(s.top)
					p.functions = append(p.functions, p.specialCopies(s.top)...)
				}
			}
			ast.PreorderStack(decl, nil, s.visit)
		}
	}
	for _, f := range p.functions {
		if f.site != nil && f.kind == literal {
			for _, v := range f.captures {
				f.site.Captures = append(f.site.Captures, Capture{v.Name(), p.shared(v)})
			}
		}
	}
}

func (p *pkg) declare(decl *ast.FuncDecl) *function {
	obj := p.Info.Defs[decl.Name].(*types.Func)
	sig := obj.Signature()
	return &function{
		kind: declared, name: funcName(obj), pos: decl.Pos(), sig: sig, body: decl.Body,
		typeParams: append(typeParams(sig.RecvTypeParams()), typeParams(sig.TypeParams())...),
		intrinsic: inModule(p.Pkg.Path()) && decl.Doc != nil &&
			slices.ContainsFunc(decl.Doc.List, func(c *ast.Comment) bool { return strings.TrimSpace(c.Text) == "//grain:intrinsic" }),
	}
}

func inModule(path string) bool { return path == ir.Module || strings.HasPrefix(path, ir.Module+"/") }

// funcName returns the name in the IR of a function or a concrete method.
func funcName(f *types.Func) string {
	if recv := f.Signature().Recv(); recv != nil {
		if named := namedBase(recv.Type()); named != nil {
			return named.Obj().Name() + "." + f.Name()
		}
	}
	return f.Name()
}

// namedBase returns T for a named type T or *T, and otherwise nil.
func namedBase(t types.Type) *types.Named {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}

func (s *scanner) add(f *function) {
	v := s.Info.FileVersions[s.file]
	f.sharedLoopVars = v != "" && version.Compare(v, "go1.22") < 0
	s.functions = append(s.functions, f)
}

func (s *scanner) visit(n ast.Node, stack []ast.Node) bool {
	if e, ok := n.(ast.Expr); ok {
		if tv := s.Info.Types[e]; tv.Value != nil || tv.IsType() {
			return false // never evaluated
		}
	}
	s.recordUsage(n)
	switch n := n.(type) {
	case *ast.TypeSpec:
		if len(stack) > 1 && !n.Assign.IsValid() {
			s.localTypes[s.Info.Defs[n.Name].(*types.TypeName)] = localType{len(s.localTypes) + 1, s.top.typeParams}
		}
	case *ast.FuncLit:
		f := s.nest(literal, n, stack)
		f.body = n.Body
		if !isCalled(n, stack) {
			s.tag(f, stack)
		}
		if s.isLaunched(n, stack) {
			f.launched = true
			s.launched = append(s.launched, f)
		}
	case *ast.Ident:
		switch obj := s.Info.Uses[n].(type) {
		case *types.Var:
			s.capture(obj, n.Pos(), stack)
		case *types.Func:
			if _, ok := s.Info.Instances[n]; ok {
				s.instantiation(n, stack)
			}
		}
	case *ast.SelectorExpr:
		if sel := s.Info.Selections[n]; sel != nil && sel.Kind() != types.FieldVal {
			s.method(n, sel, stack)
		}
	}
	return true
}

// nest adds the function that e denotes.
func (s *scanner) nest(kind functionKind, e ast.Expr, stack []ast.Node) *function {
	parent, format := s.top, "%s.func%d"
	for _, n := range stack {
		if lit, ok := n.(*ast.FuncLit); ok {
			parent, format = s.byExpr[lit], "%s.%d"
		}
	}
	parent.children++
	f := &function{
		kind: kind, name: fmt.Sprintf(format, parent.name, parent.children), pos: e.Pos(),
		sig: s.signatureOf(e), typeParams: s.top.typeParams, expr: e,
	}
	s.byExpr[e] = f
	s.add(f)
	return f
}

func (p *pkg) signatureOf(e ast.Expr) *types.Signature {
	if id := funcIdent(p.Info, e); id != nil {
		if instance, ok := p.Info.Instances[id]; ok {
			return instance.Type.(*types.Signature)
		}
	}
	return core(p.Info.TypeOf(e)).(*types.Signature)
}

func (s *scanner) tag(f *function, stack []ast.Node) {
	f.site = &Site{Name: f.name, Expr: f.expr, Signature: f.sig, File: s.file, Decl: s.decl}
	for i, n := range stack {
		switch n := n.(type) {
		case *ast.FuncDecl:
			f.site.Block = n.Body
		case *ast.FuncLit:
			f.site.Block = n.Body
		case *ast.RangeStmt:
			// The compiler makes a closure of this body, which would pass for ours if it captured our tag.
			if i+1 < len(stack) && stack[i+1] == n.Body && is[*types.Signature](s.Info.TypeOf(n.X)) {
				f.site.Block = n.Body
			}
		}
	}
}

// outside returns the node around e and its parentheses, and the child of that node that holds e.
func outside(e ast.Node, stack []ast.Node) (parent, child ast.Node) {
	for _, n := range slices.Backward(stack) {
		if _, ok := n.(*ast.ParenExpr); !ok {
			return n, e
		}
		e = n
	}
	return nil, e
}

func isCalled(e ast.Expr, stack []ast.Node) bool {
	parent, child := outside(e, stack)
	call, ok := parent.(*ast.CallExpr)
	return ok && call.Fun == child
}

// funcIdent returns the F of an expression F, pkg.F or either with type arguments, if F is a declared function.
func funcIdent(info *types.Info, e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if _, ok := info.Uses[e].(*types.Func); ok {
			return e
		}
	case *ast.SelectorExpr:
		if info.Selections[e] == nil {
			return funcIdent(info, e.Sel)
		}
	case *ast.IndexExpr:
		return funcIdent(info, e.X)
	case *ast.IndexListExpr:
		return funcIdent(info, e.X)
	}
	return nil
}

func (s *scanner) instantiation(id *ast.Ident, stack []ast.Node) {
	var e ast.Expr = id
	for {
		parent, ok := stack[len(stack)-1].(ast.Expr)
		if !ok || funcIdent(s.Info, parent) != id {
			break
		}
		e, stack = parent, stack[:len(stack)-1]
	}
	if !isCalled(e, stack) {
		s.tag(s.nest(wrapper, e, stack), stack)
	}
}

func (s *scanner) method(e *ast.SelectorExpr, sel *types.Selection, stack []ast.Node) {
	r := receiverOf(sel)
	dynamic := types.IsInterface(r.Type)
	generic := !dynamic && namedBase(r.Type).TypeArgs().Len() > 0
	direct := !dynamic && r.isOperand()
	switch {
	case sel.Kind() == types.MethodVal && (isCalled(e, stack) || !dynamic && !generic):
		return
	case sel.Kind() == types.MethodExpr && direct && (isCalled(e, stack) || !generic):
		return
	}
	f := s.nest(wrapper, e, stack)
	if sel.Kind() == types.MethodVal {
		f.captures = []*types.Var{types.NewParam(e.Pos(), s.Pkg, "recv", r.Type)}
	}
	if isCalled(e, stack) {
		return
	}
	// A wrapper is a frame that recover and runtime.Caller would notice, and which method is called is not known.
	// So those that look like cleanups or loggers are left alone.
	if m := sel.Obj().(*types.Func); dynamic {
		sig := m.Signature()
		if m.Pkg() == nil || !s.hasIR(m.Pkg()) || sig.Variadic() || sig.Results().Len() == 0 && sig.Params().Len() == 0 {
			return
		}
	}
	s.tag(f, stack)
	if sel.Kind() == types.MethodVal {
		f.site.Receiver = r
	}
}

// capture records a use of v in each literal that lies between the use and v's declaration.
func (s *scanner) capture(v *types.Var, use token.Pos, stack []ast.Node) {
	if v.IsField() || isGlobal(v) {
		return
	}
	for _, n := range stack {
		if lit, ok := n.(*ast.FuncLit); ok && (v.Pos() < lit.Pos() || v.Pos() >= lit.End()) {
			s.usage(v).alias(use)
			if f := s.byExpr[lit]; !slices.Contains(f.captures, v) {
				f.captures = append(f.captures, v)
			}
		}
	}
}

func isGlobal(v *types.Var) bool { return v.Pkg() != nil && v.Parent() == v.Pkg().Scope() }
