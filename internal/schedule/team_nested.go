package schedule

import "github.com/grainhpc/grain/internal/machine"

// A Spread says who shares the points of a nested range.
type Spread uint8

// A range is over a team's threads, over one thread's lanes, or over both.
const (
	OverThreads Spread = iota
	OverLanes
	OverBoth
)

// A Nested is a box of points inside a team. They are numbered with the last coordinate fastest, and dealt out in turn:
// a device's neighboring threads then touch neighboring memory, and the host's threads get the points that a device's would.
type Nested struct {
	Team   Team
	Spread Spread
	Rank   int // a constant
	Lo, Hi Point
}

// extent returns the number of coordinates in dimension d.
func (n *Nested) extent(d int) int {
	if n.Lo[d] < n.Hi[d] {
		return n.Hi[d] - n.Lo[d]
	}
	return 0
}

// count returns the number of points in the first dims dimensions.
func (n *Nested) count(dims int) int {
	count := 1
	machine.Unrolled(dims, func(d int) { count *= n.extent(d) })
	return count
}

// coordinate returns the x-th of dimension d.
func (n *Nested) coordinate(d, x int) int { return machine.Within(n.Lo[d]+x, n.Lo[d], n.Hi[d]) }

// point returns the x-th of the first dims dimensions.
func (n *Nested) point(dims, x int) (p Point) {
	machine.Unrolled(dims, func(k int) {
		if d := dims - 1 - k; d == 0 {
			p[d] = n.coordinate(d, x)
		} else {
			extent := uint(max(n.extent(d), 1))
			p[d], x = n.coordinate(d, int(uint(x)%extent)), int(uint(x)/extent)
		}
	})
	return p
}

// share returns the number of the caller's first point, and the step to its next.
func (n *Nested) share() (first, step int) {
	switch t := n.Team; n.Spread {
	case OverThreads:
		return t.Rank(), t.size
	case OverLanes:
		return t.lane(), t.league.width()
	default:
		return t.thread, t.size * t.league.width()
	}
}

// enter runs the loop f. The lanes of a device's thread part for it if the range is over them, and meet at both its ends,
// since to the user they are one thread outside it.
func (n *Nested) enter(f func()) {
	if n.Spread == OverThreads {
		f()
		return
	}
	if n.Team.league.width() == 1 {
		machine.Tell(machine.Part, 0, 0)
		f()
		machine.Tell(machine.Meet, 0, 0)
		return
	}
	members := n.Team.laneGroup().Members
	machine.SyncWarp(members)
	machine.Apart(f)
	machine.SyncWarp(members)
}

// next starts a point, which is a lane's own if the range is over them.
func (n *Nested) next() {
	if n.Spread != OverThreads {
		machine.Tell(machine.NextLane, 0, 0)
	}
}

// call runs the user's code for one point.
func (n *Nested) call(f func()) {
	if n.Spread == OverThreads {
		machine.Each(false, f)
	} else {
		machine.Each(true, f)
	}
}

// inStep reports whether the host may run the caller's points in vector registers. A thread of a larger team has
// too few of a range over threads, and too far apart.
func (n *Nested) inStep() bool {
	t := n.Team
	return !machine.OnDevice() && machine.Compiled() && !machine.Strict() && !t.probing && !machine.Const(t.league.scalar) && (t.size == 1 || n.Spread != OverThreads)
}

// walk calls f for the caller's points, one after another.
func (n *Nested) walk(unroll bool, f func(p Point)) {
	x, step := n.share()
	count := n.count(n.Rank)
	if machine.Strict() && n.Spread == OverBoth { // each thread gets the points that its lanes would on a GPU
		lanes := n.Team.Lanes()
		for first := x * lanes; first < count; first += step * lanes {
			for at := first; at < min(first+lanes, count); at++ {
				n.next()
				f(n.point(n.Rank, at))
			}
		}
		return
	}
	if machine.IsConst(count) && machine.IsConst(step) { // then so is the number of turns, and a short loop unrolls
		for turn := range (count + step - 1) / step {
			if at := x + turn*step; count%step == 0 || at < count {
				n.next()
				f(n.point(n.Rank, at))
			}
		}
		return
	}
	if unroll {
		for ; x+(nestedSteps-1)*step < count; x += nestedSteps * step {
			machine.Unrolled(nestedSteps, func(k int) { f(n.point(n.Rank, x+k*step)) })
		}
	}
	for ; x < count; x += step {
		n.next()
		f(n.point(n.Rank, x))
	}
}

// walkInStep calls f for the points of one of the host's lanes.
func (n *Nested) walkInStep(lane, lanes int, f func(p Point)) {
	first, step := n.share()
	if step > 1 {
		row(0, (n.count(n.Rank)-first+step-1)/step, 0, lane, lanes, func(turn int) { f(n.point(n.Rank, first+turn*step)) })
		return
	}
	last := n.Rank - 1
	along := func(start Point) {
		row(0, n.extent(last), 0, lane, lanes, func(x int) {
			p := start
			p[last] = n.coordinate(last, x)
			f(p)
		})
	}
	if last == 0 {
		along(Point{})
		return
	}
	for line := range n.count(last) {
		along(n.point(last, line))
	}
}

// Each calls f for the caller's points.
func (n *Nested) Each(f func(p Point)) {
	visit := func(p Point) { n.call(func() { f(p) }) }
	switch {
	case !n.inStep():
		n.enter(func() { n.walk(false, visit) })
	case n.Spread == OverThreads:
		machine.Lanes(machine.Ordered, func(lane, lanes int) { n.walkInStep(lane, lanes, visit) })
	default:
		machine.Lanes(machine.Independent, func(lane, lanes int) { n.walkInStep(lane, lanes, visit) })
	}
}

// NestedReduce returns, to all who share n, the finished join of body's values.
func NestedReduce[T any](n *Nested, r *Reducer[T], body func(p Point) T) T {
	r.requireJoin()
	t, own := n.Team, r.Identity
	if n.inStep() {
		machine.Lanes(machine.Accumulating, func(lane, lanes int) {
			acc := r.Identity
			n.walkInStep(lane, lanes, func(p Point) { acc = r.Op.Join(acc, evaluate(n, body, p)) })
			own = laneReduce(r.Op, acc, lanes)
		})
	} else {
		// Only the range that is spread the finest is unrolled, lest the copies of a nest multiply.
		finest := n.Spread == OverBoth || (n.Spread == OverThreads) == (t.league.width() == 1)
		unroll := machine.Const(t.league.light) && sizeOf[T]() <= 16 && finest
		n.enter(func() { n.walk(unroll, func(p Point) { own = r.join(own, evaluate(n, body, p), commutative) }) })
	}
	if n.Spread == OverLanes {
		return r.finish(reduceLanes(t, r.Op, own))
	}
	return r.finish(reduceTeam(t, r, n.Spread == OverThreads && t.fromFirstLane(), own))
}

// evaluate is [Nested.call] for code with a result.
func evaluate[T any](n *Nested, f func(p Point) T, p Point) T {
	if n.Spread == OverThreads {
		return machine.EachValue(false, func() T { return f(p) })
	}
	return machine.EachValue(true, func() T { return f(p) })
}

// NestedScan calls emit with the join of the values before each point of n, which has one dimension.
// It returns the finished join of them all to all who share n.
func NestedScan[T any](n *Nested, r *Reducer[T], value func(i int) T, emit func(i int, before, value T)) T {
	r.requireJoin()
	t, carry := n.Team, r.Identity
	first, step := n.share()
	n.enter(func() {
		for base, count := 0, n.extent(0); base < count; base += step {
			x, v := base+first, r.Identity
			mine := step == 1 || x < count
			if mine {
				n.next()
				v = evaluate(n, func(p Point) T { return value(p[0]) }, n.point(1, x))
			}
			var before, total T
			if n.Spread == OverLanes {
				before, total = scanLanes(t, r, v)
				machine.Tell(machine.NextEmit, 0, 1)
			} else {
				before, total = scanTeam(t, r, n.Spread == OverThreads && t.fromFirstLane(), v, inOrder)
			}
			if mine {
				n.call(func() { emit(n.coordinate(0, x), r.Op.Join(carry, before), v) })
			}
			carry = r.join(carry, total, inOrder)
		}
	})
	return r.finish(carry)
}
