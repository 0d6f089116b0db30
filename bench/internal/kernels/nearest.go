package kernels

import (
	"math"
	"slices"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

// These look for what is least or near.

func init() {
	register("minloc", minloc)
	register("kmeans", kmeans)
	register("coulomb", coulomb)
}

// minloc finds the least element and its place.
func minloc(b *harness.Bench) result {
	n := harness.Size(b, 1<<24, 1<<27, 3001)
	x, x0 := random1[float64](b, "x", n, 0, 1)

	var least grain.Loc[float64]
	t := b.Time(func() (err error) {
		least, err = grain.Reduce(b.Space, x.Range(), grain.MinLoc[float64](), func(i int) grain.Loc[float64] {
			return grain.Loc[float64]{Value: x.At(i), Index: i}
		})
		return err
	})

	place, value := 0, x0(0)
	for i := range n {
		if v := x0(i); v < value {
			place, value = i, v
		}
	}
	v := verify(1, func(int) (got, want int) { return least.Index, place })
	v.ok = v.ok && least.Value == value
	return result{t, 8 * n, "GB/s", v}
}

// kmeans assigns each point to its nearest centre.
func kmeans(b *harness.Bench) result {
	n, clusters, features := harness.Size(b, 100000, 2000000, 101), 16, 34
	point, point0 := random2[float32](b, "point", n, features, 0, 1)
	centre, centre0 := random2[float32](b, "centre", clusters, features, 0, 1)
	member := zeros1[int32](b, "member", n)

	t := b.Time(func() error {
		return grain.For(b.Space, member.Range(), func(i int) {
			nearest, least := 0, float32(math.MaxFloat32)
			for c := range clusters {
				var distance float32
				for f := range features {
					d := point.At(i, f) - centre.At(c, f)
					distance += d * d
				}
				if distance < least {
					nearest, least = c, distance
				}
			}
			member.Set(i, int32(nearest))
		})
	})

	// Rounding may decide between two centres, so the check is of the distance to the chosen one.
	out := harness.Must(member.Mirror())
	return result{t, n * clusters, "Gpair/s", verify(n, func(i int) (got, want float32) {
		distances := make([]float32, clusters)
		for p := range clusters * features {
			d := point0(i, p%features) - centre0(p/features, p%features)
			distances[p/features] += d * d
		}
		return distances[out.At(i)], slices.Min(distances)
	})}
}

type charge struct{ x, y, z, q float32 }

// coulomb computes the potential of the charges within a cutoff of each point of a lattice, smoothed to zero there.
func coulomb(b *harness.Bench) result {
	n, count := harness.Size(b, 64, 128, 8), harness.Size(b, 100, 500, 19)
	spacing, cutoff2 := 1/float32(n), float32(0.16)
	charge0 := func(a int) charge {
		draw := func(stream int) float32 { return float32(harness.Uniform(stream, a)) }
		return charge{draw(1), draw(2), draw(3), draw(4) - 0.5}
	}
	charges, potential := tabulate1(b, "charges", count, charge0), zeros3[float32](b, "potential", n, n, n)

	t := b.Time(func() error {
		return grain.For3(b.Space, potential.Range(), func(i, j, k int) {
			x, y, z := spacing*float32(i), spacing*float32(j), spacing*float32(k)
			var sum float32
			for a := range count {
				c := charges.At(a)
				dx, dy, dz := c.x-x, c.y-y, c.z-z
				if r2 := dx*dx + dy*dy + dz*dz; r2 < cutoff2 {
					s := 1 - r2/cutoff2
					sum += c.q * s * s / sqrt32(r2)
				}
			}
			potential.Set(i, j, k, sum)
		})
	})

	out := harness.Must(potential.Mirror())
	return result{t, n * n * n * count, "Gpair/s", verify(n*n*n, func(p int) (got, want float32) {
		i, j, k := p/n/n, p/n%n, p%n
		for a := range count {
			c := charge0(a)
			dx, dy, dz := c.x-spacing*float32(i), c.y-spacing*float32(j), c.z-spacing*float32(k)
			r2 := dx*dx + dy*dy + dz*dz
			s := max(1-r2/cutoff2, 0)
			want += c.q * s * s / sqrt32(r2)
		}
		return out.At(i, j, k), want
	})}
}
