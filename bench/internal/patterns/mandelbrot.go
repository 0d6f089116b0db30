package patterns

import (
	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

func init() { harness.Register("mandelbrot", mandelbrot) }

const mandelbrotLimit = 256

// mandelbrot measures a loop that neighbouring points leave at different times.
func mandelbrot(b *harness.Bench) {
	space, n := b.Space, harness.Size(b, 1024, 4096, 101)
	turns := harness.Must(grain.NewView2[int32](space, "turns", n, n))
	step := 2.5 / float64(n)

	t := b.Time(func() error {
		return grain.For2(space, turns.Range(), func(i, j int) {
			cx, cy := -2+step*float64(j), -1.25+step*float64(i)
			var x, y float64
			k := 0
			for ; k < mandelbrotLimit && x*x+y*y <= 4; k++ {
				x, y = x*x-y*y+cx, 2*x*y+cy
			}
			turns.Set(i, j, int32(k))
		})
	})

	// On the edge of the set, the count depends on which products were fused. That is far fewer than a point in a thousand.
	got, stride := harness.Must(turns.Mirror()), harness.Size(b, 13, 13, 1)
	differ := total(n*n/stride, func(p int) float64 {
		i, j := p*stride/n, p*stride%n
		c, z, k := complex(-2+step*float64(j), -1.25+step*float64(i)), 0i, int32(0)
		for ; k < mandelbrotLimit && real(z)*real(z)+imag(z)*imag(z) <= 4; k++ {
			z = z*z + c
		}
		if got.At(i, j) != k {
			return 1
		}
		return 0
	})
	b.Report("mandelbrot", t, n*n, "Gitem/s", differ <= float64(n*n/stride)/1000)
}
