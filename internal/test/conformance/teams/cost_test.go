//go:build long

package teams

import (
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/run/abi"
	"github.com/grainhpc/grain/internal/test/ptxsim"
)

// explained returns the listing of the kernels that launch runs on a simulated GPU, given a view of 3 rows.
func explained(t *testing.T, launch func(s *grain.Space, x grain.View2[float64]) error) string {
	if !abi.Enabled() {
		t.Skip("the test needs go tool grain")
	}
	var listing strings.Builder
	s, err := grain.Config{Explain: &listing, ExplainCode: true}.Open(ptxsim.Kind)
	must(t, err)
	x, err := grain.NewView2[float64](s, "x", 3, 32)
	must(t, err)
	listing.Reset()
	must(t, launch(s, x))
	must(t, s.Close())
	return listing.String()
}

// A driver moves all that it can out of a loop over teams, and keeps that in registers.
func TestOnlyTeamsThatShareAGroupAreALoop(t *testing.T) {
	for level, want := range []bool{false, true} { // scratch of level 1 is only for the teams that run at once
		scratch := grain.TeamScratch[float64](level, 32)
		listing := explained(t, func(s *grain.Space, x grain.View2[float64]) error {
			return grain.For(s, grain.Teams(3, 32), func(t grain.Team) {
				row := scratch.Slice(t)
				row[t.Rank()] = float64(t.Rank())
				t.Barrier()
				x.Set(t.LeagueRank(), t.Rank(), row[31-t.Rank()])
			})
		})
		if got := strings.Contains(listing, ": loop "); got != want {
			t.Errorf("with scratch of level %d, a loop is there: %v, want %v\n%s", level, got, want, listing)
		}
	}
}

func TestOnlyTheUsualLoopOfANestedSumIsUnrolled(t *testing.T) {
	listing := explained(t, func(s *grain.Space, x grain.View2[float64]) error {
		return grain.For(s, grain.Teams(3, 1).Lanes(8), func(t grain.Team) {
			row := t.LeagueRank()
			x.Set(row, 0, grain.NestedReduce(t.VectorRange(1, int(x.At(row, 0))), grain.Sum[float64](), func(j int) float64 { return x.At(row, j) }))
		})
	})
	// Those that are rolled take what the unrolled one leaves, and a range that is summed in pieces.
	if all, rolled := strings.Count(listing, ": loop "), strings.Count(listing, " rolled "); all != 3 || rolled != 2 {
		t.Errorf("of %d loops, %d are rolled; want 2 of 3\n%s", all, rolled, listing)
	}
}
