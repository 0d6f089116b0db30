package lower

import (
	"go/ast"
	"go/token"
	"go/types"
)

// A usage is what happens to a local variable after its declaration.
type usage struct {
	lastChange token.Pos // where it is last assigned, in whole or part, or has its address taken
	firstAlias token.Pos // where it is first captured or has its address taken
}

func (p *pkg) usage(v *types.Var) *usage {
	u := p.variables[v]
	if u == nil {
		u = new(usage)
		p.variables[v] = u
	}
	return u
}

func (u *usage) change(pos token.Pos) { u.lastChange = max(u.lastChange, pos) }

func (u *usage) alias(pos token.Pos) {
	if !u.firstAlias.IsValid() || pos < u.firstAlias {
		u.firstAlias = pos
	}
}

// constant reports whether v keeps the value that it is declared with.
func (p *pkg) constant(v *types.Var) bool {
	return v.Kind() != types.ResultVar && !p.usage(v).lastChange.IsValid()
}

func (p *pkg) recordUsage(n ast.Node) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		p.assigned(n.Lhs...)
	case *ast.IncDecStmt:
		p.assigned(n.X)
	case *ast.RangeStmt:
		p.assigned(n.Key, n.Value)
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			p.addressed(n.X)
		}
	case *ast.SliceExpr:
		if is[*types.Array](p.Info.TypeOf(n.X)) {
			p.addressed(n.X)
		}
	case *ast.SelectorExpr:
		if sel := p.Info.Selections[n]; sel != nil && sel.Kind() == types.MethodVal &&
			receiverOf(sel).Addr && !is[*types.Pointer](sel.Recv()) {
			p.addressed(n.X)
		}
	}
}

func (p *pkg) assigned(places ...ast.Expr) {
	for _, e := range places {
		if v := p.variableOf(e); v != nil {
			p.usage(v).change(e.Pos())
		}
	}
}

func (p *pkg) addressed(e ast.Expr) {
	if v := p.variableOf(e); v != nil {
		p.usage(v).change(e.Pos())
		p.usage(v).alias(e.Pos())
	}
}

// defined returns the new variables among the left operands of a definition.
func (p *pkg) defined(list ...ast.Expr) []*types.Var {
	var vars []*types.Var
	for _, e := range list {
		if id, ok := e.(*ast.Ident); ok && id.Name != "_" {
			if v, ok := p.Info.Defs[id].(*types.Var); ok {
				vars = append(vars, v)
			}
		}
	}
	return vars
}

func (p *pkg) definedBy(s ast.Stmt) []*types.Var {
	if s, ok := s.(*ast.AssignStmt); ok {
		return p.defined(s.Lhs...)
	}
	return nil
}

// variableOf returns the variable that e may be a part of, or nil.
func (p *pkg) variableOf(e ast.Expr) *types.Var {
	switch e := e.(type) {
	case *ast.Ident:
		v, _ := p.Info.Uses[e].(*types.Var)
		return v
	case *ast.ParenExpr:
		return p.variableOf(e.X)
	case *ast.SelectorExpr:
		if sel := p.Info.Selections[e]; sel != nil && !is[*types.Pointer](sel.Recv()) {
			return p.variableOf(e.X)
		}
	case *ast.IndexExpr:
		if t := p.Info.TypeOf(e.X); core(t) == nil || is[*types.Array](t) {
			return p.variableOf(e.X)
		}
	}
	return nil
}

// A receiver says how the operand x of a selector x.M becomes the receiver of M.
type receiver struct {
	Path        []*types.Var // the embedded fields to select first
	Addr, Deref bool         // whether to apply & or * then
	Type        types.Type   // of the result
}

func (r *receiver) isOperand() bool { return len(r.Path) == 0 && !r.Addr && !r.Deref }

func receiverOf(sel *types.Selection) *receiver {
	r := &receiver{Type: sel.Recv()}
	for _, i := range embeddedPath(sel) {
		field := core(indirect(r.Type)).(*types.Struct).Field(i)
		r.Path, r.Type = append(r.Path, field), field.Type()
	}
	if types.IsInterface(r.Type) {
		return r
	}
	_, want := types.Unalias(sel.Obj().(*types.Func).Signature().Recv().Type()).(*types.Pointer)
	switch have := is[*types.Pointer](r.Type); {
	case want && !have:
		r.Addr, r.Type = true, types.NewPointer(r.Type)
	case have && !want:
		r.Deref, r.Type = true, indirect(r.Type)
	}
	return r
}

func embeddedPath(sel *types.Selection) []int { return sel.Index()[:len(sel.Index())-1] }
