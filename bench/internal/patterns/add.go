package patterns

import (
	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

func init() { harness.Register("add", add) }

// add measures c = a + b over a cube, as a flat range and as one of rank 3. The two should take the same time.
func add(b *harness.Bench) {
	space, side := b.Space, harness.Size(b, 128, 128, 21)
	n := side * side * side
	right := func(c []float64) bool {
		return every(n, func(p int) bool { return c[p] == harness.Uniform(1, p)+harness.Uniform(2, p) })
	}

	x, y, z := randomVector(b, "a", n, 1), randomVector(b, "b", n, 2), harness.Must(grain.NewView1[float64](space, "c", n))
	t := b.TimeEach(10, func() error {
		return grain.For(space, z.Range(), func(p int) { z.Set(p, x.At(p)+y.At(p)) })
	})
	b.Report("add_flat", t, 24*n, "GB/s", right(harness.Must(z.Download())))

	cube := func(label string, stream int) grain.View3[float64] {
		v := harness.Must(grain.NewView3[float64](space, label, side, side, side, space.Layout()))
		harness.Check(grain.For3(space, v.Range(), func(i, j, k int) { v.Set(i, j, k, harness.Uniform(stream, (i*side+j)*side+k)) }))
		return v
	}
	u, v, w := cube("a", 1), cube("b", 2), cube("c", 3)
	t = b.TimeEach(10, func() error {
		return grain.For3(space, w.Range(), func(i, j, k int) { w.Set(i, j, k, u.At(i, j, k)+v.At(i, j, k)) })
	})
	b.Report("add_rank3", t, 24*n, "GB/s", right(harness.Must(w.Download())))
}
