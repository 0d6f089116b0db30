package main

import "github.com/grainhpc/grain"

func init() { addGroup("yax", yax) }

// yax measures yᵀ·A·x, with a team for each row and the team's size left to grain.
func yax(b *bench) {
	space, n, sum := b.space, size(b, 8192, 8192, 301), grain.Sum[float64]()
	a, x, y := b.randomMatrix("A", n, 1), b.randomVector("x", n, 2), b.randomVector("y", n, 3)
	defer a.Free()

	var got float64
	t := b.time(func() (err error) {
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
	want := total(n*n, func(p int) float64 { return uniform(3, p/n) * uniform(1, p) * uniform(2, p%n) })
	b.report("team_yAx", t, 8*n*n, "GB/s", near(got, want))
}

// randomMatrix returns the first n × n elements of stream s, row by row.
func (b *bench) randomMatrix(label string, n, s int) grain.View2[float64] {
	a := must(grain.NewView2[float64](b.space, label, n, n))
	check(grain.For2(b.space, a.Range(), func(i, j int) { a.Set(i, j, uniform(s, i*n+j)) }))
	return a
}
