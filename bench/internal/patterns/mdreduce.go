package patterns

import (
	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

func init() { harness.Register("mdreduce", mdreduce) }

// mdreduce sums the same numbers, in the same order in memory, as a vector and as views of rank 2, 3, 4 and 6.
func mdreduce(b *harness.Bench) {
	space, layout, sum := b.Space, b.Space.Layout(), grain.Sum[float64]()
	n := harness.Size(b, 1<<26, 1<<26, 30030)
	want := total(n, func(i int) float64 { return harness.Uniform(1, i) })
	row := func(name string, reduce func() (float64, error)) {
		var got float64
		t := b.Time(func() (err error) {
			got, err = reduce()
			return err
		})
		b.Report(name, t, 8*n, "GB/s", near(got, want))
	}
	shape := func(full, small []int) []int { return harness.Size(b, full, full, small) }

	v1 := randomVector(b, "v", n, 1)
	row("reduce_flat", func() (float64, error) {
		return grain.Reduce(space, v1.Range(), sum, func(i int) float64 { return v1.At(i) })
	})
	v1.Free()

	e := shape([]int{8192, 8192}, []int{210, 143})
	v2 := harness.Must(grain.NewView2[float64](space, "v", e[0], e[1], layout))
	s2 := [...]int{v2.Stride(0), v2.Stride(1)}
	harness.Check(grain.For2(space, v2.Range(), func(i, j int) { v2.Set(i, j, harness.Uniform(1, i*s2[0]+j*s2[1])) }))
	row("mdreduce2", func() (float64, error) {
		return grain.Reduce2(space, v2.Range(), sum, func(i, j int) float64 { return v2.At(i, j) })
	})
	v2.Free()

	e = shape([]int{512, 512, 256}, []int{30, 77, 13})
	v3 := harness.Must(grain.NewView3[float64](space, "v", e[0], e[1], e[2], layout))
	s3 := [...]int{v3.Stride(0), v3.Stride(1), v3.Stride(2)}
	harness.Check(grain.For3(space, v3.Range(), func(i, j, k int) { v3.Set(i, j, k, harness.Uniform(1, i*s3[0]+j*s3[1]+k*s3[2])) }))
	row("mdreduce3", func() (float64, error) {
		return grain.Reduce3(space, v3.Range(), sum, func(i, j, k int) float64 { return v3.At(i, j, k) })
	})
	v3.Free()

	e = shape([]int{128, 128, 64, 64}, []int{14, 15, 11, 13})
	v4 := harness.Must(grain.NewView4[float64](space, "v", e[0], e[1], e[2], e[3], layout))
	s4 := [...]int{v4.Stride(0), v4.Stride(1), v4.Stride(2), v4.Stride(3)}
	harness.Check(grain.For4(space, v4.Range(), func(i, j, k, l int) {
		v4.Set(i, j, k, l, harness.Uniform(1, i*s4[0]+j*s4[1]+k*s4[2]+l*s4[3]))
	}))
	row("mdreduce4", func() (float64, error) {
		return grain.Reduce4(space, v4.Range(), sum, func(i, j, k, l int) float64 { return v4.At(i, j, k, l) })
	})
	v4.Free()

	e = shape([]int{32, 32, 16, 16, 16, 16}, []int{2, 3, 5, 7, 11, 13})
	v6 := harness.Must(grain.NewView6[float64](space, "v", e[0], e[1], e[2], e[3], e[4], e[5], layout))
	s6 := [...]int{v6.Stride(0), v6.Stride(1), v6.Stride(2), v6.Stride(3), v6.Stride(4), v6.Stride(5)}
	harness.Check(grain.For6(space, v6.Range(), func(i, j, k, l, p, q int) {
		v6.Set(i, j, k, l, p, q, harness.Uniform(1, i*s6[0]+j*s6[1]+k*s6[2]+l*s6[3]+p*s6[4]+q*s6[5]))
	}))
	row("mdreduce6", func() (float64, error) {
		return grain.Reduce6(space, v6.Range(), sum, func(i, j, k, l, p, q int) float64 { return v6.At(i, j, k, l, p, q) })
	})
	v6.Free()
}
