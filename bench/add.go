package main

import "github.com/grainhpc/grain"

func init() { addGroup("add", add) }

// add measures c = a + b over a cube, as a flat range and as one of rank 3. The two should take the same time.
func add(b *bench) {
	space, side := b.space, size(b, 128, 128, 21)
	n := side * side * side
	right := func(c []float64) bool {
		return every(n, func(p int) bool { return c[p] == uniform(1, p)+uniform(2, p) })
	}

	x, y, z := b.randomVector("a", n, 1), b.randomVector("b", n, 2), must(grain.NewView1[float64](space, "c", n))
	t := b.timeEach(10, func() error {
		return grain.For(space, z.Range(), func(p int) { z.Set(p, x.At(p)+y.At(p)) })
	})
	b.report("add_flat", t, 24*n, "GB/s", right(must(z.Download())))

	cube := func(label string, stream int) grain.View3[float64] {
		v := must(grain.NewView3[float64](space, label, side, side, side, space.Layout()))
		check(grain.For3(space, v.Range(), func(i, j, k int) { v.Set(i, j, k, uniform(stream, (i*side+j)*side+k)) }))
		return v
	}
	u, v, w := cube("a", 1), cube("b", 2), cube("c", 3)
	t = b.timeEach(10, func() error {
		return grain.For3(space, w.Range(), func(i, j, k int) { w.Set(i, j, k, u.At(i, j, k)+v.At(i, j, k)) })
	})
	b.report("add_rank3", t, 24*n, "GB/s", right(must(w.Download())))
}
