package teams

import (
	"slices"
	"testing"

	"github.com/grainhpc/grain"
)

// pass returns the v of the thread that is by places further round the team.
func pass(m grain.Team, ring []int, v, by int) int {
	ring[m.Rank()] = v
	m.Barrier()
	v = ring[(m.Rank()+by)%m.Size()]
	m.Barrier()
	return v
}

// Teams pass different numbers of barriers: in nested loops with jumps, in branches, and in a helper.
func TestTeamBarriersInLoopsBranchesAndHelpers(t *testing.T) {
	eachShape(t, slices.Concat(sizes, []shape{{33, 4}, {32, 32}}), func(t *testing.T, s *grain.Space, sh shape) {
		const league = 7
		ring := grain.TeamScratch[int](0, sh.size)
		got := perThread(t, s, sh, league, func(m grain.Team) int {
			v := noise(m.LeagueRank(), m.Rank())
			dance(m.LeagueRank(), func(by int) { v = 3*pass(m, ring.Slice(m), v, by) + m.Rank() })
			return v
		})
		var want []int
		for team := range league {
			vs := tabulate(sh.size, func(rank int) int { return noise(team, rank) })
			dance(team, func(by int) { vs = tabulate(sh.size, func(rank int) int { return 3*vs[(rank+by)%sh.size] + rank }) })
			want = append(want, vs...)
		}
		equalAll(t, "values", got, want)
	})
}

func dance(team int, step func(by int)) {
	if team == 1 {
		return
	}
rounds:
	for round := range team {
		for k := 0; ; k++ {
			switch {
			case k > round:
				continue rounds
			case round+k == 7:
				break rounds
			case k%2 == 0:
				step(k + 1)
			default:
				step(32)
			}
		}
	}
	step(team)
}

// A barrier orders accesses to views too, and each thread's variables outlive it, in registers or in memory.
func TestTeamBarrierIsAFence(t *testing.T) {
	eachShape(t, []shape{{256, 1}, {5, 16}}, func(t *testing.T, s *grain.Space, sh shape) {
		const league = 20
		shared := zeros[int](t, s, "shared", league*sh.size)
		got := perThread(t, s, sh, league, func(m grain.Team) int {
			var seen [5]int
			for round := range seen {
				shared.Set(id(m), noise(id(m), round))
				m.Barrier()
				seen[(round+m.Rank())%5] = shared.At(id(m) + m.Size() - 1 - 2*m.Rank())
				m.Barrier()
			}
			return seen[m.Rank()%5] + 1000*seen[(m.Rank()+3)%5]
		})
		equalAll(t, "values", got, expected(sh, league, func(team, rank int) int {
			opposite := (team+1)*sh.size - 1 - rank
			return noise(opposite, 0) + 1000*noise(opposite, 3)
		}))
	})
}

func TestTeamTreeReduction(t *testing.T) {
	eachShape(t, []shape{{33, 1}, {1024, 1}}, func(t *testing.T, s *grain.Space, sh shape) {
		partial := grain.TeamScratch[int](0, sh.size)
		got := try(grain.Reduce(s, sh.league(9), grain.Sum[int](), func(m grain.Team) int {
			p, r := partial.Slice(m), m.Rank()
			p[r] = noise(id(m), 0)
			for reach := 1; reach < m.Size(); reach *= 2 {
				m.Barrier()
				if r%(2*reach) == 0 && r+reach < m.Size() {
					p[r] += p[r+reach]
				}
			}
			if r > 0 {
				return 0
			}
			return p[0]
		})).must(t)
		equal(t, "the sum", got, sumOf(0, 9*sh.size, func(i int) int { return noise(i, 0) }))
	})
}
