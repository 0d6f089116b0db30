package schedule

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/target"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/launch"
)

// A trial is a random loop, with a profile that a compiler might report for it.
type trial struct {
	loop    Loop
	profile launch.Profile
	points  int
	stride  Point // of an array that is dense in the order of the loops
}

func newTrial(r *rand.Rand) (c trial) {
	l, p := &c.loop, &c.profile
	l.Rank, l.Order = 1+r.IntN(launch.MaxRank), Order(r.IntN(3))
	*p = launch.Profile{Cost: 1 << r.IntN(21), Bytes: 8 << r.IntN(4), Loops: r.IntN(8) == 0, Neighbors: r.IntN(3) == 0, Transposes: r.IntN(4) == 0}
	copy(p.Order[:], r.Perm(l.Rank))
	tiled := l.Rank > 1 && r.IntN(4) == 0
	room := 20000
	for _, d := range r.Perm(l.Rank) {
		extent := 1 + r.IntN(min(room, []int{2, 9, 40, 700, room}[r.IntN(5)]))
		room /= extent
		l.Lo[d] = []int{0, r.IntN(200) - 100, math.MinInt + r.IntN(3), math.MaxInt - extent}[r.IntN(4)]
		l.Hi[d] = l.Lo[d] + extent
		if tiled {
			l.Tile[d] = []int{0, 1 + r.IntN(9), 1 + r.IntN(2000), math.MaxInt}[r.IntN(4)]
		}
	}
	if l.Rank == 1 {
		l.Chunk, l.Dynamic = []int{0, 0, 1, 1 + r.IntN(500), math.MaxInt}[r.IntN(5)], r.IntN(2) == 0
	}
	p.Output = analysis.Output{Size: 8 * r.IntN(2), Start: 8 * r.IntN(1000)}
	c.points = 1
	inner := -1
	for k := range l.Rank {
		d := []int{p.Order[k], l.Rank - 1 - k, k}[l.Order]
		c.stride[d], p.Output.Slope[d] = c.points, 8*c.points
		c.points *= l.Hi[d] - l.Lo[d]
		if inner >= 0 {
			p.Folds[d][inner] = r.IntN(3) == 0
		}
		inner = d
	}
	return c
}

// covers checks that visit reaches each element of the trial's array once, and leaves the bounds only along a folded loop.
func (c *trial) covers(t *testing.T, n *nest, visit func(f func(Point))) {
	t.Helper()
	var folded [launch.MaxRank]bool
	for j := range n.depth {
		folded[n.dim[j]] = n.folded[j]
	}
	seen := make([]int, c.points)
	visit(func(p Point) {
		at := 0
		for d := range c.loop.Rank {
			if !folded[d] && (p[d] < c.loop.Lo[d] || p[d] >= c.loop.Hi[d]) {
				t.Fatalf("%v is outside %+v", p, c)
			}
			at += (p[d] - c.loop.Lo[d]) * c.stride[d]
		}
		seen[at]++
	})
	for at, times := range seen {
		if times != 1 {
			t.Fatalf("element %d was visited %d times by %+v\nof %+v", at, times, n, c)
		}
	}
}

func hostInfo(units int) *backend.Info {
	return &backend.Info{Host: true, Units: units, Target: target.Target{Language: target.AMD64, Grouping: target.Workers, WarpSize: 1}}
}

func TestLanesOfTheHostCoverTheRange(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 600 {
		c, info, lanes := newTrial(r), hostInfo(1+r.IntN(20)), 1<<r.IntN(7)
		var w sweep
		if r.IntN(2) == 0 {
			w.cutForHost(info, &c.loop, &c.profile, c.points)
		} else {
			w.nest.cutFixed(info, &c.loop, &c.profile, c.points, fixedShares(info, c.points, &c.profile))
		}
		c.covers(t, &w.nest, func(f func(Point)) {
			for i := range w.nest.shares * lanes {
				w.nest.visitShare(machine.Thread{}, i/lanes, i%lanes, lanes, f)
			}
		})
	}
}

func TestThreadsOfADeviceCoverTheRange(t *testing.T) {
	r, blocked := rand.New(rand.NewPCG(5, 6)), 0
	for range 600 {
		c := newTrial(r)
		info := &backend.Info{Units: 1 + r.IntN(2), MaxGroups: 1 + r.IntN(50), MaxThreads: []int{1, 7, 65, 1024}[r.IntN(4)]}
		if info.Target.WarpSize = 1; r.IntN(3) > 0 {
			info.Target.WarpSize, info.MaxThreads = warpSize, 1024
		}
		var w sweep
		var grid backend.Grid
		if r.IntN(2) == 0 {
			var changes launch.Changes
			if info.MaxThreads >= groupThreads {
				changes = launch.Changes(r.Uint32() & r.Uint32())
			}
			c.shareLoads(r)
			if grid = w.cutForDevice(info, &c.loop, &c.profile, c.points, changes); w.nest.block[0] > 0 {
				blocked++
			}
		} else {
			grid = w.nest.cutResident(info, &c.loop, &c.profile, c.points, threadsFor[int](info), stepsFor(&c.profile, reduceSteps))
		}
		if grid.Groups > info.MaxGroups || grid.Threads > min(info.MaxThreads, groupThreads) {
			t.Fatalf("%+v is past the limits of %+v", grid, info)
		}
		c.covers(t, &w.nest, func(f func(Point)) {
			for i := range grid.Groups * grid.Threads {
				own := map[Point]bool{} // a block may repeat them
				w.nest.visitThread(machine.Thread{Group: i / grid.Threads, Groups: grid.Groups, Rank: i % grid.Threads, Size: grid.Threads}, func(p Point) {
					if !own[p] || w.nest.block[0] == 0 {
						f(p)
					}
					own[p] = true
				})
			}
		})
	}
	if blocked < 20 {
		t.Errorf("only %d trials had blocks", blocked)
	}
}

// shareLoads may give the trial a loop in which each coordinate shares one of two loads.
func (c *trial) shareLoads(r *rand.Rand) {
	if p := &c.profile; r.IntN(2) == 0 {
		p.Loops, p.Repeatable = true, true
		for d := range c.loop.Rank {
			p.Reuse[d] = analysis.Reuse{Loads: 2, SharedLoads: 1, Shared: 1 << r.IntN(2), Cost: 10, SharedCost: 8, Size: 64, Carried: 8}
		}
	}
}

func TestBlocksFollowWhatIsShared(t *testing.T) {
	shares := func(load uint64) analysis.Reuse {
		return analysis.Reuse{Loads: 2, SharedLoads: 1, Shared: load, Cost: 10, SharedCost: 8, Size: 64, Carried: 8}
	}
	heavy, rereads := analysis.Reuse{Loads: 4, SharedLoads: 4, Shared: 15, Cost: 50, SharedCost: 8, Size: 100, Carried: 64}, shares(1)
	rereads.Rereads = true
	for name, c := range map[string]struct {
		extent Point
		reuse  [launch.MaxRank]analysis.Reuse
		want   Point
	}{
		"a matrix product":     {Point{2000, 2000, 1}, [...]analysis.Reuse{shares(1), shares(2), 5: {}}, Point{4, 4, 1}},
		"a small one":          {Point{100, 100, 1}, [...]analysis.Reuse{shares(1), shares(2), 5: {}}, Point{}},
		"a short dimension":    {Point{9999, 25, 1}, [...]analysis.Reuse{shares(1), shares(2), 5: {}}, Point{4, 5, 1}},
		"a sum over all pairs": {Point{1 << 20, 1, 1}, [...]analysis.Reuse{heavy, 5: {}}, Point{2, 1, 1}},
		"too few of those":     {Point{40000, 1, 1}, [...]analysis.Reuse{heavy, 5: {}}, Point{}},
		"nothing shared":       {Point{2000, 2000, 1}, [launch.MaxRank]analysis.Reuse{}, Point{}},
		"a row that is reread": {Point{1 << 20, 1, 1}, [...]analysis.Reuse{rereads, 5: {}}, Point{}},
	} {
		n := nest{depth: 3, dim: Point{0, 1, 2}, extent: c.extent}
		p := launch.Profile{Loops: true, Repeatable: true, Reuse: c.reuse}
		if got := n.chooseBlock(&backend.Info{Units: 132}, &p, c.extent[0]*c.extent[1]); got != c.want {
			t.Errorf("%s: the block is %v, want %v", name, got, c.want)
		}
	}
}

func TestReductionsAreCutAlikeForAnyWorkers(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 500 {
		c := newTrial(r)
		var one, many nest
		for n, info := range map[*nest]*backend.Info{&one: hostInfo(1), &many: hostInfo(2 + r.IntN(200))} {
			n.cutFixed(info, &c.loop, &c.profile, c.points, fixedShares(info, c.points, &c.profile))
		}
		if one != many {
			t.Fatalf("one worker has %+v, and many have %+v", one, many)
		}
	}
}

func TestVectorsOfALongRowAreAligned(t *testing.T) {
	const lanes = 8
	l, p := Loop{Rank: 1, Lo: Point{-1003}, Hi: Point{100000}}, launch.Profile{Cost: 8}
	var w sweep
	w.cutForHost(hostInfo(3), &l, &p, 101003)
	for share := range w.nest.shares {
		w.nest.visitShare(machine.Thread{}, share, 5, lanes, func(p Point) {
			if p[0]&(lanes-1) != 5 {
				t.Fatalf("lane 5 has index %d", p[0])
			}
		})
	}
}

func TestVectorsAreAlignedWithTheOutput(t *testing.T) {
	const lanes, start, pitch = 8, 3 * 4, 1131 * 4 // of float32
	l := Loop{Rank: 2, Lo: Point{1, 1}, Hi: Point{20, 1130}}
	p := launch.Profile{Cost: 8, Order: Point{1, 0}, Output: analysis.Output{Size: 4, Start: start, Slope: Point{pitch, 4}}}
	var w sweep
	w.cutForHost(hostInfo(1), &l, &p, 19*1129)
	visits := 0
	w.nest.visitShare(machine.Thread{}, 0, 0, lanes, func(p Point) {
		if visits++; (start+pitch*p[0]+4*p[1])%(4*lanes) != 0 {
			t.Fatalf("lane 0 has %v", p[:2])
		}
	})
	if visits < 19*141 {
		t.Errorf("lane 0 has %d points", visits)
	}
}

func TestSizesGiveTwoVariantsOnADevice(t *testing.T) {
	info := &backend.Info{Units: 132, MaxGroups: math.MaxInt32, MaxThreads: 1024, MaxShared: 227 << 10, Target: target.Target{Language: target.PTX, Grouping: target.Threads, WarpSize: warpSize}}
	p := launch.Profile{Cost: 10, Bytes: 16}
	constants := func(n *nest) [2]int {
		if n.steps == 1 {
			return [2]int{1}
		}
		return [2]int{n.steps, n.threads[0].by}
	}
	variants := map[string]map[[2]int]bool{"For": {}, "Reduce": {}, "Scan": {}}
	for points := 1; points <= 1e8; points += points/8 + 1 {
		l := Loop{Rank: 1, Hi: Point{points}}
		var w sweep
		w.cutForDevice(info, &l, &p, points, 0)
		variants["For"][constants(&w.nest)] = true
		var n nest
		n.cutResident(info, &l, &p, points, groupThreads, stepsFor(&p, reduceSteps))
		variants["Reduce"][constants(&n)] = true
		k := deviceScan[int]{scan: scan[int]{hi: points}}
		k.cut(info, &p)
		variants["Scan"][[2]int{k.items, k.threads}] = true
	}
	for pattern, seen := range variants {
		if len(seen) > 2 {
			t.Errorf("%s has the variants %v", pattern, seen)
		}
	}
}

func TestOriginsPast32Bits(t *testing.T) {
	l := Loop{Rank: 3, Hi: Point{1 << 20, 3, 1<<33 + 1}, Tile: Point{1, 1, 1}, Order: LastFastest}
	var n nest
	n.arrange(&l, &launch.Profile{})
	n.cutForHost(&l, &launch.Profile{}, 1, 1)
	if got, want := n.origin(n.tiles-1), (Point{1 << 33, 2, 1<<20 - 1}); got != want {
		t.Errorf("the last tile is at %v, want %v", got, want)
	}
}

func TestDivisor(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for range 100000 {
		by := clamp([]int{1<<r.IntN(32) + r.IntN(3) - 1, r.IntN(2 << r.IntN(31))}[r.IntN(2)], 1, maxDividend)
		last := maxDividend / by * by
		for _, n := range []int{0, by - 1, last - 1, min(last, maxDividend-1), maxDividend - 1, r.IntN(maxDividend)} {
			if q, rest := newDivisor(by).split(n); q != n/by || rest != n%by {
				t.Fatalf("%d / %d gives %d and %d", n, by, q, rest)
			}
		}
	}
}
