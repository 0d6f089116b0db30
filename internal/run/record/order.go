package record

import "slices"

// A touch is a range of addresses that a step reads, and perhaps writes.
type touch struct {
	lo, hi  uintptr
	written bool
}

func (t touch) conflicts(u touch) bool {
	return (t.written || u.written) && max(t.lo, u.lo) < min(t.hi, u.hi)
}

// An ordering finds what each of a sequence of steps must wait for, if the result is to be that of running them in turn.
//
// A barrier is a step that follows all before it, and that all later ones follow. Only the steps since the latest barrier are
// compared, and there is a barrier at least every 65 steps, so that time grows in proportion to the steps.
type ordering struct {
	count int
	open  []orderedStep // the steps since the barrier, if there is one
}

type orderedStep struct {
	touches []touch
	follows uint64 // a bit for each open step that it waits for, even through others
}

// add takes the next step, and returns the numbers of the fewest steps that it must wait for.
func (o *ordering) add(touches []touch, barrier bool) (after []int) {
	first := o.count - len(o.open)
	barrier = barrier || len(o.open) == 64
	var follows uint64
	for i, earlier := range slices.Backward(o.open) {
		if follows>>i&1 == 0 && (barrier || conflict(touches, earlier.touches)) {
			after, follows = append(after, first+i), follows|1<<i|earlier.follows
		}
	}
	if after == nil && first > 0 {
		after = []int{first - 1}
	}
	if o.count++; barrier {
		o.open = o.open[:0]
	} else {
		o.open = append(o.open, orderedStep{touches, follows})
	}
	return after
}

func conflict(a, b []touch) bool {
	return slices.ContainsFunc(a, func(t touch) bool { return slices.ContainsFunc(b, t.conflicts) })
}
