package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// largestHoisted is the size of the largest loop that is worth a second copy. Checks are a small part of a larger one.
const largestHoisted = 200

// hoist takes checks out of innermost counted loops: those that are invariant, and those of an index that moves with the counter.
// One test before the loop shows that none of them can fail. If it does not, a copy of the loop that still has them finds the first that does.
func hoist(f *kir.Func, c *Context) *kir.Func {
	if !f.Body.Has(kir.Check) {
		return f
	}
	inLanes, dropped := false, []*kir.Value(nil)
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		switch {
		case v.Op == kir.Lanes:
			inLanes = true
			defer func() { inLanes = false }()
			return r.Copy(v), true
		case slices.Contains(dropped, v):
			return nil, true
		case !v.Is(kir.Counted) || v.Is(kir.Unlikely) || v.Body.Has(kir.Loop, kir.Lanes, kir.Yield) || (&kir.Func{Body: v.Body}).Size() > largestHoisted:
			return nil, false
		}
		checks := slices.DeleteFunc(slices.Clone(v.Body.Stmts), func(s *kir.Value) bool { return !isHoistable(s, v) })
		if len(checks) == 0 {
			return nil, false
		}
		c.notef(v, "%d of its checks are made once, before it", len(checks))
		pass := passThroughout(r, v, checks)
		if inLanes {
			pass = r.Op(kir.All, pass)
		}
		slow := r.Emit(kir.If, kir.Void, r.Op(kir.Not, pass))
		slow.Flags, slow.Body = kir.Unlikely, r.Nest(func() { r.In(r.NewInstance(v.ID), func() { r.Copy(v) }) })
		dropped = checks
		return r.Copy(v), true
	}
	return r.Rewrite(f)
}

// isHoistable reports whether s is a check that passes in every turn of a counted loop if it does in the first and the last.
func isHoistable(s, loop *kir.Value) bool {
	if s.Op != kir.Check || s.Args[0].IsConst(0) {
		return false
	}
	ok := s.Args[0]
	if ok.Pin < loop.ID {
		return true
	}
	return ok.Op == kir.Below && ok.Args[1].Pin < loop.ID && slopeOf(ok.Args[0], loop, 8) < steep
}

// steep is a slope, and a span of the counter, whose product cannot overflow.
const steep = 1 << 31

// slopeOf returns a bound on how far x moves when the counter of a loop moves by 1, or steep if x is not affine in that.
func slopeOf(x, loop *kir.Value, depth int) int64 {
	counter := loop.Count().Counter
	switch {
	case x.Pin < loop.ID:
		return 0
	case x.Type != kir.I64 || depth == 0:
	case x == counter || x.Op == kir.Convert && x.Args[0] == counter:
		return 1
	case x.Op == kir.Add || x.Op == kir.Sub:
		return min(slopeOf(x.Args[0], loop, depth-1)+slopeOf(x.Args[1], loop, depth-1), steep)
	case x.Op == kir.Neg || x.Op == kir.Within && max(x.Args[1].Pin, x.Args[2].Pin) < loop.ID:
		return slopeOf(x.Args[0], loop, depth-1)
	case x.Op == kir.Mul && x.Args[1].Op == kir.Const && -steep < x.Args[1].Int() && x.Args[1].Int() < steep:
		return min(slopeOf(x.Args[0], loop, depth-1)*max(x.Args[1].Int(), -x.Args[1].Int()), steep)
	}
	return steep
}

// passThroughout returns a condition that implies that a loop takes a turn, and that some hoistable checks pass in all of them.
func passThroughout(r *kir.Rewriter, loop *kir.Value, checks []*kir.Value) *kir.Value {
	count := loop.Count()
	t, step := count.Counter.Type, max(count.Step, -count.Step)
	first, limit := r.Convert(kir.I64, r.Value(count.First)), r.Convert(kir.I64, r.Value(count.Limit))
	from, to := first, limit
	if count.Step < 0 {
		from, to = limit, first
	}
	span, pass := r.Op(kir.Sub, to, from), r.Op(kir.Le, from, to)
	last := r.Op(kir.Add, limit, r.Int(int(-count.Step)))
	if !count.Inclusive {
		span, pass = r.Op(kir.Sub, span, r.Int(1)), r.Op(kir.Lt, from, to)
	}
	if count.Inclusive || step != 1 {
		last = r.Op(kir.Add, first, r.Op(kir.Mul, r.Op(kir.Quo, span, r.Const(kir.I64, step)), r.Const(kir.I64, count.Step)))
		next := r.Op(kir.Add, r.Convert(t, last), r.Const(t, count.Step)) // which must not wrap round past the limit
		pass = r.Op(kir.And, pass, r.Op(kir.Eq, r.Op(kir.Lt, r.Convert(t, last), next), r.Bool(count.Step > 0)))
	}

	// An index of several views is compared with the least of their lengths, which is often invariant further out.
	var indices []*kir.Value
	bounds, mayWrap := map[*kir.Value]*kir.Value{}, count.Inclusive || step != 1
	for _, check := range checks {
		ok := check.Args[0]
		if ok.Pin < loop.ID {
			pass = r.Op(kir.And, pass, r.Value(ok))
			continue
		}
		index, bound := ok.Args[0], r.Value(ok.Args[1])
		if bounds[index] == nil {
			indices = append(indices, index)
		} else { // as a comparison takes it, since the loop may never get to one that is negative
			u := bound.Type.Unsigned()
			bound = r.Convert(bound.Type, r.Op(kir.Min, r.Convert(u, bounds[index]), r.Convert(u, bound)))
		}
		bounds[index], mayWrap = bound, mayWrap || index != count.Counter
	}
	if mayWrap { // an index could leave its bounds and come back
		pass = r.Op(kir.And, pass, r.Op(kir.Below, span, r.Int(steep)))
	}
	for _, at := range [...]*kir.Value{first, last} {
		for _, index := range indices {
			pass = r.Op(kir.And, pass, r.Op(kir.Below, valueAt(r, index, loop, r.Convert(t, at)), bounds[index]))
		}
	}
	return pass
}

// valueAt returns what x would be for a value of a loop's counter. It keeps no promise of a Within, since the loop may never get there.
func valueAt(r *kir.Rewriter, x, loop, counter *kir.Value) *kir.Value {
	switch {
	case x.Pin < loop.ID:
		return r.Value(x)
	case x.Op == kir.Phi:
		return counter
	case x.Op == kir.Within:
		return valueAt(r, x.Args[0], loop, counter)
	}
	args := make([]*kir.Value, len(x.Args))
	for i, a := range x.Args {
		args[i] = valueAt(r, a, loop, counter)
	}
	return r.Pure(x.Op, x.Type, x.Aux, args...)
}
