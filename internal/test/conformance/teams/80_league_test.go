package teams

import (
	"math"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
)

func TestTeamRunsOnceOnEachThread(t *testing.T) {
	type visit struct{ Times, Singles, Team, Teams, Rank, Size, Lanes int }
	eachShape(t, all, func(t *testing.T, s *grain.Space, sh shape) {
		for _, p := range []grain.TeamPolicy{sh.league(0), sh.league(1), sh.league(7).Dynamic(), sh.league(41).Chunk(4), sh.league(41).Chunk(3).Dynamic()} {
			league := p.LeagueSize()
			out := zeros[visit](t, s, "out", league*sh.size)
			must(t, grain.For(s, p, func(m grain.Team) {
				v := out.Ptr(id(m))
				grain.AtomicFetchAdd(&v.Times, 1)
				m.Single(func() { grain.AtomicFetchAdd(&v.Singles, 1) })
				v.Team, v.Teams, v.Rank, v.Size, v.Lanes = m.LeagueRank(), m.LeagueSize(), m.Rank(), m.Size(), m.Lanes()
			}))
			equalAll(t, "visits", download(t, out), expected(sh, league, func(team, rank int) visit {
				return visit{1, 1 - min(rank, 1), team, league, rank, sh.size, sh.lanes}
			}))
		}
	})
}

// Outside a vector range, the lanes of a thread act as one.
func TestTeamSideEffectsHappenOnceAThread(t *testing.T) {
	eachShape(t, []shape{{3, 1}, {33, 4}, {3, 32}}, func(t *testing.T, s *grain.Space, sh shape) {
		const league = 5
		n := league * sh.size
		plain, tickets, counter := zeros[int](t, s, "plain", n), zeros[int](t, s, "tickets", n), zeros[int](t, s, "counter", 1)
		inRange, updated, captured := zeros[int](t, s, "inRange", league*50), zeros[[3]int](t, s, "updated", league), make([]int, n)
		must(t, grain.For(s, sh.league(league), func(m grain.Team) {
			for range 3 {
				*plain.Ptr(id(m)) = 2*plain.At(id(m)) + 1
			}
			captured[id(m)]++
			ticket := grain.AtomicFetchAdd(counter.Ptr(0), 1)
			for range m.VectorRange(0, 40).All() { // every lane must have got the thread's ticket
				grain.AtomicFetchAdd(tickets.Ptr(ticket), 1)
			}
			for j := range m.ThreadRange(0, 50).All() {
				*inRange.Ptr(m.LeagueRank()*50 + j) += j
			}
			grain.AtomicUpdate(updated.Ptr(m.LeagueRank()), func(a [3]int) [3]int { return [3]int{a[0] + 1, a[1] + 2, a[2] + 3} })
		}))
		equalAll(t, "plain", download(t, plain), slices.Repeat([]int{7}, n))
		equalAll(t, "captured", captured, slices.Repeat([]int{1}, n))
		equalAll(t, "tickets", download(t, tickets), slices.Repeat([]int{40}, n))
		equalAll(t, "inRange", download(t, inRange), tabulate(league*50, func(i int) int { return i % 50 }))
		equalAll(t, "updated", download(t, updated), slices.Repeat([][3]int{{sh.size, 2 * sh.size, 3 * sh.size}}, league))
	})
}

func TestTeamReduceTakesOneValueAThread(t *testing.T) {
	eachShape(t, slices.Concat(sizes, []shape{{33, 4}, {32, 32}}), func(t *testing.T, s *grain.Space, sh shape) {
		r := grain.Sum[int]().Finally(func(sum int) int { return 2*sum + 1 })
		body := func(m grain.Team) int { return noise(id(m), 1) }
		result := try(grain.NewView0[int](s, "result")).must(t)
		for _, league := range []int{70, 1, 0} {
			want := 2*sumOf(0, league*sh.size, func(i int) int { return noise(i, 1) }) + 1
			equal(t, "Reduce", try(grain.Reduce(s, sh.league(league), r, body)).must(t), want)
			must(t, grain.ReduceInto(s, sh.league(league).Dynamic(), r, result, body))
			equal(t, "ReduceInto", download(t, result)[0], want)
		}
	})
}

func TestTeamReduceStartsFromTheIdentity(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		ones := func(m grain.Team) grain.Loc[float32] { return grain.Loc[float32]{Value: -1, Index: id(m) + 4} }
		equal(t, "MaxLoc", try(grain.Reduce(s, grain.Teams(20, 3), grain.MaxLoc[float32](), ones)).must(t), grain.Loc[float32]{Value: -1, Index: 4})
		equal(t, "MaxLoc of none", try(grain.Reduce(s, grain.Teams(0, 3), grain.MaxLoc[float32](), ones)).must(t),
			grain.Loc[float32]{Value: float32(math.Inf(-1)), Index: math.MaxInt})
	})
}

func TestTeamExactSum(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		terms := [3]float64{1e300, 1, -1e300}
		sum := try(grain.Reduce(s, grain.Teams(10, 33).Lanes(2), grain.ExactSum[float64](), func(m grain.Team) float64 { return terms[id(m)%3] })).must(t)
		equal(t, "the sum", sum, 110)
	})
}

func TestTeamReductionRepeatsItsBits(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		sum := func(s *grain.Space) float64 {
			return try(grain.Reduce(s, grain.Teams(2000, 3), grain.Sum[float64](), func(m grain.Team) float64 {
				return float64(1-id(m)%2*2) / float64(id(m)+1)
			})).must(t)
		}
		first := sum(s)
		if want := math.Ln2 - 1.0/12000; math.Abs(first-want) > 1e-8 {
			t.Fatalf("the alternating harmonic series gives %v, want %v", first, want)
		}
		for range 10 {
			equal(t, "another run", sum(s), first)
		}
		if s.IsHost() {
			other := try(grain.Open("threads:5")).must(t)
			defer other.Close()
			equal(t, "on five workers", sum(other), first)
		}
	})
}

func TestTeamReduceArray(t *testing.T) {
	eachShape(t, []shape{{1, 1}, {33, 4}, {1024, 1}}, func(t *testing.T, s *grain.Space, sh shape) {
		for _, c := range []struct{ league, bins int }{{9, 1}, {9, 100}, {0, 100}, {9, 70_000}} { // the last is past on-chip memory
			result := try(grain.Upload(s, "result", slices.Repeat([]int{-1}, c.bins))).must(t)
			must(t, grain.ReduceArray(s, sh.league(c.league), grain.Sum[int](), result, func(m grain.Team, acc []int) {
				acc[id(m)*71%len(acc)] += 1000
				m.Barrier()
				for j := range m.TeamVectorRange(0, 300).All() {
					acc[noise(j, m.LeagueRank())%len(acc)]++
				}
			}))
			want := make([]int, c.bins)
			for i := range c.league * sh.size {
				want[i*71%c.bins] += 1000
			}
			for i := range c.league * 300 {
				want[noise(i%300, i/300)%c.bins]++
			}
			equalAll(t, "bins", download(t, result), want)
		}
	})
}

func TestTeamReduceArrayHonorsItsReducer(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		result := zeros[float64](t, s, "result", 4)
		must(t, grain.ReduceArray(s, grain.Teams(6, 3).Lanes(8), grain.Min[float64](), result, func(m grain.Team, acc []float64) {
			acc[m.Rank()] = min(acc[m.Rank()], float64(100-id(m)))
		}))
		equalAll(t, "minima", download(t, result), []float64{85, 84, 83, math.Inf(1)})
	})
}

func TestTeamHugeLeague(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		league := 1<<31 + 5 // more than a CUDA grid has
		if testing.Short() || !compiled(s) {
			league = 1<<17 + 5
		}
		sum := try(grain.Reduce(s, grain.Teams(league, 1), grain.Sum[int](), func(m grain.Team) int { return m.LeagueRank() })).must(t)
		equal(t, "the sum of the league ranks", sum, league*(league-1)/2)

		last := zeros[int](t, s, "last", 8)
		must(t, grain.For(s, grain.Teams(league, 1), func(m grain.Team) {
			if back := m.LeagueSize() - 1 - m.LeagueRank(); back < 8 {
				grain.AtomicFetchAdd(last.Ptr(back), m.LeagueRank())
			}
		}))
		equalAll(t, "the last teams", download(t, last), tabulate(8, func(back int) int { return league - 1 - back }))
	})
}

func TestTeamLargerThanTheWorkers(t *testing.T) {
	t.Parallel()
	s := try(grain.Open("threads:1")).must(t)
	defer s.Close()
	sh := shape{64, 1}
	body := func(m grain.Team) int { return grain.TeamReduce(m, grain.Sum[int](), m.Rank()) }
	equalAll(t, "sums of ranks", perThread(t, s, sh, 2, body), slices.Repeat([]int{2016}, 128))
	_, err := grain.Reduce(s, grain.Teams(2, 1_000_000), grain.Sum[int](), body)
	refused(t, s, err, "1000000", "1024")
}

func TestTeamLanesAreAHint(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		for asked, want := range map[int]int{3: 2, 31: 16, 100: 32} {
			equal(t, "LaneCount", grain.Teams(1, 1).Lanes(asked).LaneCount(), want)
			equalAll(t, "Lanes", perThread(t, s, shape{2, asked}, 1, grain.Team.Lanes), []int{want, want})
		}
	})
}

func TestTeamLimits(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		sum, size := grain.Sum[int](), zeros[int](t, s, "size", 1)
		count := func(m grain.Team) int { return grain.TeamReduce(m, sum, 1) }
		note := func(m grain.Team) { grain.AtomicFetchMax(size.Ptr(0), count(m)) }
		sizeOf := func(p grain.TeamPolicy) int {
			must(t, grain.Fill(s, size, 0))
			must(t, grain.For(s, p, note))
			return download(t, size)[0]
		}
		for _, c := range []struct{ lanes, bound, most int }{{grain.Auto, 0, 1024}, {8, 256, 32}} {
			policy := func(size int) grain.TeamPolicy {
				return grain.Teams(3, size).Lanes(c.lanes).Bounds(c.bound, c.bound/128)
			}
			l := try(grain.TeamLimits(s, policy(grain.Auto), note)).must(t)
			if l.MaxTeamSize < 1 || l.MaxTeamSize > c.most || s.IsHost() && l.MaxTeamSize != c.most ||
				l.RecommendedTeamSize < 1 || l.RecommendedTeamSize > l.MaxTeamSize || l.MaxLanes != 32 {
				t.Fatalf("%+v gives %+v", c, l)
			}
			equal(t, "the size of Auto", sizeOf(policy(grain.Auto)), l.RecommendedTeamSize)
			equal(t, "the largest size", sizeOf(policy(l.MaxTeamSize)), l.MaxTeamSize)
			refused(t, s, grain.For(s, policy(l.MaxTeamSize+1), note), "limit")
		}
		l := try(grain.ReduceTeamLimits(s, grain.Teams(1, grain.Auto), sum, count)).must(t)
		for asked, n := range map[int]int{grain.Auto: l.RecommendedTeamSize, l.MaxTeamSize: l.MaxTeamSize} {
			equal(t, "the size squared", try(grain.Reduce(s, grain.Teams(1, asked), sum, count)).must(t), n*n)
		}
	})
}

func TestTeamPolicyRefusals(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		ran := zeros[int](t, s, "ran", 1)
		body := func(grain.Team) { grain.AtomicFetchAdd(ran.Ptr(0), 1) }
		for _, c := range []struct {
			policy grain.TeamPolicy
			words  []string
		}{
			{grain.Teams(-3, 1), []string{"-3", "negative"}},
			{grain.Teams(1, 0), []string{"size 0"}},
			{grain.Teams(1, -2), []string{"size -2"}},
			{grain.Teams(1, 1025), []string{"1025", threadLimit(s)}},
			{grain.Teams(0, 1_000_000), []string{"1000000", threadLimit(s)}},
			{grain.Teams(1, 33).Lanes(32), []string{"33", "32 lanes", threadLimit(s)}},
			{grain.Teams(1, math.MaxInt).Lanes(2), []string{threadLimit(s)}},
			{grain.Teams(1, 1).Lanes(0), []string{"lane count 0"}},
			{grain.Teams(1, 65).Bounds(64, 0), []string{"65", "64"}},
			{grain.Teams(1, 1).Bounds(0, -1), []string{"negative"}},
			{grain.Teams(1, 1).Chunk(-1), []string{"negative"}},
		} {
			refused(t, s, grain.For(s, c.policy.Label("shaped"), body), append(c.words, "shaped")...)
		}
		refused(t, s, grain.For[grain.Team](s, grain.Teams(1, 1), nil), "nil")
		_, err := grain.TeamLimits(s, grain.Teams(1, 1), nil)
		refused(t, s, err, "nil")
		equal(t, "bodies run", download(t, ran)[0], 0)
	})
}

// launch keeps a body out of the call of For, so that refusing it is the launch's error, and not the build's.
func launch(s *grain.Space, p grain.TeamPolicy, body func(grain.Team)) error {
	return grain.For(s, p, body)
}

func TestTeamBodyRefusals(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		needCompiled(t, s)
		p, out := grain.Teams(2, 3).Lanes(4), zeros[int](t, s, "out", 9)
		for want, body := range map[string]func(m grain.Team){
			"nested range": func(m grain.Team) {
				for j := range m.ThreadRange(0, 9).All() {
					if out.Set(j, 1); out.At(8) > 0 {
						break
					}
				}
			},
			"jump": func(m grain.Team) {
				for j := range m.VectorRange(0, 9).All() {
					if out.At(j) > 0 {
						return
					}
				}
				out.Set(0, 1)
			},
			"vector range": func(m grain.Team) {
				sum := 1
				for j := range m.VectorRange(0, 9).All() {
					sum += j
				}
				out.Set(0, sum)
			},
			"ExactSum":      func(m grain.Team) { out.Set(0, int(grain.TeamReduce(m, grain.ExactSum[float64](), 1))) },
			"without Lanes": func(m grain.Team) { out.Set(0, int(m.Ballot(true))) },
		} {
			refused(t, s, launch(s, p, body), want, "80_league_test.go:")
		}
		equalAll(t, "out", download(t, out), make([]int, 9))
	})
}
