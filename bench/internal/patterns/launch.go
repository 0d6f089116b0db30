package patterns

import (
	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

func init() { harness.Register("launch", launch) }

// launch measures the fixed cost of a launch. An empty kernel has no result: it is right if it returns no error.
func launch(b *harness.Bench) {
	const n, calls = 256, 2000
	space, v := b.Space, randomVector(b, "v", n, 1)
	empty := func() error { return grain.For(space, grain.Range(0, n), func(int) {}) }

	b.Report("launch_async", b.TimeEach(calls, empty), 0, "-", true)

	t := b.TimeEach(calls, func() error {
		harness.Check(empty())
		return space.Fence()
	})
	b.Report("launch_fence", t, 0, "-", true)

	var sum float64
	t = b.TimeEach(calls, func() (err error) {
		sum, err = grain.Reduce(space, grain.Range(0, n), grain.Sum[float64](), func(i int) float64 { return v.At(i) })
		return err
	})
	b.Report("launch_reduce", t, 0, "-", near(sum, total(n, func(i int) float64 { return harness.Uniform(1, i) })))
}
