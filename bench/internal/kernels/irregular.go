package kernels

import (
	"slices"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

// In these the data decide which memory a point touches, and how much.

func init() {
	register("spmv_uneven", spmvUneven)
	register("bfs", bfs)
	register("compact", compact)
	register("xsbench", xsbench)
}

// A graph is a random pattern of n rows and columns, in compressed sparse row form.
type graph struct {
	n, reach      int // a row's columns are up to reach past it, cyclically
	start0        []int32
	start, column grain.View1[int32]
}

// newGraph takes the length of a row as a function of random bits.
func newGraph(b *harness.Bench, n, reach int, length func(bits uint64) uint64) graph {
	g := graph{n: n, reach: reach, start0: make([]int32, n+1)}
	for row := range n {
		g.start0[row+1] = g.start0[row] + int32(length(harness.Bits(1, row)))
	}
	g.start, g.column = harness.Must(grain.Upload(b.Space, "start", g.start0)), zeros1[int32](b, "column", int(g.start0[n]))
	harness.Check(grain.For(b.Space, grain.Range(0, n), func(row int) {
		for e := int(g.start.At(row)); e < int(g.start.At(row+1)); e++ {
			g.column.Set(e, int32(g.column0(row, e)))
		}
	}))
	return g
}

func (g graph) column0(row, e int) int { return (row + int(harness.Bits(2, e)%uint64(g.reach))) % g.n }

// spmvUneven multiplies by a matrix whose rows have from 5 to 4097 entries: a row to a thread, its entries to the lanes.
func spmvUneven(b *harness.Bench) result {
	const rowsPerTeam, lanes = 64, 8
	n := harness.Size(b, 1<<18, 1<<21, 301)
	g := newGraph(b, n, 4096, func(bits uint64) uint64 { return 1 + 4096/(1+bits%1024) })
	start, column := g.start, g.column
	value, value0 := random1[float64](b, "value", column.Len(), -1, 1)
	x, x0 := random1[float64](b, "x", n, -1, 1)
	y := zeros1[float64](b, "y", n)

	t := b.Time(func() error {
		return grain.For(b.Space, grain.Teams((n+rowsPerTeam-1)/rowsPerTeam, grain.Auto).Lanes(lanes), func(team grain.Team) {
			first := team.LeagueRank() * rowsPerTeam
			for row := range team.ThreadRange(first, min(first+rowsPerTeam, n)).All() {
				entries := team.VectorRange(int(start.At(row)), int(start.At(row+1)))
				y.Set(row, grain.NestedReduce(entries, grain.Sum[float64](), func(e int) float64 { return value.At(e) * x.At(int(column.At(e))) }))
			}
		})
	})

	out := harness.Must(y.Mirror())
	return result{t, 12*column.Len() + 20*n, "GB/s", verify(n, func(row int) (got, want float64) {
		for e := int(g.start0[row]); e < int(g.start0[row+1]); e++ {
			want += value0(e) * x0(g.column0(row, e))
		}
		return out.At(row), want
	})}
}

// bfs finds each vertex's distance from vertex 0, with a launch for each distance that counts the vertices it reaches.
func bfs(b *harness.Bench) result {
	const unseen = -1
	n := harness.Size(b, 1<<19, 1<<22, 301)
	g := newGraph(b, n, n, func(bits uint64) uint64 { return 2 + bits%9 })
	start, column := g.start, g.column
	levels := slices.Repeat([]int32{unseen}, n)
	levels[0] = 0
	first, level := harness.Must(grain.Upload(b.Space, "first", levels)), zeros1[int32](b, "level", n)

	t := b.TimePrepared(b.Reps(), func() error { return grain.Copy(b.Space, level, first) }, func() error {
		for depth, reached := int32(0), 1; reached > 0; depth++ {
			reached = harness.Must(grain.Reduce(b.Space, level.Range(), grain.Sum[int](), func(v int) (count int) {
				if grain.AtomicLoad(level.Ptr(v)) != depth {
					return 0
				}
				for e := int(start.At(v)); e < int(start.At(v+1)); e++ {
					other := level.Ptr(int(column.At(e)))
					if grain.AtomicLoad(other) == unseen && grain.AtomicCompareAndSwap(other, unseen, depth+1) {
						count++
					}
				}
				return count
			}))
		}
		return nil
	})

	for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		for e := int(g.start0[v]); e < int(g.start0[v+1]); e++ {
			if other := g.column0(v, e); levels[other] == unseen {
				levels[other], queue = levels[v]+1, append(queue, other)
			}
		}
	}
	out := harness.Must(level.Mirror())
	return result{t, column.Len(), "Gitem/s", verify(n, func(v int) (got, want int32) { return out.At(v), levels[v] })}
}

// compact lists the places of the elements above a threshold, by a scan.
func compact(b *harness.Bench) result {
	n, threshold := harness.Size(b, 1<<22, 1<<26, 3001), float32(0.75)
	x, x0 := random1[float32](b, "x", n, 0, 1)
	kept := zeros1[int32](b, "kept", n)

	var count int32
	t := b.Time(func() (err error) {
		count, err = grain.Scan(b.Space, x.Range(), grain.Sum[int32](), func(i int) int32 {
			if x.At(i) > threshold {
				return 1
			}
			return 0
		}, func(i int, before, keep int32) {
			if keep == 1 {
				kept.Set(int(before), int32(i))
			}
		})
		return err
	})

	var places []int32
	for i := range n {
		if x0(i) > threshold {
			places = append(places, int32(i))
		}
	}
	out := harness.Must(kept.Mirror())
	v := verify(len(places), func(p int) (got, want int32) { return out.At(p), places[p] })
	v.ok = v.ok && int(count) == len(places)
	return result{t, n, "Gitem/s", v}
}

// xsbench looks up a material's cross sections at a neutron's energy, by a binary search for each of its nuclides.
func xsbench(b *harness.Bench) result {
	const reactions, materials, most = 5, 12, 34
	lookups, nuclides, points := harness.Size(b, 1<<14, 1<<21, 101), 68, harness.Size(b, 11303, 11303, 37)
	grid0 := func(nuclide, k int) float64 {
		return (float64(k) + source{1, 0, 1}.noise(nuclide, k, 0)) / float64(points)
	}
	grid := tabulate2(b, "grid", nuclides, points, grid0, grain.LayoutRight)
	micro, micro0 := random3[float64](b, "micro", nuclides, points, reactions, 0, 1, grain.LayoutRight)
	count, count0 := random1[int32](b, "count", materials, 4, most+1)
	member, member0 := random2[int32](b, "member", materials, most, 0, float64(nuclides))
	share, share0 := random2[float64](b, "share", materials, most, 0, 1)
	energy, energy0 := random1[float64](b, "energy", lookups, 0.1, 0.9)
	material, material0 := random1[int32](b, "material", lookups, 0, materials)
	macro := zeros2[float64](b, "macro", lookups, reactions)

	t := b.Time(func() error {
		return grain.For(b.Space, energy.Range(), func(i int) {
			e, m := energy.At(i), int(material.At(i))
			var sum [reactions]float64
			for j := range int(count.At(m)) {
				nuclide, lo, hi := int(member.At(m, j)), 0, points-1
				for hi-lo > 1 {
					if mid := (lo + hi) / 2; grid.At(nuclide, mid) > e {
						hi = mid
					} else {
						lo = mid
					}
				}
				f := (e - grid.At(nuclide, lo)) / (grid.At(nuclide, hi) - grid.At(nuclide, lo))
				for r := range sum {
					sum[r] += share.At(m, j) * ((1-f)*micro.At(nuclide, lo, r) + f*micro.At(nuclide, hi, r))
				}
			}
			for r, s := range sum {
				macro.Set(i, r, s)
			}
		})
	})

	out := harness.Must(macro.Mirror())
	return result{t, lookups, "Gitem/s", verify(lookups*reactions, func(p int) (got, want float64) {
		i, r := p/reactions, p%reactions
		e, m := energy0(i), int(material0(i))
		for j := range int(count0(m)) {
			nuclide, k := int(member0(m, j)), int(e*float64(points))
			if grid0(nuclide, k) > e {
				k--
			}
			slope := (micro0(nuclide, k+1, r) - micro0(nuclide, k, r)) / (grid0(nuclide, k+1) - grid0(nuclide, k))
			want += share0(m, j) * (micro0(nuclide, k, r) + slope*(e-grid0(nuclide, k)))
		}
		return out.At(i, r), want
	})}
}
