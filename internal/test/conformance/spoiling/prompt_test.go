package spoiling

import (
	"cmp"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
)

// Each launch would take days if the points after the failure ran, so the test needs no clock.
func TestFailureStopsTheOtherPoints(t *testing.T) {
	const points = 1 << 50
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		if s.Name() == "check" {
			t.Skip("check starts anywhere in a range")
		}
		table := zeros(s, "table", 2)
		look := func(i int) int { return table.At(min(i, 1) - 1) }
		for name, launch := range map[string]func() error{
			"For": func() error { return grain.For(s, grain.Range(0, points).Label("For"), func(i int) { look(i) }) },
			"For2": func() error {
				return grain.For2(s, grain.MDRange([2]int{}, [2]int{1 << 30, 1 << 20}).Label("For2"), func(i, j int) { look(i + j) })
			},
			"Reduce": func() error {
				return second(grain.Reduce(s, grain.Range(0, points).Label("Reduce"), grain.Sum[int](), look))
			},
			"ReduceArray": func() error {
				return grain.ReduceArray(s, grain.Range(0, points).Label("ReduceArray"), grain.Sum[int](), zeros(s, "bins", 1),
					func(i int, acc []int) { acc[0] += look(i) })
			},
			"Teams": func() error {
				return grain.For(s, grain.Teams(points, 2).Label("Teams"), func(team grain.Team) {
					look(team.LeagueRank())
					team.Barrier()
				})
			},
		} {
			failsIn(t, cmp.Or(launch(), s.Fence()), name)
		}
	})
}
