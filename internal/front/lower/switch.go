package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/grainhpc/grain/internal/ir"
)

// A matcher returns the condition under which a switch picks a case.
type matcher func(e ast.Expr) *ir.Node

// chain emits the tests of a switch's clauses in order, with the default last, and calls pick under each.
func (b *builder) chain(body *ast.BlockStmt, match matcher, pick func(i int, c *ast.CaseClause)) {
	var from func(i int)
	from = func(i int) {
		if i == len(body.List) {
			if i := slices.IndexFunc(body.List, func(s ast.Stmt) bool { return s.(*ast.CaseClause).List == nil }); i >= 0 {
				pick(i, body.List[i].(*ast.CaseClause))
			}
			return
		}
		c := body.List[i].(*ast.CaseClause)
		b.at = c.Pos()
		cond := b.boolean(false)
		for _, e := range c.List {
			cond = b.logical(token.LOR, cond, func() *ir.Node { return match(e) }, boolType)
		}
		b.branch(cond, func() { pick(i, c) }, func() { from(i + 1) })
	}
	from(0)
}

func (b *builder) switchStmt(s *ast.SwitchStmt) {
	b.stmt(s.Init, nil)
	match := b.expr
	if s.Tag != nil {
		tag := b.pin(b.expr(s.Tag))
		match = func(e ast.Expr) *ir.Node {
			x, y := b.Info.Types[s.Tag], b.Info.Types[e]
			if x.Value != nil && y.Value != nil {
				return b.boolean(constant.Compare(x.Value, token.EQL, y.Value))
			}
			return b.binary(token.EQL, tag, b.expr(e), boolType)
		}
	}
	if !slices.ContainsFunc(s.Body.List, func(c ast.Stmt) bool { return fallsThrough(c.(*ast.CaseClause)) }) {
		b.chain(s.Body, match, func(_ int, c *ast.CaseClause) { b.stmts(c.Body) })
		return
	}

	// The bodies follow one another, each after the end of a block that the tests can leave.
	starts := make([]*target, len(s.Body.List))
	for i := range starts {
		starts[i] = b.newTarget()
	}
	outer := b.fallsTo
	var upTo func(i int)
	upTo = func(i int) {
		if i < 0 {
			b.chain(s.Body, match, func(i int, _ *ast.CaseClause) { b.jump(starts[i]) })
		} else if b.block(starts[i], func() { upTo(i - 1) }); b.reachable() {
			if i+1 < len(starts) {
				b.fallsTo = starts[i+1]
			}
			b.stmts(s.Body.List[i].(*ast.CaseClause).Body)
		}
		if i+1 < len(starts) && b.reachable() {
			b.jump(b.breaks)
		}
	}
	upTo(len(starts) - 1)
	b.fallsTo = outer
}

func fallsThrough(c *ast.CaseClause) bool {
	return slices.ContainsFunc(c.Body, func(s ast.Stmt) bool {
		for l, ok := s.(*ast.LabeledStmt); ok; l, ok = s.(*ast.LabeledStmt) {
			s = l.Stmt
		}
		branch, ok := s.(*ast.BranchStmt)
		return ok && branch.Tok == token.FALLTHROUGH
	})
}

func (b *builder) typeSwitch(s *ast.TypeSwitchStmt) {
	b.stmt(s.Init, nil)
	var guard ast.Expr
	switch a := s.Assign.(type) {
	case *ast.AssignStmt:
		guard = a.Rhs[0]
	case *ast.ExprStmt:
		guard = a.X
	}
	x := b.pin(b.expr(ast.Unparen(guard).(*ast.TypeAssertExpr).X))

	asserted := make(map[ast.Expr]*ir.Node)
	match := func(e ast.Expr) *ir.Node {
		if b.Info.Types[e].IsNil() {
			return b.binary(token.EQL, x, b.expr(e), boolType)
		}
		parts := b.spread(b.assert(x, b.Info.TypeOf(e), true))
		asserted[e] = parts[0]
		return parts[1]
	}
	b.chain(s.Body, match, func(_ int, c *ast.CaseClause) {
		if v, ok := b.Info.Implicits[c].(*types.Var); ok {
			if len(c.List) == 1 && asserted[c.List[0]] != nil {
				b.declare(v, asserted[c.List[0]])
			} else {
				b.declare(v, x)
			}
		}
		b.stmts(c.Body)
	})
}
