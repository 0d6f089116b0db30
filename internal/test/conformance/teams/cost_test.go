//go:build long

package teams

import (
	"regexp"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/run/abi"
	"github.com/grainhpc/grain/internal/test/ptxsim"
)

// A driver moves all that it can out of a loop over teams, and keeps that in registers.
func TestOnlyTeamsThatShareAGroupAreALoop(t *testing.T) {
	if !abi.Enabled() {
		t.Skip("the test needs go tool grain")
	}
	loop := regexp.MustCompile(`: loop\b`)
	for level, want := range []bool{false, true} { // scratch of level 1 is only for the teams that run at once
		var listing strings.Builder
		s, err := grain.Config{Explain: &listing, ExplainCode: true}.Open(ptxsim.Kind)
		must(t, err)
		x, err := grain.NewView2[int32](s, "x", 3, 32)
		must(t, err)
		listing.Reset()
		scratch := grain.TeamScratch[int32](level, 32)
		must(t, grain.For(s, grain.Teams(3, 32), func(t grain.Team) {
			row := scratch.Slice(t)
			row[t.Rank()] = int32(t.Rank())
			t.Barrier()
			x.Set(t.LeagueRank(), t.Rank(), row[31-t.Rank()])
		}))
		must(t, s.Close())
		if got := loop.MatchString(listing.String()); got != want {
			t.Errorf("with scratch of level %d, a loop is there: %v, want %v\n%s", level, got, want, &listing)
		}
	}
}
