package main

import "github.com/grainhpc/grain"

func init() { addGroup("launch", launch) }

// launch measures the fixed cost of a launch. An empty kernel has no result: it is right if it returns no error.
func launch(b *bench) {
	const n, calls = 256, 2000
	space, v := b.space, b.randomVector("v", n, 1)
	empty := func() error { return grain.For(space, grain.Range(0, n), func(int) {}) }

	b.report("launch_async", b.timeEach(calls, empty), 0, "-", true)

	t := b.timeEach(calls, func() error {
		check(empty())
		return space.Fence()
	})
	b.report("launch_fence", t, 0, "-", true)

	var sum float64
	t = b.timeEach(calls, func() (err error) {
		sum, err = grain.Reduce(space, grain.Range(0, n), grain.Sum[float64](), func(i int) float64 { return v.At(i) })
		return err
	})
	b.report("launch_reduce", t, 0, "-", near(sum, total(n, func(i int) float64 { return uniform(1, i) })))
}
