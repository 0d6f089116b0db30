package teams

import (
	"path/filepath"
	"testing"

	"github.com/grainhpc/grain"
)

// One thread, or all, fail at each stage in turn. Nobody may be left waiting, and the error says where it was.
func TestTeamFailureLeavesNobodyWaiting(t *testing.T) {
	eachShape(t, []shape{{1, 1}, {33, 1}, {1024, 1}, {33, 4}, {3, 32}}, func(t *testing.T, s *grain.Space, sh shape) {
		const stages, everyone = 9, -1
		v, sum := zeros[int](t, s, "neighbors", 2), grain.Sum[int]()
		run := func(failing, culprit int) (at int, err error) {
			at = line() + 3
			touch := func(stage, who int, m grain.Team) int {
				if stage == failing && m.LeagueRank() == 3 && (who == culprit || culprit == everyone) {
					return v.At(10 + stage)
				}
				return 1
			}
			_, err = grain.Reduce(s, sh.league(6).Label("stages"), sum, func(m grain.Team) int {
				n := touch(0, m.Rank(), m)
				m.Barrier()
				n += touch(1, m.Rank(), m)
				for round := range 3 {
					m.Barrier()
					if round == 1 {
						n += touch(2, m.Rank(), m)
					}
				}
				n += grain.TeamReduce(m, sum, touch(3, m.Rank(), m))
				n += grain.Single(m, func() int { return touch(4, culprit, m) })
				n += grain.NestedReduce(m.VectorRange(0, 40), sum, func(j int) int { return touch(5+j/39*stages, m.Rank(), m) })
				n += grain.NestedReduce(m.TeamVectorRange(0, 1100), sum, func(j int) int { return touch(6, j, m) })
				n += grain.NestedScan(m.ThreadRange(0, 1100), sum, func(j int) int { return touch(7, j, m) }, func(int, int, int) {})
				return n + touch(8, m.Rank(), m)
			})
			return at, err
		}
		for stage := range stages {
			for _, culprit := range []int{0, sh.size - 1, everyone} {
				at, err := run(stage, culprit)
				e := failure(t, s, err)
				equal(t, "the place", [3]string{filepath.Base(e.File), e.Kernel, e.View}, [3]string{"85_failure_test.go", "stages", "neighbors"})
				equal(t, "the line", e.Line, at)
				equalAll(t, "the index", e.Index, []int{10 + stage})
				equalAll(t, "the extent", e.Extent, []int{2})
			}
		}
		_, err := run(-1, 0)
		must(t, err)
	})
}

// The failed thread was the one that would have ended the loop.
func TestTeamFailureEndsALoopOfBarriers(t *testing.T) {
	eachShape(t, []shape{{3, 1}, {256, 1}, {33, 4}}, func(t *testing.T, s *grain.Space, sh shape) {
		left, zero := grain.TeamScratch[int](0, 1), zeros[int](t, s, "zero", 1)
		err := grain.For(s, sh.league(50), func(m grain.Team) {
			count := left.Slice(m)
			m.Single(func() { count[0] = 5 })
			for m.Barrier(); count[0] > 0; m.Barrier() {
				m.Barrier()
				if m.Rank() == m.Size()-1 {
					count[0] -= 1 / zero.At(0)
				}
			}
		})
		failure(t, s, err, "divide by zero")
	})
}

func TestTeamFailureInReduceArray(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		err := grain.ReduceArray(s, grain.Teams(9, 33), grain.Sum[int](), zeros[int](t, s, "bins", 8), func(m grain.Team, acc []int) {
			if id(m) == 100 {
				panic("negative mass")
			}
			m.Barrier()
			acc[m.Rank()%8]++
		})
		failure(t, s, err, "negative mass")
	})
}

func TestTeamBroadcastFailsOnABadRank(t *testing.T) {
	eachShape(t, []shape{{1, 1}, {33, 2}}, func(t *testing.T, s *grain.Space, sh shape) {
		for _, from := range []int{-1, sh.size} {
			at := line() + 1
			_, err := grain.Reduce(s, sh.league(2), grain.Sum[int](), func(m grain.Team) int { return grain.Broadcast(m, 1, from) })
			equal(t, "the line", failure(t, s, err, "Broadcast", "out of range").Line, at)
		}
	})
}

func TestTeamScratchFailsOutOfBounds(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		shared, own := grain.TeamScratch[int](0, 32), grain.ThreadScratch[int](0, 4)
		for mistake, words := range [][]string{{"32", "out of range"}, {"4", "out of range"}, {"too short"}, {"[0 8]", "[4 8]"}} {
			err := grain.For(s, grain.Teams(2, 33), func(m grain.Team) {
				switch mistake {
				case 0:
					shared.Slice(m)[m.Rank()] = 1
				case 1:
					own.Slice(m)[m.Rank()/8] = 1
				case 2:
					shared.View2(m, 3, 11).Set(0, 0, 1)
				case 3:
					m.Single(func() { shared.View2(m, 4, 8).Set(0, 8, 1) })
				}
				m.Barrier()
			})
			failure(t, s, err, words...)
		}
	})
}
