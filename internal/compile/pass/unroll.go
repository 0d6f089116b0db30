package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

const (
	// unrolledTurns is how many turns of a short loop a device's thread takes at once, so that their loads overlap.
	unrolledTurns = 4
	// shortTurn is the most that a turn may cost for that to pay.
	shortTurn = 128
	// longLocal is the bytes of an array that a GPU's compiler takes minutes to put in registers.
	longLocal = 256
)

// unroll puts a loop of several turns at once before each short counted loop that asks for that. The original does the turns that are left.
// It also marks the loops that the target's own compiler should leave rolled.
func unroll(f *kir.Func, ctx *Context) *kir.Func {
	if !f.Body.Has(kir.Loop) {
		return f
	}
	r := new(kir.Rewriter)
	r.Replace = func(loop *kir.Value) (*kir.Value, bool) {
		if loop.Op != kir.Loop {
			return nil, false
		}
		first, unrolls := r.Values(loop.Args), loop.Is(kir.Unroll) && loop.Is(kir.Counted) && loop.Count().Step > 0 && isShort(loop)
		if unrolls {
			first = wholeTurns(r, loop, first)
		}
		c := r.Copy(loop)
		if c.Args, c.Flags = first, c.Flags&^kir.Unroll; walksLongLocal(loop) || unrolls && ctx.Target.Verbatim {
			c.Flags |= kir.Rolled
		}
		return c, true
	}
	return r.RewriteIf(f, func(v *kir.Value) bool { return v.Op == kir.Loop && (v.Is(kir.Unroll) || walksLongLocal(v)) })
}

// wholeTurns emits a loop that takes several turns at once, one after another, and returns the values that the Phis have after it.
func wholeTurns(r *kir.Rewriter, loop *kir.Value, first []*kir.Value) []*kir.Value {
	return unrolled(r, loop, first, unrolledTurns, func(phis []*kir.Value) []*kir.Value {
		for turn := 0; turn < unrolledTurns && !r.Block.Exits(); turn++ {
			phis = endTurn(r, r.NewInstance(loop.ID), loop, turnOf(loop), phis)
		}
		return phis
	})
}

func isShort(loop *kir.Value) bool { return turnCost(loop) <= shortTurn && !loop.Body.Has(kir.Loop) }

func turnCost(loop *kir.Value) (cost int) {
	loop.Body.Values(func(v *kir.Value) {
		if v.Pin > loop.ID && v.Op != kir.Check {
			cost += v.Cost()
		}
	})
	return cost
}

// turnOf returns the statements of a counted loop between its test and its jump.
func turnOf(loop *kir.Value) *kir.Block {
	return &kir.Block{Stmts: loop.Body.Stmts[1 : len(loop.Body.Stmts)-1]}
}

// endTurn emits the last statements of a turn that starts with the given values of the loop's Phis, and returns their next ones.
func endTurn(r *kir.Rewriter, turn *kir.Instance, loop *kir.Value, stmts *kir.Block, phis []*kir.Value) []*kir.Value {
	r.In(turn, func() {
		r.MapAll(loop.Phis, phis)
		if r.Splice(stmts); !r.Block.Exits() {
			phis = r.Values(loop.Body.Last().Args)
		}
	})
	return phis
}

// unrolled emits a loop of whole groups of turns, each by calling group, and returns the values that the Phis have after it.
func unrolled(r *kir.Rewriter, loop *kir.Value, first []*kir.Value, turns int, group func(phis []*kir.Value) []*kir.Value) []*kir.Value {
	count, f := loop.Count(), flow{Builder: r.Builder}
	t, ahead := count.Counter.Type, int64(turns-1)*count.Step
	if ahead/count.Step != int64(turns-1) || t.Wrap(ahead) != ahead || ahead < 0 {
		return first
	}
	// A limit that is too low to subtract from leaves every turn to the original.
	least := r.Const(t, -1<<(t.Bits()-1)+ahead)
	limit := r.Op(kir.Sub, r.Op(kir.Max, r.Value(count.Limit), least), r.Const(t, ahead))
	return f.scope(func(end *label) {
		f.loop(nil, first, func(phis []*kir.Value) []*kir.Value {
			f.when(r.Op(kir.Not, r.Op(kir.Lt, phis[slices.Index(loop.Phis, count.Counter)], limit)), func() { f.jump(end, phis...) }, nil)
			return group(phis)
		})
	})
}

// walksLongLocal reports whether a loop indexes a long array of the thread's own.
func walksLongLocal(loop *kir.Value) (walks bool) {
	loop.Body.Walk(func(s *kir.Value) {
		if s.Op == kir.Load || s.Op == kir.Store {
			array := s.Args[0].Base()
			walks = walks || array.Op == kir.Local && array.Bytes() > longLocal && s.Args[0].Pin > loop.ID
		}
	})
	return walks
}
