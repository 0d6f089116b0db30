package patterns

import (
	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

func init() { harness.Register("yax", yax) }

// yax measures yᵀ·A·x, with a team for each row and the team's size left to grain.
func yax(b *harness.Bench) {
	space, n, sum := b.Space, harness.Size(b, 8192, 8192, 301), grain.Sum[float64]()
	a, x, y := randomMatrix(b, "A", n, 1), randomVector(b, "x", n, 2), randomVector(b, "y", n, 3)
	defer a.Free()

	var got float64
	t := b.Time(func() (err error) {
		got, err = grain.Reduce(space, grain.Teams(n, grain.Auto), sum, func(team grain.Team) float64 {
			i := team.LeagueRank()
			row := grain.NestedReduce(team.ThreadRange(0, n), sum, func(j int) float64 { return a.At(i, j) * x.At(j) })
			if team.Rank() > 0 {
				return 0
			}
			return y.At(i) * row
		})
		return err
	})
	want := total(n*n, func(p int) float64 { return harness.Uniform(3, p/n) * harness.Uniform(1, p) * harness.Uniform(2, p%n) })
	b.Report("team_yAx", t, 8*n*n, "GB/s", near(got, want))
}

// randomMatrix returns the first n × n elements of stream s, row by row.
func randomMatrix(b *harness.Bench, label string, n, s int) grain.View2[float64] {
	a := harness.Must(grain.NewView2[float64](b.Space, label, n, n))
	harness.Check(grain.For2(b.Space, a.Range(), func(i, j int) { a.Set(i, j, harness.Uniform(s, i*n+j)) }))
	return a
}
