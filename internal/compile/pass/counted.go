package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// counted gives loops the form of a [kir.Count] where it can, and marks those that have it. A limit that each turn reads anew,
// as in k < rows.At(i+1), is read once before the loop, if nothing in the loop can change it.
// A limit that machine.Rolled has hidden keeps the loop rolled, in later passes and in the target's own compiler.
func counted(f *kir.Func, c *Context) *kir.Func {
	if !f.Body.Has(kir.Loop) {
		return f
	}
	tracer, tests := analysis.NewTracer(f.Body), map[*kir.Value]bool{}
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		switch {
		case v.Op == kir.Loop:
			for _, s := range v.Body.Stmts {
				if s.Op == kir.If {
					tests[s.Args[0]] = true
				}
				if !movesOut(r, s, v, tracer, c.Launch) {
					break
				}
				r.Value(s)
			}
			loop := r.Copy(v)
			loop.MarkCounted()
			if loop.Is(kir.Counted) && loop.Count().Limit.Op == kir.Opaque {
				loop.Flags |= kir.Rolled
			}
			return loop, true
		case tests[v] && (v.Op == kir.Lt || v.Op == kir.Le) && v.Args[0].Type.IsInteger(): // as in: if i >= n { break }
			opposite := map[kir.Op]kir.Op{kir.Lt: kir.Le, kir.Le: kir.Lt}[v.Op]
			return r.Op(kir.Not, r.Op(opposite, r.Value(v.Args[1]), r.Value(v.Args[0]))), true
		}
		return nil, false
	}
	return r.Rewrite(f)
}

// movesOut reports whether s, the first statement that is left in a loop, does the same in every turn.
func movesOut(r *kir.Rewriter, s, loop *kir.Value, tracer *analysis.Tracer, launch analysis.Launch) bool {
	if slices.ContainsFunc(s.Args, func(a *kir.Value) bool { return analysis.DependsOn(a, loop.Phis) }) {
		return false
	}
	if s.Op == kir.Check {
		return !r.Value(s.Args[0]).IsConst(0)
	}
	return s.Op == kir.Load && !analysis.Clobbers(loop.Body, s, tracer, launch)
}
