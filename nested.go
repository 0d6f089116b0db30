package grain

import (
	"iter"

	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/kernel/schedule"
)

// A Nested is a range of points that the threads or lanes of a team share among them. All who share it must give
// the same bounds. It has no barrier at either end, and is empty if any lower bound is not below its upper bound.
//
// A vector range may be inside a range over threads. No other nested range may be inside another.
type Nested[I any] struct{ n schedule.Nested }

// ThreadRange returns the integers from lo up to hi, spread over the team's threads.
func (t Team) ThreadRange(lo, hi int) Nested[int] {
	return nestedRange(t, schedule.OverThreads, lo, hi)
}

// VectorRange returns the integers from lo up to hi, spread over the lanes of the calling thread.
// Its points run in parallel, and so may not assign to a variable outside it: use [NestedReduce].
func (t Team) VectorRange(lo, hi int) Nested[int] { return nestedRange(t, schedule.OverLanes, lo, hi) }

// TeamVectorRange is the vector range that is spread over all the lanes of all the team's threads.
func (t Team) TeamVectorRange(lo, hi int) Nested[int] {
	return nestedRange(t, schedule.OverBoth, lo, hi)
}

// ThreadMDRange is [Team.ThreadRange] for a box of points. Neighboring threads get neighbors in the last dimension.
func ThreadMDRange[I Index](t Team, lo, hi I) Nested[I] {
	return nestedBox(t, schedule.OverThreads, lo, hi)
}

// VectorMDRange is [Team.VectorRange] for a box of points, with the last dimension fastest.
func VectorMDRange[I Index](t Team, lo, hi I) Nested[I] {
	return nestedBox(t, schedule.OverLanes, lo, hi)
}

// TeamVectorMDRange is [Team.TeamVectorRange] for a box of points, with the last dimension fastest.
func TeamVectorMDRange[I Index](t Team, lo, hi I) Nested[I] {
	return nestedBox(t, schedule.OverBoth, lo, hi)
}

func nestedRange(t Team, spread schedule.Spread, lo, hi int) Nested[int] {
	return Nested[int]{schedule.Nested{Team: t.t, Spread: spread, Rank: 1, Lo: schedule.Point{lo}, Hi: schedule.Point{hi}}}
}

func nestedBox[I Index](t Team, spread schedule.Spread, lo, hi I) Nested[I] {
	n := schedule.Nested{Team: t.t, Spread: spread, Rank: len(lo)}
	for d := 0; d < len(lo); d++ {
		n.Lo[d], n.Hi[d] = lo[d], hi[d]
	}
	return Nested[I]{n}
}

// All returns the caller's share of the points. A loop over it may continue, but may not break or return.
func (n Nested[I]) All() iter.Seq[I] {
	return func(yield func(I) bool) {
		going := true // only plain Go, which refuses nothing, ever clears it
		n.n.Each(func(p schedule.Point) {
			if going && !yield(pointAs[I](p)) {
				machine.Refuse("a jump out of a nested range", "its iterations run in parallel; use continue, or find the first with grain.NestedReduce")
				going = false
			}
		})
	}
}

// NestedReduce joins the values of body at the points of n, applies the reducer's Finally, and returns the result
// to every thread that shares n.
func NestedReduce[I, T any](n Nested[I], r Reducer[T], body func(I) T) T {
	return schedule.NestedReduce(&n.n, r.core(), func(p schedule.Point) T { return body(pointAs[I](p)) })
}

// NestedScan is [Scan] over the points of n. It returns the total to every thread that shares n.
func NestedScan[T any](n Nested[int], r Reducer[T], value func(i int) T, emit func(i int, before, value T)) (total T) {
	return schedule.NestedScan(&n.n, r.core(), value, emit)
}
