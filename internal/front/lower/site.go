package lower

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/grainhpc/grain/internal/ir"
)

// A site is an [ir.Site], with its source.
type site struct {
	ir.Site
	expr     ast.Expr
	typeArgs []types.Type
}

// findSite adds e if it is a site. A func value is not one if the compiler's function for it has a name that says what it is.
func (s *scanner) findSite(e ast.Expr, stack []ast.Node) {
	parent, child := outside(e, stack)
	switch parent := parent.(type) {
	case *ast.CallExpr:
		if parent.Fun == child {
			return
		}
	case *ast.IndexExpr, *ast.IndexListExpr, *ast.SelectorExpr:
		if funcIdent(s.Info, parent.(ast.Expr)) != nil || child.Pos() == parent.Pos() && methodSelector(s.Info, parent.(ast.Expr)) == methodSelector(s.Info, e) {
			return // the whole is the func value
		}
	}
	if found, ok := s.classify(e); ok {
		for _, outer := range slices.Backward(s.sites) {
			if outer.expr.Pos() < stack[0].Pos() || outer.expr.Pos() >= stack[0].End() {
				break
			}
			if e.Pos() < outer.expr.End() {
				outer.Nested++
			}
		}
		found.TypeParams = len(s.top.typeParams)
		s.sites = append(s.sites, &site{found, e, s.siteArgs(e)})
	}
}

func (s *scanner) classify(e ast.Expr) (found ir.Site, ok bool) {
	if _, parenthesised := e.(*ast.ParenExpr); parenthesised {
		return found, false
	}
	if lit, ok := e.(*ast.FuncLit); ok {
		return ir.Site{Kind: ir.LiteralSite, Name: s.literals[lit].name}, true
	}
	generic := len(s.top.typeParams) > 0
	if id := funcIdent(s.Info, e); id != nil {
		if f := s.Info.Uses[id].(*types.Func); generic && len(s.instanceArgs(id)) > 0 && f.Signature().Recv() == nil {
			return ir.Site{Kind: ir.InstanceSite, Pkg: f.Pkg().Path(), Name: f.Name()}, true
		}
		return found, false
	}
	selected := methodSelector(s.Info, e)
	if selected == nil {
		return found, false
	}
	sel, own := s.Info.Selections[selected], len(s.instanceArgs(selected.Sel))
	switch m, recv := sel.Obj().(*types.Func), receiverOf(sel).Type; {
	case !generic && own == 0:
		return found, false
	case sel.Kind() == types.MethodExpr:
		return ir.Site{Kind: ir.MethodExprSite, Name: selector(m)}, true
	case isTypeParam(recv):
		return ir.Site{Kind: ir.ParamMethodSite, Name: selector(m)}, true
	case types.IsInterface(recv):
		return found, false
	default:
		return ir.Site{Kind: ir.MethodSite, Pkg: m.Pkg().Path(), Name: funcName(m)}, true
	}
}

// siteArgs returns the TypeArgs of the site e.
func (s *scanner) siteArgs(e ast.Expr) []types.Type {
	if _, ok := e.(*ast.FuncLit); ok {
		return s.top.typeParams
	}
	if id := funcIdent(s.Info, e); id != nil {
		return s.instanceArgs(id)
	}
	return s.instanceArgs(methodSelector(s.Info, e).Sel)
}

func (p *pkg) describe(s *site) ir.Site {
	described := s.Site
	described.TypeArgs = p.typeIDs(s.typeArgs)
	lines := []int{p.Fset.Position(s.expr.Pos()).Line}
	if lit, ok := s.expr.(*ast.FuncLit); ok {
		described.Captures = p.heldCaptures(p.literals[lit])
	} else {
		// The function may start at any token, and line directives may give those any order.
		for n := range ast.Preorder(s.expr) {
			lines = append(lines, p.Fset.Position(n.Pos()).Line, p.Fset.Position(n.End()).Line)
		}
	}
	described.Line, described.EndLine = slices.Min(lines), slices.Max(lines)
	return described
}
