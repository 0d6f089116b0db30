package schedule

import "github.com/grainhpc/grain/internal/kernel/machine"

// inPieces returns loop(turns), for the constant number of values that a lane should join one after another.
//
// An innermost range gets a second loop for when it is only one piece, which does not count its turns.
// Other ranges do not, lest the copies of a nest multiply.
func inPieces[T any](n *Nested, r *Reducer[T], loop func(turns int) T) T {
	_, step := n.share()
	turns := r.chainInKernel()
	if n.Team.examined || turns == unlimited || n.innermost() && n.count(n.Rank) <= turns*step {
		return loop(unlimited)
	}
	return loop(turns)
}

// innermost reports whether n is unlikely to have a vector range inside it. The host goes by whether the team has lanes.
func (n *Nested) innermost() bool {
	return n.Spread != OverThreads || n.finest() || !machine.OnDevice() && n.Team.Lanes() == 1
}

// finest reports whether n is on a device, and leaves nothing there to spread a range inside it over.
func (n *Nested) finest() bool {
	return machine.OnDevice() && (n.Spread == OverBoth || (n.Spread == OverThreads) == (n.Team.league.width() == 1))
}

// shortRange is the length from which a reduction in vectors pays for its masked last turn, and for joining the lanes.
const shortRange = 24

// NestedReduce returns, to all who share n, the finished join of body's values.
func NestedReduce[T any](n *Nested, r *Reducer[T], body func(p Point) T) T {
	r.requireJoin()
	t := n.Team
	own := r.Identity
	switch {
	case !n.inStep():
		own = inPieces(n, r, func(turns int) T { return joinOwn(n, r, turns, body) })
	case n.innermost() && n.count(n.Rank) < shortRange:
		n.walk(anyUnrolling, func(p Point) { own = r.join(own, evaluate(n, body, p), commutative) })
	default:
		own = joinOwn(n, r, r.chainInKernel(), body)
	}
	if n.Spread == OverLanes {
		return r.finish(reduceLanes(t, r.Op, own))
	}
	return r.finish(reduceTeam(t, r, n.Spread == OverThreads && t.fromFirstLane(), own))
}

// joinOwn returns the join of body's values at the caller's points, in pieces of that many turns.
func joinOwn[T any](n *Nested, r *Reducer[T], turns int, body func(p Point) T) T {
	piece, pieces := r.Identity, newCutter(r, turns)
	if !n.inStep() {
		how := anyUnrolling
		if n.finest() && turns != unlimited { // then inPieces has another loop, for all but the longest ranges
			how = rolled
		} else if n.finest() && sizeOf[T]() <= 16 {
			how = overlapped
		}
		n.enter(func() {
			n.walk(how, func(p Point) {
				piece = r.join(piece, evaluate(n, body, p), commutative)
				pieces.turn(r, &piece)
			})
		})
		return pieces.prepend(r, piece)
	}
	// Lanes take a piece at a time, since each would otherwise count its turns.
	for from, more := (place{}), false; ; pieces.cut(r, &piece) {
		machine.Lanes(machine.Accumulating, func(lane, lanes int) {
			own, other := r.Identity, r.Identity
			from, more = n.walkInStep(from, turns, lane, lanes, func(p Point) { r.joinInLane(&own, &other, evaluate(n, body, p), lanes) })
			piece = r.joinOfLanes(&own, &other, lanes)
		})
		if turns == unlimited || !more {
			return pieces.prepend(r, piece)
		}
	}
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
	return r.finish(inPieces(n, r, func(turns int) T { return scanNested(n, r, turns, value, emit) }))
}

func scanNested[T any](n *Nested, r *Reducer[T], turns int, value func(i int) T, emit func(i int, before, value T)) T {
	t, piece, pieces := n.Team, r.Identity, newCutter(r, turns)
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
				n.call(func() { emit(n.coordinate(0, x), pieces.prepend(r, r.Op.Join(piece, before)), v) })
			}
			piece = r.join(piece, total, inOrder)
			pieces.turn(r, &piece)
		}
	})
	return pieces.prepend(r, piece)
}
