package main

import "github.com/grainhpc/grain"

func init() { addGroup("stream", stream) }

// stream measures loops over vectors: large ones, and on the host also ones that fit in cache.
func stream(b *bench) {
	space, n := b.space, size(b, 1<<25, 1<<27, 10007)
	x, y := b.randomVector("x", n, 1), b.randomVector("y", n, 2)
	z := must(grain.NewView1[float64](space, "z", n))
	defer x.Free()
	defer y.Free()
	defer z.Free()

	t := b.time(func() error {
		return grain.For(space, z.Range(), func(i int) { z.Set(i, x.At(i)+3*y.At(i)) })
	})
	got := must(z.Mirror())
	b.report("triad", t, 24*n, "GB/s", every(n, func(i int) bool { return near(got.At(i), uniform(1, i)+3*uniform(2, i)) }))

	var sum float64
	dot := func(n int) func() error {
		return func() (err error) {
			sum, err = grain.Reduce(space, grain.Range(0, n), grain.Sum[float64](), func(i int) float64 { return x.At(i) * y.At(i) })
			return err
		}
	}
	product := func(i int) float64 { return uniform(1, i) * uniform(2, i) }
	t = b.time(dot(n))
	b.report("dot", t, 16*n, "GB/s", near(sum, total(n, product)))

	if !space.IsHost() {
		return
	}
	m := min(1<<15, n/2)
	t = b.timeEach(500, dot(m))
	b.report("dot_cache", t, 16*m, "GB/s", near(sum, total(m, product)))

	calls := 0.0
	t = b.timeEach(500, func() error {
		calls++
		return grain.For(space, grain.Range(0, m), func(i int) { *y.Ptr(i) += 0.5 * x.At(i) })
	})
	b.report("axpy_cache", t, 24*m, "GB/s", every(m, func(i int) bool { return near(y.At(i), uniform(2, i)+calls*0.5*uniform(1, i)) }))
}
