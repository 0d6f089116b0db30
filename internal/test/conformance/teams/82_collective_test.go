package teams

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
)

func TestTeamCollectives(t *testing.T) {
	type results struct {
		Single, Broadcast, Sum int
		Least                  grain.Loc[int]
		Before, Total          affine
	}
	swap := func(f affine) affine { return affine{f.B, f.A} }
	negated, swapped := grain.Sum[int]().Finally(func(x int) int { return -x }), compose.Finally(swap)
	eachShape(t, all, func(t *testing.T, s *grain.Space, sh shape) {
		const league = 3
		calls := zeros[int](t, s, "calls", league)
		got := perThread(t, s, sh, league, func(m grain.Team) (r results) {
			team, rank := m.LeagueRank(), m.Rank()
			v := noise(team, rank)
			r.Single = grain.Single(m, func() int { *calls.Ptr(team) += 1; return v })
			r.Broadcast = grain.Broadcast(m, v, team*(m.Size()-1)/2)
			r.Sum = grain.TeamReduce(m, negated, v)
			r.Least = grain.TeamReduce(m, grain.MinLoc[int](), grain.Loc[int]{Value: v%7 + 1, Index: rank})
			r.Before, r.Total = grain.TeamScan(m, swapped, newAffine(team, rank))
			return r
		})
		equalAll(t, "calls of Single", download(t, calls), []int{1, 1, 1})
		var want []results
		for team := range league {
			v, f := func(rank int) int { return noise(team, rank) }, func(rank int) affine { return newAffine(team, rank) }
			keys := tabulate(sh.size, func(rank int) int { return v(rank)%7 + 1 })
			r := results{
				Single: v(0), Broadcast: v(team * (sh.size - 1) / 2), Sum: -sumOf(0, sh.size, v),
				Least:  grain.Loc[int]{Value: slices.Min(keys), Index: slices.Index(keys, slices.Min(keys))},
				Before: unchanged, Total: swap(fold(unchanged, then, 0, sh.size, f)),
			}
			for rank := range sh.size {
				want = append(want, r)
				r.Before = then(r.Before, f(rank))
			}
		}
		equalAll(t, "results", got, want)
	})
}

type word interface{ uint8 | uint32 | uint64 }

// valuesOf checks collectives on arrays of words. Their identity is all sevens, so that starting from zero shows.
func valuesOf[E word, A [1]E | [3]E | [5]E | [128]E](shapes ...shape) func(*testing.T) {
	value := func(team, i int) (a A) {
		for k := 0; k < len(a); k++ {
			a[k] = E(noise(team+k, i))
		}
		return a
	}
	join := func(a, b A) A {
		for k := 0; k < len(a); k++ {
			a[k] += b[k] - 7
		}
		return a
	}
	var sevens A
	for k := 0; k < len(sevens); k++ {
		sevens[k] = 7
	}
	r := grain.NewReducer(sevens, join)
	return func(t *testing.T) {
		eachShape(t, shapes, func(t *testing.T, s *grain.Space, sh shape) {
			const league, n = 2, 37
			out := try(grain.NewView2[A](s, "out", league*sh.size, 6)).must(t)
			sum := try(grain.Reduce(s, sh.league(league), r, func(m grain.Team) A {
				own, team := out.Index(0, id(m)), m.LeagueRank()
				v := value(team, m.Rank())
				own.Set(0, grain.Broadcast(m, v, m.Size()-1))
				own.Set(1, grain.TeamReduce(m, r, v))
				before, total := grain.TeamScan(m, r, v)
				own.Set(2, before)
				own.Set(3, total)
				own.Set(4, grain.NestedReduce(m.TeamVectorRange(0, n), r, func(j int) A { return value(team, j) }))
				own.Set(5, grain.NestedScan(m.VectorRange(0, n), r, func(j int) A { return value(team, j) }, func(int, A, A) {}))
				return v
			})).must(t)

			var want []A
			wantSum := sevens
			for team := range league {
				v := func(i int) A { return value(team, i) }
				before, total, nested := sevens, fold(sevens, join, 0, sh.size, v), fold(sevens, join, 0, n, v)
				for rank := range sh.size {
					want = append(want, v(sh.size-1), total, before, total, nested, nested)
					before = join(before, v(rank))
				}
				wantSum = join(wantSum, total)
			}
			equalAll(t, "out", download(t, out), want)
			equal(t, "the league's sum", sum, wantSum)
		})
	}
}

func TestTeamValuesOfAnySize(t *testing.T) {
	t.Parallel()
	t.Run("1B", valuesOf[uint8, [1]uint8](shape{33, 1}, shape{5, 16}))
	t.Run("3B", valuesOf[uint8, [3]uint8](shape{256, 1}, shape{3, 2}))
	t.Run("20B", valuesOf[uint32, [5]uint32](shape{1024, 1}, shape{33, 4}))
	t.Run("1KiB", valuesOf[uint64, [128]uint64](shape{3, 1}, shape{1024, 1}, shape{33, 4}))
}

// One collective's storage is the next one's, with no barrier of the user's between them.
func TestTeamCollectivesInALoop(t *testing.T) {
	eachShape(t, []shape{{256, 1}, {33, 4}}, func(t *testing.T, s *grain.Space, sh shape) {
		const league = 12
		got := perThread(t, s, sh, league, func(m grain.Team) int {
			v := m.Rank()
			for round := range m.LeagueRank() {
				v = noise(v, grain.TeamReduce(m, grain.Sum[int](), v))
				v += int(grain.Broadcast(m, uint8(v), round))
			}
			return v
		})
		var want []int
		vs := tabulate(sh.size, func(rank int) int { return rank })
		for round := range league {
			want = append(want, vs...)
			sum := sumOf(0, sh.size, func(rank int) int { return vs[rank] })
			vs = tabulate(sh.size, func(rank int) int { return noise(vs[rank], sum) + noise(vs[round], sum)%256 })
		}
		equalAll(t, "values", got, want)
	})
}

func TestTeamFloatsAreTheSameOnEveryThread(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		needThreads(t, s, 200)
		got := perThread(t, s, shape{100, 2}, 1, func(m grain.Team) float64 {
			sum := grain.TeamReduce(m, grain.Sum[float64](), 1/float64(m.Rank()+1))
			return sum + grain.NestedReduce(m.TeamVectorRange(0, 100), grain.Sum[float64](), func(j int) float64 { return 1 / float64(j+1) })
		})
		if want := 2 * 5.187377517639621; math.Abs(got[0]-want) > 1e-13 {
			t.Errorf("twice the 100th harmonic number is %v, want %v", got[0], want)
		}
		equalAll(t, "sums", got, slices.Repeat(got[:1], 100))
	})
}

func TestTeamScanAdd(t *testing.T) {
	eachShape(t, []shape{{1, 1}, {256, 1}, {33, 4}}, func(t *testing.T, s *grain.Space, sh shape) {
		const league, start = 50, 11
		counter := try(grain.Upload(s, "counter", []int32{start})).must(t)
		claim := func(team, rank int) int32 { return int32(noise(team, rank)%4 + 1) }
		got := perThread(t, s, sh, league, func(m grain.Team) int32 {
			return grain.TeamScanAdd(m, claim(m.LeagueRank(), m.Rank()), counter.Ptr(0))
		})
		order := tabulate(league, func(team int) int { return team })
		slices.SortFunc(order, func(a, b int) int { return cmp.Compare(got[a*sh.size], got[b*sh.size]) })
		next := int32(start)
		for _, team := range order {
			for rank := range sh.size {
				equal(t, "a thread's first place", got[team*sh.size+rank], next)
				next += claim(team, rank)
			}
		}
		equal(t, "the counter", download(t, counter)[0], next)
	})
}

func TestTeamWarps(t *testing.T) {
	type results struct {
		Width         int
		Ballot, Match uint64
		Byte          uint8
		Wide          [5]int
		ThroughMemory int
	}
	eachShape(t, []shape{{1, 1}, {3, 1}, {33, 1}, {256, 1}}, func(t *testing.T, s *grain.Space, sh shape) {
		const league = 3
		key := func(team, rank int) uint64 { return uint64(noise(team, rank)%2)<<40 | uint64(noise(rank, team)%3) }
		board := grain.TeamScratch[int](0, sh.size)
		got := perThread(t, s, sh, league, func(m grain.Team) results {
			team, rank, width := m.LeagueRank(), m.Rank(), m.WarpSize()
			v := noise(team, rank)
			board.Slice(m)[rank] = v
			m.SyncWarp()
			return results{
				width, m.Ballot(v%3 == 0), m.Match(key(team, rank)),
				grain.Shuffle(m, uint8(v), rank+1), grain.Shuffle(m, [5]int{0: v, 4: rank}, v), board.Slice(m)[rank/width*width],
			}
		})
		width := got[0].Width
		if s.IsHost() && width != 1 || width < 1 || width > 64 {
			t.Fatalf("a warp has %d threads", width)
		}
		equalAll(t, "results", got, expected(sh, league, func(team, rank int) results {
			first := rank / width * width
			source := func(from int) int {
				if first+from%width < sh.size {
					return first + from%width
				}
				return rank
			}
			far := source(noise(team, rank))
			r := results{Width: width, Byte: uint8(noise(team, source(rank+1))), Wide: [5]int{0: noise(team, far), 4: far}, ThroughMemory: noise(team, first)}
			for other := first; other < min(first+width, sh.size); other++ {
				if noise(team, other)%3 == 0 {
					r.Ballot |= 1 << (other - first)
				}
				if key(team, other) == key(team, rank) {
					r.Match |= 1 << (other - first)
				}
			}
			return r
		}))
	})
}
