package teams

import (
	"slices"
	"testing"

	"github.com/grainhpc/grain"
)

// spans are the bounds of a range for each team: empty, backwards, negative, and on both sides of a warp and of a team.
var spans = [...][2]int{{0, 0}, {5, 2}, {0, 1}, {-9, -2}, {0, 31}, {-1, 31}, {0, 33}, {3, 68}, {-9, 1091}}

const lowest, longest = -9, 1100

func inSpan(team, j int) bool { return spans[team][0] <= j && j < spans[team][1] }

func TestTeamNestedRangesVisitEachPointOnce(t *testing.T) {
	eachShape(t, slices.Concat(some, []shape{{256, 1}, {32, 8}}), func(t *testing.T, s *grain.Space, sh shape) {
		hits := try(grain.NewView2[[3]int32](s, "hits", len(spans), longest)).must(t)
		must(t, grain.For(s, sh.league(len(spans)), func(m grain.Team) {
			team := m.LeagueRank()
			lo, hi := spans[team][0], spans[team][1]
			for j := range m.ThreadRange(lo, hi).All() {
				hits.Ptr(team, j-lowest)[0]++
			}
			for j := range m.VectorRange(lo, hi).All() {
				grain.AtomicFetchAdd(&hits.Ptr(team, j-lowest)[1], 1)
			}
			for j := range m.TeamVectorRange(lo, hi).All() {
				if j%5 == 0 {
					continue
				}
				hits.Ptr(team, j-lowest)[2]++
			}
		}))
		equalAll(t, "hits", download(t, hits), tabulate(len(spans)*longest, func(i int) (h [3]int32) {
			if j := i%longest + lowest; inSpan(i/longest, j) {
				h = [3]int32{1, int32(sh.size), int32(min(j*j%5, 1))}
			}
			return h
		}))
	})
}

func TestTeamNestedReduce(t *testing.T) {
	eachShape(t, slices.Concat(some, []shape{{1024, 1}, {5, 16}, {3, 2}}), func(t *testing.T, s *grain.Space, sh shape) {
		sum, least := grain.Sum[int]().Finally(func(x int) int { return x + 1 }), grain.Min[int]()
		got := perThread(t, s, sh, len(spans), func(m grain.Team) [3]int {
			team, rank := m.LeagueRank(), m.Rank()
			lo, hi := spans[team][0], spans[team][1]
			return [3]int{
				grain.NestedReduce(m.ThreadRange(lo, hi), sum, func(j int) int { return noise(team, j) }),
				grain.NestedReduce(m.VectorRange(lo, hi-rank), sum, func(j int) int { return noise(rank, j) }),
				grain.NestedReduce(m.TeamVectorRange(lo, hi), least, func(j int) int { return noise(team, j) + 1 }),
			}
		})
		equalAll(t, "results", got, expected(sh, len(spans), func(team, rank int) [3]int {
			lo, hi := spans[team][0], spans[team][1]
			return [3]int{
				sumOf(lo, hi, func(j int) int { return noise(team, j) }) + 1,
				sumOf(lo, hi-rank, func(j int) int { return noise(rank, j) }) + 1,
				fold(1<<63-1, func(a, b int) int { return min(a, b) }, lo, hi, func(j int) int { return noise(team, j) + 1 }),
			}
		}))
	})
}

func TestTeamNestedScan(t *testing.T) {
	eachShape(t, slices.Concat(some, []shape{{256, 1}, {32, 8}}), func(t *testing.T, s *grain.Space, sh shape) {
		// Each scan is in place. The team's last thread alone stores that over its lanes.
		data := try(grain.NewView3[affine](s, "data", 3, len(spans), longest)).must(t)
		at := func(i int) (team, j int) { return i / longest % len(spans), i%longest + lowest }
		must(t, grain.Copy(s, data, grain.Wrap3(tabulate(data.Len(), func(i int) affine { return newAffine(at(i)) }), 3, len(spans), longest)))
		got := perThread(t, s, sh, len(spans), func(m grain.Team) (totals [3]affine) {
			team := m.LeagueRank()
			lo, hi := spans[team][0], spans[team][1]
			scan := func(k int, n grain.Nested[int]) affine {
				return grain.NestedScan(n, compose,
					func(j int) affine { return data.At(k, team, j-lowest) },
					func(j int, before, v affine) { data.Set(k, team, j-lowest, affine{before.A + v.B, before.B}) })
			}
			totals[0] = scan(0, m.ThreadRange(lo, hi))
			totals[1] = scan(1, m.TeamVectorRange(lo, hi))
			if m.Rank() == m.Size()-1 {
				totals[2] = scan(2, m.VectorRange(lo, hi))
			}
			return totals
		})
		upTo := func(team, hi int) affine {
			return fold(unchanged, then, spans[team][0], hi, func(j int) affine { return newAffine(team, j) })
		}
		equalAll(t, "totals", got, expected(sh, len(spans), func(team, rank int) [3]affine {
			total := upTo(team, spans[team][1])
			if rank == sh.size-1 {
				return [3]affine{total, total, total}
			}
			return [3]affine{total, total}
		}))
		equalAll(t, "data", download(t, data), slices.Repeat(tabulate(len(spans)*longest, func(i int) affine {
			team, j := at(i)
			if !inSpan(team, j) {
				return newAffine(team, j)
			}
			before := upTo(team, j)
			return affine{before.A + newAffine(team, j).B, before.B}
		}), 3))
	})
}

func TestTeamProductScan(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		before := zeros[int](t, s, "before", 5)
		totals := perThread(t, s, shape{3, 1}, 1, func(m grain.Team) int {
			return grain.NestedScan(m.ThreadRange(0, 5), grain.Prod[int](), func(j int) int { return j + 1 }, func(j, b, _ int) { before.Set(j, b) })
		})
		equalAll(t, "before", download(t, before), []int{1, 1, 2, 6, 24})
		equalAll(t, "totals", totals, []int{120, 120, 120})
	})
}

// This is the shape of a sparse product: the lanes of one thread reduce a row, while the next thread has a longer one.
func TestTeamVectorRangeInsideThreadRange(t *testing.T) {
	eachShape(t, slices.Concat(some, []shape{{32, 8}}), func(t *testing.T, s *grain.Space, sh shape) {
		const league, rows, width = 3, 70, 50
		length := func(row int) int { return noise(row, 0) % (width + 1) }
		cells, sums := try(grain.NewView2[int](s, "cells", league*rows, width)).must(t), zeros[int](t, s, "sums", league*rows)
		got := perThread(t, s, sh, league, func(m grain.Team) int {
			first := m.LeagueRank() * rows
			return grain.NestedReduce(m.ThreadRange(first, first+rows), grain.Sum[int](), func(row int) int {
				n := length(row)
				for k := range m.VectorRange(0, n).All() {
					cells.Set(row, k, noise(row, k))
				}
				// To the user the lanes are one thread again, which reads what it wrote.
				sum := grain.NestedReduce(m.VectorRange(0, n), grain.Sum[int](), func(k int) int { return k * cells.At(row, n-1-k) })
				*sums.Ptr(row) += sum
				return sum
			})
		})
		rowSum := func(row int) int {
			return sumOf(0, length(row), func(k int) int { return k * noise(row, length(row)-1-k) })
		}
		equalAll(t, "sums", download(t, sums), tabulate(league*rows, rowSum))
		equalAll(t, "totals", got, expected(sh, league, func(team, _ int) int { return sumOf(team*rows, (team+1)*rows, rowSum) }))
	})
}

// A thread runs its share of a range over threads in order, so it may carry a variable from point to point.
func TestTeamThreadRangeCarriesLocals(t *testing.T) {
	eachShape(t, []shape{{1, 1}, {3, 2}}, func(t *testing.T, s *grain.Space, sh shape) {
		own := grain.ThreadScratch[int](0, 1)
		got := try(grain.Reduce(s, sh.league(4), grain.Sum[int](), func(m grain.Team) int {
			local, kept := 0, own.Slice(m)
			kept[0] = 0
			for j := range m.ThreadRange(0, 100).All() {
				local += j
			}
			grain.NestedReduce(m.ThreadRange(0, 100), grain.Max[int](), func(j int) int { kept[0] += 2 * j; return j })
			return local + kept[0]
		})).must(t)
		equal(t, "the sum", got, 4*3*4950)
	})
}

// boxes checks the three multidimensional ranges over a box, which one team empties and another turns backwards.
func boxes[I grain.Index](lo, hi I, shapes ...shape) func(*testing.T) {
	number := func(p I) (n int) {
		for d := 0; d < len(p); d++ {
			n = n*(hi[d]-lo[d]) + p[d] - lo[d]
		}
		return n
	}
	points := 1
	for d := 0; d < len(lo); d++ {
		points *= hi[d] - lo[d]
	}
	return func(t *testing.T) {
		eachShape(t, shapes, func(t *testing.T, s *grain.Space, sh shape) {
			hits := zeros[[3]int32](t, s, "hits", points)
			got := perThread(t, s, sh, 3, func(m grain.Team) [3]int {
				end := hi
				switch m.LeagueRank() {
				case 1:
					end[1] = lo[1]
				case 2: // two negative extents must not multiply to a positive count
					end[0], end[1] = lo[0]-2, lo[1]-3
				}
				var sums [3]int
				share := func(k int, n grain.Nested[I]) {
					for p := range n.All() {
						grain.AtomicFetchAdd(&hits.Ptr(number(p))[k], 1)
					}
					sums[k] = grain.NestedReduce(n, grain.Sum[int](), func(p I) int { return noise(number(p), 0) })
				}
				share(0, grain.ThreadMDRange(m, lo, end))
				share(1, grain.VectorMDRange(m, lo, end))
				share(2, grain.TeamVectorMDRange(m, lo, end))
				return sums
			})
			equalAll(t, "hits", download(t, hits), slices.Repeat([][3]int32{{1, int32(sh.size), 1}}, points))
			sum := sumOf(0, points, func(n int) int { return noise(n, 0) })
			equalAll(t, "sums", got, append(slices.Repeat([][3]int{{sum, sum, sum}}, sh.size), make([][3]int, 2*sh.size)...))
		})
	}
}

func TestTeamMDRanges(t *testing.T) {
	t.Parallel()
	t.Run("rank2", boxes([2]int{-3, 2}, [2]int{4, 39}, shape{1, 1}, shape{33, 4}))
	t.Run("rank3", boxes([3]int{0, -1, 5}, [3]int{3, 4, 12}, shape{3, 32}))
	t.Run("rank4", boxes([4]int{0, 0, 1, 3}, [4]int{2, 2, 4, 5}, shape{32, 1}))
	t.Run("rank6", boxes([6]int{1, 0, -1, 0, 2, 0}, [6]int{3, 3, 1, 1, 5, 4}, shape{3, 2}))
}

func TestTeamBarrierInVectorRangeIsRefused(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		needCompiled(t, s)
		refused(t, s, grain.For(s, grain.Teams(1, 2).Lanes(4), func(m grain.Team) {
			for range m.VectorRange(0, 5).All() {
				m.Barrier()
			}
		}), "barrier inside a vector range", "83_nested_test.go")
	})
}
