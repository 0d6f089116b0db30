package patterns

import (
	"fmt"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

func init() { harness.Register("transpose", transpose) }

// transpose measures a transposition through tiles in scratch, so that both matrices are walked along their rows.
func transpose(b *harness.Bench) {
	space, n := b.Space, harness.Size(b, 8192, 8192, 192)
	from, to := randomMatrix(b, "A", n, 1), harness.Must(grain.NewView2[float64](space, "B", n, n))
	defer from.Free()
	defer to.Free()

	var best harness.Sweep
	try := func(side, threads, lanes int, run func(policy grain.TeamPolicy) error) {
		harness.Check(grain.Fill(space, to, -7.0))
		t := b.Time(func() error { return run(grain.Teams(n/side*(n/side), threads).Lanes(lanes)) })
		got := harness.Must(to.Mirror())
		ok := every(n*n, func(p int) bool { return got.At(p/n, p%n) == harness.Uniform(1, p%n*n+p/n) })
		best.Add(t, ok, fmt.Sprintf("tile %d team %d", side, threads))
	}
	if space.IsHost() {
		try(32, 1, 1, transposer[[32]struct{}](space, to, from))
		try(16, 1, 1, transposer[[16]struct{}](space, to, from))
	} else {
		for _, threads := range []int{4, 8, 16} {
			try(32, threads, 32, transposer[[32]struct{}](space, to, from))
			try(64, threads, 32, transposer[[64]struct{}](space, to, from))
		}
	}
	b.ReportBest("team_transpose", best, 16*n*n, "GB/s")
}

// transposer returns the launch for tiles whose side is the length of Side: a constant, as the peer's template argument is.
func transposer[Side [16]struct{} | [32]struct{} | [64]struct{}](space *grain.Space, to, from grain.View2[float64]) func(grain.TeamPolicy) error {
	var unit Side
	// The extra column puts the elements of a column in different banks.
	scratch := grain.TeamScratch[float64](0, len(unit)*(len(unit)+1))
	return func(policy grain.TeamPolicy) error {
		return grain.For(space, policy, func(team grain.Team) {
			side := len(unit)
			tile, tiles := scratch.View2(team, side, side+1), from.Extent(0)/side
			i0, j0 := team.LeagueRank()/tiles*side, team.LeagueRank()%tiles*side
			for i := range team.ThreadRange(0, side).All() {
				for j := range team.VectorRange(0, side).All() {
					tile.Set(i, j, from.At(i0+i, j0+j))
				}
			}
			team.Barrier()
			for j := range team.ThreadRange(0, side).All() {
				for i := range team.VectorRange(0, side).All() {
					to.Set(j0+j, i0+i, tile.At(i, j))
				}
			}
		})
	}
}
