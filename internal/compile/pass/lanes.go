package pass

import (
	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// lanes chooses the count of each Lanes, and folds the code that depends on it. A region that gets one lane becomes a Scope.
// The choice is made on a trial copy, in which each region has the count that it most likely gets.
func lanes(k *kir.Func, c *Context) *kir.Func {
	if !k.Body.Has(kir.Lanes) {
		return k
	}
	counts := map[*kir.Value]int{}
	k.Body.Walk(func(s *kir.Value) {
		if s.Op == kir.Lanes {
			counts[s] = likelyCount(s, c.width())
		}
	})
	trial, originals := withCounts(k, counts, true)
	tracer := analysis.NewTracer(trial.Body)
	trial.Body.Walk(func(region *kir.Value) {
		if region.Op != kir.Lanes {
			return
		}
		// Where several threads share the points, those that conflict are a race. But a reduction's bits depend on the
		// count, so that must not depend on the threads.
		count := laneCount(region, c.width())
		if count > 1 && (c.Serial || region.Lockstep().InOrder) && analysis.Conflicts(region, count, tracer, c.Launch) {
			count = 1
		}
		counts[originals[region]] = count
	})
	chosen, _ := withCounts(k, counts, false)
	return chosen
}

func likelyCount(region *kir.Value, width int) int {
	switch l := region.Lockstep(); {
	case l.Count != 0:
		return l.Count
	case region.Body.Has(kir.Lanes): // the inner loop is the one to vectorise
		return 1
	case l.Accumulates:
		return 4 * width
	}
	return width
}

// withCounts returns a copy of k whose regions have the given counts, and the original of each region that is left.
// Only a trial keeps the Advance marks.
func withCounts(k *kir.Func, counts map[*kir.Value]int, trial bool) (*kir.Func, map[*kir.Value]*kir.Value) {
	originals, count := map[*kir.Value]*kir.Value{}, 0
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		switch {
		case v.Op == kir.Lanes:
			defer func(outer int) { count = outer }(count)
			if count = counts[v]; count == 1 {
				return r.CopyTarget(v, kir.Scope, nil), true
			}
			l := v.Lockstep()
			l.Count = count
			region := r.CopyTarget(v, kir.Lanes, l)
			originals[region] = v
			return region, true
		case v.Op == kir.LaneCount:
			return r.Int(count), true
		case v.Op == kir.Advance && !trial:
			return nil, true
		case count != 1:
		case v.Op == kir.Lane:
			return r.Int(0), true
		case v.Op == kir.LaneXor:
			return r.Value(v.Args[0]), true
		}
		return nil, false
	}
	return r.Rewrite(k), originals
}
