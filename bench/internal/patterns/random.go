package patterns

import (
	"math"
	"slices"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
	"github.com/grainhpc/grain/random"
)

func init() { harness.Register("random", randomFills) }

// randomFills measures filling a view with uniform draws from [0, 1).
func randomFills(b *harness.Bench) {
	randomFill(b, "random_f64", 8, (*random.Philox).Float64)
	randomFill(b, "random_f32", 4, (*random.Philox).Float32)
}

func randomFill[T float32 | float64](b *harness.Bench, row string, bytes int, draw func(*random.Philox) T) {
	n := harness.Size(b, 1<<25, 1<<27, 100004)
	v := harness.Must(grain.NewView1[T](b.Space, "v", n))
	defer v.Free()
	harness.Check(grain.Fill(b.Space, v, -7))
	g := random.New(12345, 0)
	var before random.Philox
	t := b.Time(func() error {
		before = g
		return random.FillUniform(b.Space, v, &g, 0, 1)
	})

	// The peer's numbers are its own, so both sides check the mean. This one can check each number too.
	got := harness.Must(v.Mirror())
	wrong := harness.InParts(n, func(lo, hi int) (wrong bool) {
		g := before
		g.Skip(uint64(lo * bytes / 4))
		for i := lo; i < hi; i++ {
			wrong = wrong || got.At(i) != draw(&g)
		}
		return wrong
	})
	mean := total(n, func(i int) float64 { return float64(got.At(i)) }) / float64(n)
	b.Report(row, t, bytes*n, "GB/s", !slices.Contains(wrong, true) && math.Abs(mean-0.5) < 6/math.Sqrt(12*float64(n)))
}
