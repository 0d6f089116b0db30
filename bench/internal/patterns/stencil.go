package patterns

import (
	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

func init() { harness.Register("stencil", stencil) }

// stencil measures a seven-point stencil over the inside of a cube.
func stencil(b *harness.Bench) {
	space, n := b.Space, harness.Size(b, 256, 512, 21)
	u := harness.Must(grain.NewView3[float64](space, "u", n, n, n, space.Layout()))
	v := harness.Must(grain.NewView3[float64](space, "v", n, n, n, space.Layout()))
	defer u.Free()
	defer v.Free()
	s0, s1, s2 := u.Stride(0), u.Stride(1), u.Stride(2)
	harness.Check(grain.For3(space, u.Range(), func(i, j, k int) { u.Set(i, j, k, harness.Uniform(1, i*s0+j*s1+k*s2)) }))

	inside := grain.MDRange([3]int{1, 1, 1}, [3]int{n - 1, n - 1, n - 1})
	t := b.Time(func() error {
		return grain.For3(space, inside, func(i, j, k int) {
			v.Set(i, j, k, 0.4*u.At(i, j, k)+0.1*(u.At(i-1, j, k)+u.At(i+1, j, k)+
				u.At(i, j-1, k)+u.At(i, j+1, k)+u.At(i, j, k-1)+u.At(i, j, k+1)))
		})
	})

	got := harness.Must(v.Mirror())
	ok := every(n*n*n, func(p int) bool { // p is the place in memory
		i, j, k := p/s0%n, p/s1%n, p/s2%n
		if min(i, j, k) == 0 || max(i, j, k) == n-1 {
			return got.At(i, j, k) == 0
		}
		around := 0.0
		for _, d := range [...]int{s0, s1, s2} {
			around += harness.Uniform(1, p-d) + harness.Uniform(1, p+d)
		}
		return near(got.At(i, j, k), 0.4*harness.Uniform(1, p)+0.1*around)
	})
	b.Report("stencil7", t, 16*(n-2)*(n-2)*(n-2), "GB/s", ok)
}
