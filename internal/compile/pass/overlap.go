package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// overlap unrolls the short counted loops that load, so that the loads of several turns are in flight together, and those of one line
// of the cache come before it is lost. A turn may have checks only if it has nothing else but loads. The assembler unrolls only the shortest.
func overlap(f *kir.Func, _ *Context) *kir.Func {
	gains := func(loop *kir.Value) bool {
		return loop.Op == kir.Loop && loop.Is(kir.Counted) && !loop.Is(kir.Rolled|kir.Unlikely) && loop.Count().Step > 0 &&
			loop.Body.Has(kir.Load) && isShort(loop) && (staysInside(turnOf(loop), loop) || isRun(turnOf(loop)))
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

// isRun reports whether b has only loads and checks, which speculate can arrange in waves.
func isRun(b *kir.Block) bool {
	return !slices.ContainsFunc(b.Stmts, func(s *kir.Value) bool { return s.Op != kir.Load && s.Op != kir.Check })
}
