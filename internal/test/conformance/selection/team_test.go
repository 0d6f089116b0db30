//go:build long

package selection

import (
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
	"github.com/grainhpc/grain/hier"
)

// id numbers the threads of a league.
func id(m grain.Team) int { return m.LeagueRank()*m.Size() + m.Rank() }

// Teams of 3 have real threads even on a device that is a CPU, and those of 33 end in part of a warp.
func TestCollectives(t *testing.T) {
	type results struct {
		Single, Broadcast, Least, Claimed int
		Before, Total                     affine
	}
	const league = 301
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		for _, size := range []int{3, 33} {
			out, counters := zeros[results](t, s, "out", league*size), zeros[int](t, s, "counters", league)
			must(t, grain.For(s, grain.Teams(league, size), func(m grain.Team) {
				r := results{
					Single:    grain.Single(m, func() int { return id(m) }),
					Broadcast: grain.Broadcast(m, noise(id(m)), m.Size()-1),
					Least:     grain.TeamReduce(m, grain.Min[int](), 1+noise(id(m))),
					Claimed:   grain.TeamScanAdd(m, 2, counters.Ptr(m.LeagueRank())),
				}
				r.Before, r.Total = grain.TeamScan(m, compose, newAffine(id(m)))
				out.Set(id(m), r)
			}))
			holds(t, counters, func(int) int { return 2 * size })
			holds(t, out, func(me int) results {
				first := me - me%size
				r := results{Single: first, Broadcast: noise(first + size - 1), Least: 1 + noise(me), Claimed: 2 * (me - first), Total: unchanged}
				for other := first; other < first+size; other++ {
					if other == me {
						r.Before = r.Total
					}
					r.Least, r.Total = min(r.Least, 1+noise(other)), then(r.Total, newAffine(other))
				}
				return r
			})
		}
	})
}

// The largest team passes values through 40 KiB on chip, and through the device's memory.
func TestScratchAndBarrier(t *testing.T) {
	const league, size, each = 19, 1024, 5
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		near, far, own := grain.TeamScratch[int](0, size*each), grain.TeamScratch[int](1, size), grain.ThreadScratch[int](1, 2)
		out := zeros[int](t, s, "out", league*size)
		must(t, grain.For(s, grain.Teams(league, size), func(m grain.Team) {
			a, b, rank := near.Slice(m), far.Slice(m), m.Rank()
			own.Slice(m)[1] = 1000 * id(m)
			for j := range each {
				a[j*size+rank] = noise(id(m) + j)
			}
			m.Barrier()
			b[rank] = a[rank%each*size+size-1-rank]
			m.Barrier()
			out.Set(id(m), b[(rank+33)%size]+own.Slice(m)[1])
		}))
		holds(t, out, func(me int) int {
			other := (me + 33) % size
			return noise(me-me%size+size-1-other+other%each) + 1000*me
		})
	})
}

func TestNestedRanges(t *testing.T) {
	const league, size, rows, columns = 41, 12, 29, 70
	cell := func(team, i, j int) int { return noise((team*rows+i)*columns + j) }
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		sums, starts := zeros[int](t, s, "sums", league*rows), zeros[int](t, s, "starts", league*rows)
		cells := zeros[int](t, s, "cells", league*rows*columns)
		total, err := grain.Reduce(s, grain.Teams(league, size).Lanes(8), grain.Sum[int](), func(m grain.Team) int {
			team, sum := m.LeagueRank(), grain.Sum[int]()
			for p := range grain.TeamVectorMDRange(m, [2]int{}, [2]int{rows, columns}).All() {
				cells.Set((team*rows+p[0])*columns+p[1], cell(team, p[0], p[1]))
			}
			m.Barrier()
			for i := range m.ThreadRange(team*rows, (team+1)*rows).All() {
				sums.Set(i, grain.NestedReduce(m.VectorRange(0, columns), sum, func(j int) int { return cells.At(i*columns + j) }))
			}
			m.Barrier()
			return grain.NestedScan(m.ThreadRange(team*rows, (team+1)*rows), sum, sums.At, func(i, before, _ int) { starts.Set(i, before) })
		})
		must(t, err)
		equal(t, "the total", total, size*sumOf(0, league*rows*columns, noise))
		holds(t, starts, func(i int) int { return sumOf((i-i%rows)*columns, i*columns, noise) })
	})
}

func TestReduceArrayOverTeams(t *testing.T) {
	const league, bins = 500, 7
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		counts := zeros[int](t, s, "counts", bins)
		must(t, grain.ReduceArray(s, grain.Teams(league, 48), grain.Sum[int](), counts, func(m grain.Team, acc []int) { acc[m.LeagueRank()%bins] += m.Rank() }))
		holds(t, counts, func(bin int) int { return (league + bins - 1 - bin) / bins * 48 * 47 / 2 })
	})
}

func TestThreads(t *testing.T) {
	h, err := hier.New(hier.Grid.Dims(5, 3), hier.Block.Static(11, 6))
	must(t, err)
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		tile, out := grain.TeamScratch[hier.Dim3](0, 66), zeros[hier.Dim3](t, s, "out", 15*66)
		must(t, grain.For(s, grain.Threads(h), func(th grain.Thread) {
			places, rank := tile.Slice(th.Team()), th.Rank(hier.Thread, hier.Block)
			places[rank] = th.Index(hier.Thread, hier.Grid)
			th.Sync(hier.Block)
			out.Set(th.Rank(hier.Thread, hier.Grid), places[65-rank])
		}))
		holds(t, out, func(me int) hier.Dim3 {
			block, other := me/66, 65-me%66
			return hier.Dim3{X: block%5*11 + other%11, Y: block/5*6 + other/11}
		})
	})
}

// The thread that fails would have ended the loop, and the rest of its warp goes on to a barrier.
func TestFailureInTeam(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		x, left := zeros[int](t, s, "x", 2), grain.TeamScratch[int](0, 1)
		for _, size := range []int{3, 70} {
			run := func(index int) error {
				rounds, err := grain.Reduce(s, grain.Teams(50, size), grain.Sum[int](), func(m grain.Team) (rounds int) {
					count := left.Slice(m)
					m.Single(func() { count[0] = 5 })
					for m.Barrier(); count[0] > 0; m.Barrier() {
						m.Barrier()
						if rounds++; m.Rank() == 1 {
							count[0] -= 1 + x.At(m.LeagueRank()%2*index)
						}
					}
					return rounds
				})
				if err == nil {
					equal(t, "the rounds", rounds, 50*size*5)
				}
				return err
			}
			outOfRange(t, run(10))
			must(t, run(1))
		}
	})
}
