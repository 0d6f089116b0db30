package patterns

import (
	"math"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

func init() { harness.Register("aos", arrayOfStructs) }

type particle struct {
	position, velocity [3]float64
	mass, charge       float64
}

// arrayOfStructs pushes charged particles through a uniform field, in place.
func arrayOfStructs(b *harness.Bench) {
	const dt = 1e-3
	space, n := b.Space, harness.Size(b, 1<<22, 1<<25, 10007)
	particles := harness.Must(grain.NewView1[particle](space, "particles", n))
	defer particles.Free()
	harness.Check(grain.For(space, particles.Range(), func(i int) { particles.Set(i, newParticle(i)) }))

	field, steps := [3]float64{0.5, 1, 2}, 0.0
	t := b.Time(func() error {
		steps++
		return grain.For(space, particles.Range(), func(i int) {
			p := particles.Ptr(i)
			kick := dt * p.charge / p.mass
			for d := range field {
				p.velocity[d] += kick * field[d]
				p.position[d] += dt * p.velocity[d]
			}
		})
	})

	got := harness.Must(particles.Mirror())
	b.Report("aos", t, 128*n, "GB/s", every(n, func(i int) bool {
		p, first, off := got.At(i), newParticle(i), 0.0
		for d := range field {
			gain := dt * first.charge / first.mass * field[d] * steps
			off += math.Abs(p.velocity[d] - first.velocity[d] - gain)
			off += math.Abs(p.position[d] - first.position[d] - dt*(steps*first.velocity[d]+gain*(steps+1)/2))
		}
		return off <= 1e-12 && p.mass == first.mass && p.charge == first.charge
	}))
}

func newParticle(i int) (p particle) {
	for d := range 3 {
		p.position[d], p.velocity[d] = harness.Uniform(1, 3*i+d), harness.Uniform(2, 3*i+d)
	}
	p.mass, p.charge = 1+harness.Uniform(3, i), harness.Uniform(4, i)-0.5
	return p
}
