package schedule

import (
	"math/bits"

	"github.com/grainhpc/grain/internal/kernel/machine"
)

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
	return !machine.OnDevice() && machine.Compiled() && !machine.Strict() && !t.examined && !machine.Const(t.league.scalar) && (t.size == 1 || n.Spread != OverThreads)
}

// An unrolling says what a device should do with a short loop.
type unrolling int

const (
	anyUnrolling unrolling = iota
	overlapped             // take several turns at once
	rolled                 // take one: the loop seldom runs, and should not set how many registers the kernel needs
)

// walk calls f for the caller's points, one after another.
func (n *Nested) walk(how unrolling, f func(p Point)) {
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
	if how == rolled {
		count = machine.Rolled(count)
	}
	loop := func() {
		for ; x < count; x += step {
			n.next()
			f(n.point(n.Rank, x))
		}
	}
	if how == overlapped {
		machine.Overlapped(loop)
	} else {
		loop()
	}
}

// A place is where a walk in step starts: a line along the last dimension, and an offset into it.
// If threads share the range, all of the caller's points are one line.
type place struct{ line, x int }

// walkInStep calls f for the points of one of the host's lanes: from a place, for at most that many turns.
// It reports whether any points are left, and where.
func (n *Nested) walkInStep(from place, turns, lane, lanes int, f func(p Point)) (next place, more bool) {
	first, step := n.share()
	last := n.Rank - 1
	width, lines := n.extent(last), n.count(last)
	if step > 1 {
		width = (n.count(n.Rank) - first + step - 1) / step
	}
	base, count, end := 0, width, lines
	if turns != unlimited { // a part of one line, or several whole ones
		base = machine.Within(from.x, 0, max(width, 1))
		count = min(width-base, turns*lanes)
		end = min(from.line+max(turns>>uint(bits.Len(uint(width)/uint(lanes))), 1), lines)
	}
	along := func(start Point) {
		row(0, count, 0, lane, lanes, func(x int) {
			p := start
			if step > 1 {
				p = n.point(n.Rank, first+(base+x)*step)
			} else {
				p[last] = n.coordinate(last, base+x)
			}
			f(p)
		})
	}
	if step > 1 || last == 0 {
		along(Point{})
		return place{x: base + count}, base+count < width
	}
	for line := from.line; line < end; line++ {
		along(n.point(last, line))
	}
	if base+count < width {
		return place{from.line, base + count}, from.line < lines
	}
	return place{line: end}, end < lines
}

// Each calls f for the caller's points.
func (n *Nested) Each(f func(p Point)) {
	visit := func(p Point) { n.call(func() { f(p) }) }
	switch {
	case !n.inStep():
		n.enter(func() { n.walk(anyUnrolling, visit) })
	case n.Spread == OverThreads:
		machine.Lanes(machine.Ordered, func(lane, lanes int) { n.walkInStep(place{}, unlimited, lane, lanes, visit) })
	default:
		machine.Lanes(machine.Independent, func(lane, lanes int) {
			machine.Unordered()
			n.walkInStep(place{}, unlimited, lane, lanes, visit)
		})
	}
}
