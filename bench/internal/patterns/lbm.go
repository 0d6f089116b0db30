package patterns

import (
	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

func init() { harness.Register("lbm", latticeBoltzmann) }

// The lattice D3Q19, and the rate of relaxation.
var (
	velocities = [19][3]int{
		{0, 0, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1},
		{1, 1, 0}, {-1, -1, 0}, {1, -1, 0}, {-1, 1, 0}, {1, 0, 1}, {-1, 0, -1},
		{1, 0, -1}, {-1, 0, 1}, {0, 1, 1}, {0, -1, -1}, {0, 1, -1}, {0, -1, 1},
	}
	weights = [19]float64{
		1. / 3, 1. / 18, 1. / 18, 1. / 18, 1. / 18, 1. / 18, 1. / 18,
		1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36, 1. / 36,
	}
)

const omega = 1.7

// latticeBoltzmann measures one step on a cube with a halo: each cell pulls from its neighbours, and relaxes (BGK).
func latticeBoltzmann(b *harness.Bench) {
	space, n := b.Space, harness.Size(b, 130, 194, 21)
	from, to := harness.Must(grain.NewView4[float64](space, "from", 19, n, n, n)), harness.Must(grain.NewView4[float64](space, "to", 19, n, n, n))
	defer from.Free()
	defer to.Free()
	initial := func(q, i, j, k int) float64 { return weights[q] * (1 + 0.1*harness.Uniform(1, ((q*n+i)*n+j)*n+k)) }
	harness.Check(grain.For4(space, from.Range(), func(q, i, j, k int) { from.Set(q, i, j, k, initial(q, i, j, k)) }))

	inside := grain.MDRange([3]int{1, 1, 1}, [3]int{n - 1, n - 1, n - 1})
	t := b.Time(func() error {
		return grain.For3(space, inside, func(i, j, k int) {
			var f [19]float64
			var rho, ux, uy, uz float64
			for q, c := range velocities {
				f[q] = from.At(q, i-c[0], j-c[1], k-c[2])
				rho += f[q]
				ux, uy, uz = ux+float64(c[0])*f[q], uy+float64(c[1])*f[q], uz+float64(c[2])*f[q]
			}
			ux, uy, uz = ux/rho, uy/rho, uz/rho
			base := 1 - 1.5*(ux*ux+uy*uy+uz*uz)
			for q, c := range velocities {
				cu := float64(c[0])*ux + float64(c[1])*uy + float64(c[2])*uz
				to.Set(q, i, j, k, f[q]+omega*(weights[q]*rho*(base+cu*(3+4.5*cu))-f[q]))
			}
		})
	})

	got, m, stride := harness.Must(to.Mirror()), n-2, harness.Size(b, 97, 97, 1)
	b.Report("lbm", t, 2*19*8*m*m*m, "GB/s", every(m*m*m/stride, func(cell int) bool {
		p := cell * stride
		i, j, k := 1+p/m/m, 1+p/m%m, 1+p%m
		var f [19]float64
		for q, c := range velocities {
			f[q] = initial(q, i-c[0], j-c[1], k-c[2])
		}
		for q, want := range collide(f) {
			if !near(got.At(q, i, j, k), want) {
				return false
			}
		}
		return true
	}))
}

// collide is the reference, in terms of the momentum.
func collide(f [19]float64) (out [19]float64) {
	var rho float64
	var momentum [3]float64
	for q, c := range velocities {
		rho += f[q]
		for d := range c {
			momentum[d] += float64(c[d]) * f[q]
		}
	}
	for q, c := range velocities {
		var along, square float64
		for d := range c {
			along, square = along+float64(c[d])*momentum[d], square+momentum[d]*momentum[d]
		}
		out[q] = (1-omega)*f[q] + omega*weights[q]*(rho+3*along+(4.5*along*along-1.5*square)/rho)
	}
	return out
}
