package schedule

import "github.com/grainhpc/grain/internal/kernel/machine"

// Fold runs inside a point. It returns the finished join of the values from lo up to hi, which it deals in turn
// to the lanes that the point has: those of the host's vectors, or those of a device's [machine.Together].
func Fold[T any](lo, hi int, r *Reducer[T], value func(i int) T) T {
	if r.Exact != nil {
		machine.Refuse("ExactSum in a Fold", "use Sum there, and ExactSum in Reduce or ReduceInto")
	}
	machine.Require(r.Exact == nil, nil, "ExactSum is for Reduce and ReduceInto, not for Fold: use Sum", 0, 0, 0)
	r.requireJoin()
	count := 0
	if lo < hi {
		count = hi - lo
	}
	machine.Require(uint(count) <= maxPoints, nil, "a Fold from %d to %d is past the limit of 2^62 values", lo, hi, 0)
	at := func(x int) T {
		return machine.EachValue(true, func() T { return value(machine.Within(lo+x, lo, hi)) })
	}
	switch {
	case machine.OnDevice():
		return r.finish(foldOnDevice(count, r, at))
	case machine.Compiled() && !machine.Strict():
		var total T
		machine.Lanes(machine.Accumulating, func(lane, lanes int) {
			own, other := r.Identity, r.Identity
			row(0, count, 0, lane, lanes, func(x int) { r.joinInLane(&own, &other, at(x), lanes) })
			total = r.joinOfLanes(&own, &other, lanes)
		})
		return r.finish(total)
	}
	total := r.Identity
	machine.Tell(machine.Part, 0, 0)
	for x := range count {
		machine.Tell(machine.NextLane, 0, 0)
		total = r.join(total, at(x), commutative)
	}
	machine.Tell(machine.Meet, 0, 0)
	return r.finish(total)
}

func foldOnDevice[T any](count int, r *Reducer[T], at func(x int) T) T {
	members, first, lane, lanes := machine.OwnLanes()
	w, own := Warp{members, first, lane}, r.Identity
	loop := func() {
		for x := w.Rank; x < count; x += lanes {
			own = r.Op.Join(own, at(x))
		}
	}
	if machine.IsConst(lanes) && lanes == 1 {
		loop()
		return own
	}
	machine.SyncWarp(w.Members)
	machine.Apart(loop)
	machine.SyncWarp(w.Members)
	return allReduce(w, lanes, r.Op, own)
}
