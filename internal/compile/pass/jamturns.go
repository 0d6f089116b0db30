package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
)

const (
	// The most turns that are jammed, and the most that they may together carry round the inner loop, in bytes, and cost there.
	mostJammedTurns, mostJammedBytes, mostJammedCost = 8, 128, 768
)

// jamTurns is unroll-and-jam for a nest of two loops, such as a search for the nearest centre. If the inner loop loads the same in each
// turn of the outer one, several of those turns go through it together, and then each finishes in order.
//
// That runs the start of a turn before the end of the one before it, so the nest must have no check, and no exit but its count.
func jamTurns(f *kir.Func, c *Context) *kir.Func {
	nests := map[*kir.Value]*nest{}
	f.Body.Walk(func(loop *kir.Value) {
		if n := findNest(f, loop, c); n != nil {
			nests[loop] = n
		}
	})
	if len(nests) == 0 {
		return f
	}
	r := new(kir.Rewriter)
	r.Replace = func(loop *kir.Value) (*kir.Value, bool) {
		n := nests[loop]
		if n == nil {
			return nil, false
		}
		c.notef(loop, "a thread takes %d turns at once, and does once what they have in common", n.turns)
		first := unrolled(r, loop, r.Values(loop.Args), n.turns, func(phis []*kir.Value) []*kir.Value { return n.emit(r, loop, phis) })
		rest := r.Copy(loop)
		rest.Args, rest.Flags = first, rest.Flags|kir.Rolled
		return rest, true
	}
	return r.Rewrite(f)
}

// A nest is the turn of an outer loop in two parts. The start ends with the last inner loop, and only reads.
type nest struct {
	start, end *kir.Block
	shapes     *analysis.Shapes
	turns      int
}

// findNest returns the nest of a statement of f, if it is a loop whose turns can be jammed and would gain by it.
func findNest(f *kir.Func, loop *kir.Value, c *Context) *nest {
	if loop.Op != kir.Loop || !loop.Is(kir.Counted) || loop.Count().Step < 0 || !loop.Body.Has(kir.Loop) {
		return nil
	}
	turn := turnOf(loop)
	split := len(turn.Stmts)
	for split > 0 && !(&kir.Block{Stmts: turn.Stmts[split-1 : split]}).Has(kir.Loop) {
		split--
	}
	n := &nest{start: &kir.Block{Stmts: turn.Stmts[:split]}, end: &kir.Block{Stmts: turn.Stmts[split:]}}
	if split == 0 || !staysInside(turn, loop) || !n.startIsIndependent(f, loop, c) {
		return nil
	}
	n.shapes = analysis.FindTurnShapes(loop, n.start)
	shared, apart, carried, cost := false, false, 1, 1
	n.start.Walk(func(inner *kir.Value) {
		if apart = apart || n.shapes.Splits(inner); inner.Op != kir.Loop {
			return
		}
		bytes := 0
		for _, phi := range inner.Phis {
			if !n.shapes.Of(phi).Uniform() {
				bytes += phi.Type.Size()
			}
		}
		apart, carried, cost = apart || inner.Body.Has(kir.Loop), max(carried, bytes), max(cost, turnCost(inner))
		inner.Body.Walk(func(s *kir.Value) {
			shared = shared || s.Op == kir.Load && n.shapes.Of(s).Uniform() && s.Args[0].Pin > inner.ID
		})
	})
	for n.turns = mostJammedTurns; n.turns*carried > mostJammedBytes || n.turns*cost > mostJammedCost; {
		n.turns /= 2
	}
	if !shared || apart || n.turns < 2 {
		return nil
	}
	return n
}

// staysInside reports whether the turn of a loop only computes, loads and stores, and always reaches its end.
func staysInside(turn *kir.Block, loop *kir.Value) bool {
	ok := true
	turn.Walk(func(s *kir.Value) {
		switch s.Op {
		case kir.Load, kir.Store, kir.Quo, kir.Mod, kir.If, kir.Scope, kir.Loop:
		case kir.Jump:
			ok = ok && s.Target.ID > loop.ID
		default:
			ok = false
		}
	})
	return ok
}

// startIsIndependent reports whether the start of a turn needs nothing from the turns before it but the counter.
func (n *nest) startIsIndependent(f *kir.Func, loop *kir.Value, c *Context) bool {
	carried := slices.DeleteFunc(slices.Clone(loop.Phis), func(phi *kir.Value) bool { return phi == loop.Count().Counter })
	ok := !n.start.Has(kir.Store)
	var tracer *analysis.Tracer
	if ok && n.end.Has(kir.Store) {
		tracer = analysis.NewTracer(f.Body)
	}
	n.start.Walk(func(s *kir.Value) {
		ok = ok && !slices.ContainsFunc(s.Args, func(a *kir.Value) bool { return analysis.DependsOn(a, carried) }) &&
			(s.Op != kir.Load || tracer == nil || c.Disjoint && !analysis.Clobbers(n.end, s, tracer, regions{disjoint: true}))
	})
	return ok
}

// regions is a launch of which a variant knows only whether no region that is written overlaps another.
type regions struct {
	analysis.Launch
	disjoint bool
}

func (r regions) Overlap(x, y int) bool { return x == y || !r.disjoint }

// emit emits a group of turns, and returns the values that the loop's Phis have after it.
func (n *nest) emit(r *kir.Rewriter, loop *kir.Value, phis []*kir.Value) []*kir.Value {
	j := jammer{Rewriter: r, Shapes: n.shapes, targets: map[*kir.Value]*kir.Value{}}
	place := slices.Index(loop.Phis, loop.Count().Counter)
	counter := phis[place]
	for range n.turns {
		turn := r.NewInstance(loop.ID)
		r.In(turn, func() {
			r.Map(loop.Phis[place], counter)
			counter = r.Value(loop.Body.Last().Args[place])
		})
		j.calls = append(j.calls, turn)
	}
	j.block(n.start)
	for _, turn := range j.calls {
		phis = endTurn(r, turn, loop, n.end, phis)
	}
	return phis
}
