package patterns

import (
	"fmt"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

func init() { harness.Register("spmv", spmv) }

// spmv measures the product of a 27-point stencil's sparse matrix and a vector: a row to a thread, its entries to the lanes.
func spmv(b *harness.Bench) {
	space, side, sum := b.Space, harness.Size(b, 128, 128, 11), grain.Sum[float64]()
	starts, columns := stencilPattern(side)
	n := len(starts) - 1
	start, col := harness.Must(grain.Upload(space, "start", starts)), harness.Must(grain.Upload(space, "col", columns))
	val, x := randomVector(b, "val", len(columns), 1), randomVector(b, "x", n, 2)
	y := harness.Must(grain.NewView1[float64](space, "y", n))
	defer col.Free()
	defer val.Free()
	want := make([]float64, n)
	for r := range want {
		for e := starts[r]; e < starts[r+1]; e++ {
			want[r] += harness.Uniform(1, int(e)) * harness.Uniform(2, int(columns[e]))
		}
	}

	type shape struct{ size, lanes, rows int }
	shapes := []shape{{1, 1, 256}, {1, 1, 4096}}
	if !space.IsHost() {
		shapes = nil
		for _, lanes := range []int{2, 4, 8, 16} {
			shapes = append(shapes, shape{256 / lanes, lanes, 256 / lanes}, shape{256 / lanes, lanes, 4 * 256 / lanes})
		}
	}
	var best harness.Sweep
	for _, sh := range shapes {
		rows := sh.rows
		policy := grain.Teams((n+rows-1)/rows, sh.size).Lanes(sh.lanes)
		harness.Check(grain.Fill(space, y, -7.0))
		t := b.Time(func() error {
			return grain.For(space, policy, func(team grain.Team) {
				first := team.LeagueRank() * rows
				for r := range team.ThreadRange(first, min(first+rows, n)).All() {
					entries := team.VectorRange(int(start.At(r)), int(start.At(r+1)))
					y.Set(r, grain.NestedReduce(entries, sum, func(e int) float64 { return val.At(e) * x.At(int(col.At(e))) }))
				}
			})
		})
		got := harness.Must(y.Download())
		best.Add(t, every(n, func(r int) bool { return near(got[r], want[r]) }), fmt.Sprintf("team %d lanes %d rows %d", sh.size, sh.lanes, rows))
	}
	b.ReportBest("team_spmv", best, 12*len(columns)+20*n, "GB/s")
}

// stencilPattern returns, in compressed sparse row form, which points of a cube touch which.
func stencilPattern(side int) (starts, columns []int32) {
	n, links := side*side*side, 3*side-2
	starts, columns = make([]int32, 1, n+1), make([]int32, 0, links*links*links)
	for r := range n {
		for d := range 27 {
			i, j, k := r/side/side+d/9-1, r/side%side+d/3%3-1, r%side+d%3-1
			if min(i, j, k) >= 0 && max(i, j, k) < side {
				columns = append(columns, int32((i*side+j)*side+k))
			}
		}
		starts = append(starts, int32(len(columns)))
	}
	return starts, columns
}
