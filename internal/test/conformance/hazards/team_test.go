//go:build long

package hazards

import (
	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/hier"
)

func barrierUnless(bug bool, t grain.Team) {
	if !bug {
		t.Barrier()
	}
}

func clusters() grain.ThreadPolicy {
	return grain.Threads(must(hier.New(hier.Grid.Dims(4), hier.Cluster.Dims(2), hier.Block.Dims(8))))
}

var inTeams = map[string]plant{
	"one writes and all read": {"another thread", "", []int{0}, func(w world, bug bool) error {
		shared := grain.TeamScratch[int](0, 1)
		_, err := grain.Reduce(w.Space, grain.Teams(1, 32), grain.Sum[int](), func(t grain.Team) int {
			t.Single(func() { shared.Slice(t)[0] = 7 }) // there: one writes and all read
			barrierUnless(bug, t)
			return shared.Slice(t)[0] // here: one writes and all read
		})
		return err
	}},
	"reversal in scratch": {"another thread", "", nil, func(w world, bug bool) error {
		tile, out := grain.TeamScratch[float64](1, 16), must(grain.NewView2[float64](w.Space, "out", 100, 16))
		return grain.For(w.Space, grain.Teams(100, 16), func(t grain.Team) {
			tile.Slice(t)[t.Rank()] = 1 // here: reversal in scratch
			barrierUnless(bug, t)
			out.Set(t.LeagueRank(), t.Rank(), tile.Slice(t)[15-t.Rank()]) // there: reversal in scratch
		})
	}},
	"the next tile too soon": {"another thread", "", nil, func(w world, bug bool) error {
		tile := grain.TeamScratch[int](0, 8)
		_, err := grain.Reduce(w.Space, grain.Teams(3, 8), grain.Sum[int](), func(t grain.Team) (sum int) {
			for step := range t.LeagueSize() {
				tile.Slice(t)[t.Rank()] = step // here: the next tile too soon
				t.Barrier()
				for _, v := range tile.Slice(t) { // there: the next tile too soon
					sum += v
				}
				barrierUnless(bug, t)
			}
			return sum
		})
		return err
	}},
	"between ranges, with Auto": {"another thread", "x", nil, func(w world, bug bool) error {
		x, y := w.ints("x", 64), w.ints("y", 64)
		return grain.For(w.Space, grain.Teams(1, grain.Auto), func(t grain.Team) {
			for i := range t.ThreadRange(0, 64).All() {
				x.Set(i, i) // here: between ranges, with Auto
			}
			barrierUnless(bug, t)
			for i := range t.ThreadRange(0, 64).All() {
				y.Set(i, x.At((i+1)%64)) // there: between ranges, with Auto
			}
		})
	}},
	"no Single": {"another thread", "out", nil, func(w world, bug bool) error {
		out := w.ints("out", 5)
		return grain.For(w.Space, grain.Teams(5, 4), func(t grain.Team) {
			if sum := grain.TeamReduce(t, grain.Sum[int](), t.Rank()); bug || t.Rank() == 0 {
				out.Set(t.LeagueRank(), sum) // here: no Single
			}
		})
	}},
	"a barrier does not order teams": {"another team", "x", nil, func(w world, bug bool) error {
		x := w.ints("x", 2)
		_, err := grain.Reduce(w.Space, grain.Teams(2, 4), grain.Sum[int](), func(t grain.Team) int {
			t.Single(func() { x.Set(t.LeagueRank(), 1) }) // here: a barrier does not order teams
			t.Barrier()
			return x.At(either(bug, 1-t.LeagueRank(), t.LeagueRank())) // there: a barrier does not order teams
		})
		return err
	}},
	"lanes into one element": {"another lane", "sums", nil, func(w world, bug bool) error {
		sums := must(grain.NewView2[int](w.Space, "sums", 4, 10))
		return grain.For(w.Space, grain.Teams(1, 4).Lanes(8), func(t grain.Team) {
			sums.Set(t.Rank(), 0, 1)
			for j := range t.VectorRange(0, 10).All() {
				*sums.Ptr(t.Rank(), either(bug, 0, j)) += j // here: lanes into one element
			}
			*sums.Ptr(t.Rank(), 9) += 1
		})
	}},
	"a recurrence over lanes": {"another lane", "", nil, func(w world, bug bool) error {
		own := grain.ThreadScratch[int](0, 10)
		return grain.For(w.Space, grain.Teams(2, 3), func(t grain.Team) {
			row := own.Slice(t)
			clear(row)
			for j := range t.VectorRange(1, 10).All() {
				row[j] += row[either(bug, j-1, 0)] // here: a recurrence over lanes
			}
		})
	}},
	"a range over lanes, then one over threads": {"another thread", "x", nil, func(w world, bug bool) error {
		x := w.ints("x", 64)
		return grain.For(w.Space, grain.Teams(1, 4).Lanes(8), func(t grain.Team) {
			for i := range t.TeamVectorRange(0, 64).All() {
				x.Set(i, i) // here: a range over lanes, then one over threads
			}
			barrierUnless(bug, t)
			for i := range t.ThreadRange(0, 64).All() {
				*x.Ptr(i) *= 2 // there: a range over lanes, then one over threads
			}
		})
	}},
	"a scan over lanes that shifts in place": {"another lane", "x", nil, func(w world, bug bool) error {
		x := w.ints("x", 18)
		value := func(i int) int { return x.At(i + 1) }                       // here: a scan over lanes that shifts in place
		emit := func(i, before, v int) { x.Set(either(bug, i+2, i), before) } // there: a scan over lanes that shifts in place
		return grain.For(w.Space, grain.Teams(1, 1).Lanes(8), func(t grain.Team) {
			grain.NestedScan(t.VectorRange(0, 16), grain.Sum[int](), value, emit)
		})
	}},
	"a block's barrier for a cluster's": {"another thread", "x", nil, func(w world, bug bool) error {
		x, y := w.ints("x", 64), w.ints("y", 64)
		return grain.For(w.Space, clusters(), func(t grain.Thread) {
			i := t.Rank(hier.Thread, hier.Grid)
			x.Set(i, i) // here: a block's barrier for a cluster's
			if bug {
				t.Sync(hier.Block)
			} else {
				t.Sync(hier.Cluster)
			}
			y.Set(i, x.At(i^8)) // there: a block's barrier for a cluster's
		})
	}},
}

var atBarriers = map[string]plant{
	"a barrier for some": {"divergent", "", nil, func(w world, bug bool) error {
		return grain.For(w.Space, grain.Teams(4, 8), func(t grain.Team) {
			if either(bug, t.Rank(), t.LeagueRank()) >= 2 {
				t.Barrier() // here: a barrier for some
			}
		})
	}},
	"an early return": {"divergent", "", nil, func(w world, bug bool) error {
		return grain.For(w.Space, grain.Teams(4, 8), func(t grain.Team) {
			if either(bug, t.Rank(), t.LeagueRank()) >= 3 {
				return
			}
			t.Barrier() // here: an early return
		})
	}},
	"a barrier in each branch": {"divergent", "", nil, func(w world, bug bool) error {
		return grain.For(w.Space, grain.Teams(4, 8), func(t grain.Team) {
			if either(bug, t.Rank(), t.LeagueRank())%2 == 0 {
				t.Barrier() // here: a barrier in each branch
			} else {
				t.Barrier() // there: a barrier in each branch
			}
		})
	}},
	"a barrier in an uneven range": {"divergent", "", nil, func(w world, bug bool) error {
		return grain.For(w.Space, grain.Teams(2, 4), func(t grain.Team) {
			for range t.ThreadRange(0, either(bug, 10, 12)).All() {
				t.Barrier() // here: a barrier in an uneven range
			}
		})
	}},
	"a collective for some": {"divergent", "", nil, func(w world, bug bool) error {
		_, err := grain.Reduce(w.Space, grain.Teams(2, 4), grain.Sum[int](), func(t grain.Team) int {
			if bug && t.Rank() == 1 {
				return 0
			}
			return grain.TeamReduce(t, grain.Sum[int](), 1) // here: a collective for some
		})
		return err
	}},
	"different collectives": {"divergent", "", nil, func(w world, bug bool) error {
		_, err := grain.Reduce(w.Space, grain.Teams(2, 4), grain.Sum[int](), func(t grain.Team) int {
			if either(bug, t.Rank(), t.LeagueRank()) == 0 {
				return grain.Broadcast(t, 1, 0) // here: different collectives
			}
			return grain.TeamReduce(t, grain.Max[int](), 1) // there: different collectives
		})
		return err
	}},
	"a cluster's barrier for one block": {"divergent", "", nil, func(w world, bug bool) error {
		return grain.For(w.Space, clusters(), func(t grain.Thread) {
			if either(bug, t.Rank(hier.Block, hier.Cluster), t.Rank(hier.Cluster, hier.Grid)) == 0 {
				t.Sync(hier.Cluster) // here: a cluster's barrier for one block
			}
		})
	}},
}
