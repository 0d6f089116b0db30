package pass

import (
	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// preload moves out of a loop the loads that give the same in every turn. They are made only if there is a first turn,
// since their addresses may otherwise be invalid.
func preload(f *kir.Func, c *Context) *kir.Func {
	if !f.Body.Has(kir.Loop) {
		return f
	}
	tracer, invariant := analysis.NewTracer(f.Body), map[*kir.Value][]*kir.Value{}
	f.Body.Walk(func(loop *kir.Value) {
		if loop.Op != kir.Loop || !startsWithExit(loop) {
			return
		}
		for _, s := range turnOf(loop).Stmts {
			if !staysInside(&kir.Block{Stmts: []*kir.Value{s}}, loop) {
				break
			}
			if s.Op == kir.Load && !s.Type.IsVector() && s.Type != kir.Ptr && s.Args[0].Pin < loop.ID &&
				!analysis.Clobbers(loop.Body, s, tracer, regions{disjoint: c.Disjoint}) {
				invariant[loop] = append(invariant[loop], s)
			}
		}
	})
	r := new(kir.Rewriter)
	r.Replace = func(loop *kir.Value) (*kir.Value, bool) {
		if loads := invariant[loop]; loads != nil {
			r.MapAll(loads, loadBefore(r, loop, loads))
		}
		return nil, false
	}
	return r.RewriteIf(f, func(v *kir.Value) bool { return invariant[v] != nil })
}

// startsWithExit reports whether each turn of a loop starts with a test that may leave it, and ends by going round.
func startsWithExit(loop *kir.Value) bool {
	first := loop.Body.Stmts[0]
	return first.Op == kir.If && first.Else.Empty() && first.Body.Exits() && loop.Body.Last().Target == loop
}

// loadBefore emits the loads of a loop's first turn, and returns their values, which are 0 if it has none.
func loadBefore(r *kir.Rewriter, loop *kir.Value, loads []*kir.Value) (results []*kir.Value) {
	f, zeros, values := flow{Builder: r.Builder}, make([]*kir.Value, len(loads)), make([]*kir.Value, len(loads))
	r.In(r.NewInstance(loop.ID), func() {
		r.MapAll(loop.Phis, r.Values(loop.Args))
		results = f.scope(func(end *label) {
			for i, s := range loads {
				zeros[i] = r.Const(s.Type, 0)
			}
			f.when(r.Value(loop.Body.Stmts[0].Args[0]), func() { f.jump(end, zeros...) }, nil)
			for i, s := range loads {
				values[i] = r.Copy(s)
			}
			f.jump(end, values...)
		})
	})
	return results
}
