package pass

import "github.com/grainhpc/grain/internal/compile/kir"

// overlap unrolls the short counted loops that load, and that have no check and no exit but their count, so that the loads of several
// turns are in flight together. A GPU's compiler does that unasked, but its assembler only for the shortest.
func overlap(f *kir.Func, _ *Context) *kir.Func {
	gains := func(loop *kir.Value) bool {
		return loop.Op == kir.Loop && loop.Is(kir.Counted) && !loop.Is(kir.Rolled|kir.Unlikely) && loop.Count().Step > 0 &&
			loop.Body.Has(kir.Load) && isShort(loop) && staysInside(turnOf(loop), loop)
	}
	r := new(kir.Rewriter)
	r.Replace = func(loop *kir.Value) (*kir.Value, bool) {
		if !gains(loop) {
			return nil, false
		}
		first := wholeTurns(r, loop, r.Values(loop.Args))
		rest := r.Copy(loop)
		rest.Args, rest.Flags = first, rest.Flags|kir.Rolled
		return rest, true
	}
	return r.RewriteIf(f, gains)
}
