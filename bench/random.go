package main

import (
	"math"
	"slices"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/random"
)

func init() { addGroup("random", randomFills) }

// randomFills measures filling a view with uniform draws from [0, 1).
func randomFills(b *bench) {
	randomFill(b, "random_f64", 8, (*random.Philox).Float64)
	randomFill(b, "random_f32", 4, (*random.Philox).Float32)
}

func randomFill[T float32 | float64](b *bench, row string, bytes int, draw func(*random.Philox) T) {
	n := size(b, 1<<25, 1<<27, 100004)
	v := must(grain.NewView1[T](b.space, "v", n))
	defer v.Free()
	check(grain.Fill(b.space, v, -7))
	g := random.New(12345, 0)
	var before random.Philox
	t := b.time(func() error {
		before = g
		return random.FillUniform(b.space, v, &g, 0, 1)
	})

	// The peer's numbers are its own, so both sides check the mean. This one can check each number too.
	got := must(v.Mirror())
	wrong := inParts(n, func(lo, hi int) (wrong bool) {
		g := before
		g.Skip(uint64(lo * bytes / 4))
		for i := lo; i < hi; i++ {
			wrong = wrong || got.At(i) != draw(&g)
		}
		return wrong
	})
	mean := total(n, func(i int) float64 { return float64(got.At(i)) }) / float64(n)
	b.report(row, t, bytes*n, "GB/s", !slices.Contains(wrong, true) && math.Abs(mean-0.5) < 6/math.Sqrt(12*float64(n)))
}
