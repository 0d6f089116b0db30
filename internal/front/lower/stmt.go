package lower

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/grainhpc/grain/internal/ir"
)

// stmt lowers s. The label, which may be nil, is the one that break and continue can name it by.
func (b *builder) stmt(s ast.Stmt, l *label) {
	if s == nil || b.isCoverCounter(s) {
		return
	}
	back := b.move(s.Pos())
	switch s := s.(type) {
	case *ast.EmptyStmt:
	case *ast.BlockStmt:
		b.stmts(s.List)
	case *ast.ExprStmt:
		if x := b.operation(s.X); x.Op == ir.Panic {
			b.emit(x)
		} else {
			b.discard(x)
		}
	case *ast.DeclStmt:
		b.declStmt(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
			b.assignment(s.Lhs, s.Rhs)
		} else {
			b.at = s.TokPos
			b.update(b.expr(s.Lhs[0]), s.Tok-token.ADD_ASSIGN+token.ADD, b.expr(s.Rhs[0]))
		}
	case *ast.IncDecStmt:
		x, op := b.expr(s.X), token.ADD
		if s.Tok == token.DEC {
			op = token.SUB
		}
		b.update(x, op, b.integer(1, b.goTypes[x]))
	case *ast.ReturnStmt:
		b.setResults(b.values(s.Results))
		b.jump(b.exit)
	case *ast.BranchStmt:
		b.jump(b.targetOf(s))
	case *ast.IfStmt:
		b.stmt(s.Init, nil)
		b.branch(b.expr(s.Cond), func() { b.stmt(s.Body, nil) }, func() { b.stmt(s.Else, nil) })
	case *ast.SwitchStmt:
		b.breakable(l, func() { b.switchStmt(s) })
	case *ast.TypeSwitchStmt:
		b.breakable(l, func() { b.typeSwitch(s) })
	case *ast.ForStmt:
		b.forStmt(s, l)
	case *ast.RangeStmt:
		b.rangeStmt(s, l)
	case *ast.GoStmt:
		b.refuse(aGo)
	case *ast.DeferStmt:
		b.refuse(aDefer)
	case *ast.SendStmt:
		b.refuse(aChannel)
	case *ast.SelectStmt:
		b.refuse(aSelect)
	default:
		panic(fmt.Sprintf("unexpected %T", s))
	}
	back()
}

func (b *builder) declStmt(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		b.at = spec.Pos()
		var names []ast.Expr
		for _, name := range spec.Names {
			names = append(names, name)
		}
		if len(spec.Values) > 0 {
			b.assignment(names, spec.Values)
			continue
		}
		for _, v := range b.defined(names...) {
			b.declare(v, nil)
		}
	}
}

func (b *builder) update(place *ir.Node, op token.Token, y *ir.Node) {
	b.assign(place, b.binary(op, place, y, b.goTypes[place]))
}

// A destination is the left side of an assignment: a place, a new variable, or neither for a blank.
type destination struct {
	place *ir.Node
	fresh *types.Var
}

func (b *builder) destinations(lhs ...ast.Expr) []destination {
	list := make([]destination, len(lhs))
	for i, e := range lhs {
		if vars := b.defined(e); len(vars) > 0 {
			list[i].fresh = vars[0]
		} else if !isBlank(e) {
			list[i].place = b.expr(e)
		}
	}
	return list
}

// isBlank reports whether e is _ or was left out.
func isBlank(e ast.Expr) bool {
	id, ok := ast.Unparen(e).(*ast.Ident)
	return e == nil || ok && id.Name == "_"
}

func (b *builder) assignment(lhs, rhs []ast.Expr) {
	to := b.destinations(lhs...)
	if len(lhs) > 1 {
		b.store(to, b.values(rhs))
		return
	}
	x := b.operation(rhs[0])
	if v := to[0].fresh; v != nil && x.Op != ir.None && types.Identical(b.goTypes[x], v.Type()) {
		b.declare(v, x) // a call needs no temporary here
		return
	}
	b.store(to, []*ir.Node{x})
}

// store assigns in Go's two phases: first every operand is evaluated, then the places are set from left to right.
func (b *builder) store(to []destination, values []*ir.Node) {
	simultaneous := len(to) > 1 && slices.ContainsFunc(to, func(d destination) bool { return d.place != nil })
	for i, d := range to {
		if simultaneous && d.place != nil {
			to[i].place = b.pinPlace(d.place)
		}
	}
	for i, d := range to {
		switch {
		case d.fresh != nil:
			b.declare(d.fresh, b.coerce(values[i], d.fresh.Type()))
		case d.place != nil:
			if values[i] = b.coerce(values[i], b.goTypes[d.place]); simultaneous {
				values[i] = b.pin(values[i])
			}
		case values[i].Op != ir.None:
			b.discard(values[i])
		}
	}
	for i, d := range to {
		if d.place != nil {
			b.assign(d.place, values[i])
		}
	}
}

// pinPlace returns a place that keeps naming the storage that x names now.
func (b *builder) pinPlace(x *ir.Node) *ir.Node {
	if x.Op == ir.Local || x.Op == ir.Global {
		return x
	}
	pinned := *x
	pinned.Args = slices.Clone(x.Args)
	b.goTypes[&pinned] = b.goTypes[x]
	for i, a := range x.Args {
		t := b.goTypes[a]
		if i == 0 && (x.Op == ir.Field || x.Op == ir.Index && (core(t) == nil || is[*types.Array](t))) {
			pinned.Args[i] = b.pinPlace(a)
		} else {
			pinned.Args[i] = b.pin(a)
		}
	}
	return &pinned
}

func (b *builder) setResults(values []*ir.Node) {
	if len(values) == 0 {
		return
	}
	if b.results[0].Name() == "" { // no value can depend on a result
		for i, v := range b.results {
			b.assign(b.local(v), b.coerce(values[i], v.Type()))
		}
		return
	}
	to := make([]destination, len(b.results))
	for i, v := range b.results {
		to[i].place = b.local(v)
	}
	b.store(to, values)
}
