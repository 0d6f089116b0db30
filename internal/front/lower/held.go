package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// heldCaptures returns the indexes of the captures that the closure object of a literal holds, in its order.
//
// The compiler lists them in the order in which it first meets them while it writes the literal's body, before any
// optimisation, so that all copies of a literal agree. It skips the dead code that constants alone show.
// This file follows cmd/compile/internal/noder/writer.go, and TestHeldCaptures holds it to the compiler.
func (p *pkg) heldCaptures(f *function) []int {
	w := &captureWalker{pkg: p, captures: f.captures}
	w.walk(f.body)
	return w.held
}

type captureWalker struct {
	*pkg
	captures []*types.Var
	held     []int
	around   []ast.Stmt // the loops, switches, selects and labels around the current statement
}

func (w *captureWalker) walk(nodes ...ast.Node) {
	for _, n := range nodes {
		if n != nil {
			ast.Inspect(n, w.visit)
		}
	}
}

func (w *captureWalker) visit(n ast.Node) bool {
	switch n.(type) {
	case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt, *ast.LabeledStmt:
		w.around = append(w.around, n.(ast.Stmt))
		defer func() { w.around = w.around[:len(w.around)-1] }()
	}
	switch n := n.(type) {
	case *ast.Ident:
		v, _ := w.Info.Uses[n].(*types.Var)
		if i := slices.Index(w.captures, v); i >= 0 && !slices.Contains(w.held, i) {
			w.held = append(w.held, i)
		}
	case *ast.CallExpr:
		if w.Info.Types[n.Fun].IsBuiltin() && slices.Contains([]string{"Sizeof", "Alignof", "Offsetof"}, builtinName(n.Fun)) {
			return false
		}
		return w.evaluated(n)
	case ast.Expr:
		return w.evaluated(n)
	case *ast.BlockStmt:
		w.statements(n.List)
	case *ast.CaseClause:
		for _, e := range n.List {
			w.walk(e)
		}
		w.statements(n.Body)
	case *ast.CommClause:
		w.walk(n.Comm)
		w.statements(n.Body)
	case *ast.LabeledStmt:
		w.walk(n.Stmt)
	case *ast.IfStmt:
		truth, operands := w.condition(n.Cond)
		w.walk(n.Init)
		w.walk(operands...)
		if truth != never {
			w.walk(n.Body)
		}
		if truth != always {
			w.walk(n.Else)
		}
	case *ast.ForStmt:
		truth, operands := w.condition(n.Cond)
		w.walk(n.Init)
		if w.walk(operands...); truth != never {
			w.walk(n.Post, n.Body)
		}
	case *ast.RangeStmt:
		if w.overFunc(n) { // the body has become a closure, which is made before X is called
			w.walk(n.Key, n.Value, n.Body, n.X)
		} else {
			w.walk(n.Key, n.Value, n.X, n.Body)
		}
	case *ast.SwitchStmt:
		w.walk(n.Init, n.Tag)
		if taken, known := w.constantSwitch(n); known {
			w.statements(taken)
		} else {
			w.walk(n.Body)
		}
	case *ast.TypeSwitchStmt:
		w.walk(n.Init, n.Assign, n.Body)
	case *ast.SelectStmt:
		w.walk(n.Body)
	default:
		return true
	}
	return false
}

func (w *captureWalker) evaluated(e ast.Expr) bool {
	tv := w.Info.Types[e]
	return tv.Value == nil && !tv.IsType()
}

func (w *captureWalker) overFunc(s ast.Stmt) bool {
	loop, ok := s.(*ast.RangeStmt)
	return ok && is[*types.Signature](w.Info.TypeOf(loop.X))
}

// statements walks a list as far as the first statement that ends it and has no label after it.
func (w *captureWalker) statements(list []ast.Stmt) {
	isLabelled := func(s ast.Stmt) bool { _, ok := s.(*ast.LabeledStmt); return ok }
	for i, s := range list {
		if w.walk(s); w.terminates(s) && !slices.ContainsFunc(list[i+1:], isLabelled) {
			return
		}
	}
}

func (w *captureWalker) terminates(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.BranchStmt:
		return s.Tok == token.GOTO || s.Tok != token.FALLTHROUGH && w.leavesYield(s)
	case *ast.ExprStmt:
		call, ok := ast.Unparen(s.X).(*ast.CallExpr)
		return ok && w.Info.Types[call.Fun].IsBuiltin() && builtinName(call.Fun) == "panic"
	case *ast.IfStmt:
		truth, _ := w.condition(s.Cond)
		return (truth == never || w.terminates(s.Body)) && (truth == always || w.terminates(s.Else))
	case *ast.BlockStmt:
		return w.terminates(lastStatement(s.List))
	}
	return false
}

func lastStatement(list []ast.Stmt) ast.Stmt {
	for _, s := range slices.Backward(list) {
		if _, empty := s.(*ast.EmptyStmt); !empty {
			return s
		}
	}
	return nil
}

// leavesYield reports whether a break or continue leaves the body of a loop over a function. It has then become a return.
func (w *captureWalker) leavesYield(jump *ast.BranchStmt) bool {
	for _, s := range slices.Backward(w.around) {
		if w.overFunc(s) {
			return true
		}
		switch s := s.(type) {
		case *ast.LabeledStmt:
			if jump.Label != nil && jump.Label.Name == s.Label.Name {
				return false
			}
		case *ast.ForStmt, *ast.RangeStmt:
			if jump.Label == nil {
				return false
			}
		default:
			if jump.Label == nil && jump.Tok == token.BREAK {
				return false
			}
		}
	}
	return false
}

// A truth is what constants show of a condition.
type truth int

const (
	sometimes truth = iota
	always
	never
)

// condition returns the truth of e, which may be nil, and the parts of it that are still evaluated.
// The compiler does not look inside parentheses.
func (w *captureWalker) condition(e ast.Expr) (truth, []ast.Node) {
	if value := w.Info.Types[e].Value; value != nil {
		if constant.BoolVal(value) {
			return always, nil
		}
		return never, nil
	}
	chain, ok := e.(*ast.BinaryExpr)
	if !ok || chain.Op != token.LAND && chain.Op != token.LOR {
		return sometimes, []ast.Node{e}
	}
	decisive := never
	if chain.Op == token.LOR {
		decisive = always
	}
	x, left := w.condition(chain.X)
	if x == decisive {
		return x, left
	}
	y, right := w.condition(chain.Y)
	if x == sometimes && y != decisive {
		y = sometimes
	}
	return y, append(left, right...)
}

// constantSwitch returns the statements that a switch runs, if constants decide that and they do not fall through.
func (w *captureWalker) constantSwitch(s *ast.SwitchStmt) (taken []ast.Stmt, known bool) {
	tag := constant.MakeBool(true)
	if s.Tag != nil {
		if tag = w.Info.Types[s.Tag].Value; tag == nil {
			return nil, false
		}
	}
	target := new(ast.CaseClause)
	for _, clause := range s.Body.List {
		clause := clause.(*ast.CaseClause)
		if clause.List == nil {
			target = clause
		}
		for _, e := range clause.List {
			value := w.Info.Types[e].Value
			if value == nil {
				return nil, false
			}
			if constant.Compare(tag, token.EQL, value) {
				return clause.Body, !fallsThrough(clause)
			}
		}
	}
	return target.Body, !fallsThrough(target)
}
