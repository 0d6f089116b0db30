package patterns

import (
	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

func init() { harness.Register("stream", stream) }

// stream measures loops over vectors: large ones, and on the host also ones that fit in cache.
func stream(b *harness.Bench) {
	space, n := b.Space, harness.Size(b, 1<<25, 1<<27, 10007)
	x, y := randomVector(b, "x", n, 1), randomVector(b, "y", n, 2)
	z := harness.Must(grain.NewView1[float64](space, "z", n))
	defer x.Free()
	defer y.Free()
	defer z.Free()

	t := b.Time(func() error {
		return grain.For(space, z.Range(), func(i int) { z.Set(i, x.At(i)+3*y.At(i)) })
	})
	got := harness.Must(z.Mirror())
	b.Report("triad", t, 24*n, "GB/s", every(n, func(i int) bool { return near(got.At(i), harness.Uniform(1, i)+3*harness.Uniform(2, i)) }))

	var sum float64
	dot := func(n int) func() error {
		return func() (err error) {
			sum, err = grain.Reduce(space, grain.Range(0, n), grain.Sum[float64](), func(i int) float64 { return x.At(i) * y.At(i) })
			return err
		}
	}
	product := func(i int) float64 { return harness.Uniform(1, i) * harness.Uniform(2, i) }
	t = b.Time(dot(n))
	b.Report("dot", t, 16*n, "GB/s", near(sum, total(n, product)))

	if !space.IsHost() {
		return
	}
	m := min(1<<15, n/2)
	t = b.TimeEach(500, dot(m))
	b.Report("dot_cache", t, 16*m, "GB/s", near(sum, total(m, product)))

	calls := 0.0
	t = b.TimeEach(500, func() error {
		calls++
		return grain.For(space, grain.Range(0, m), func(i int) { *y.Ptr(i) += 0.5 * x.At(i) })
	})
	b.Report("axpy_cache", t, 24*m, "GB/s", every(m, func(i int) bool { return near(y.At(i), harness.Uniform(2, i)+calls*0.5*harness.Uniform(1, i)) }))
}
