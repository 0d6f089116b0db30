package patterns

import (
	"math"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

func init() { harness.Register("nbody", nbody) }

const softening = 1e-4

// nbody measures the pull of every body on every other, which arithmetic limits rather than memory.
// The second row leaves the order of each sum to grain, as the tuned peers choose theirs.
func nbody(b *harness.Bench) {
	space, n := b.Space, harness.Size(b, 4096, 32768, 301)
	x, y, z, mass := randomVector(b, "x", n, 1), randomVector(b, "y", n, 2), randomVector(b, "z", n, 3), randomVector(b, "mass", n, 4)
	acc := harness.Must(grain.NewView1[float64](space, "acc", 3*n)) // all x, then all y, then all z

	t := b.Time(func() error {
		return grain.For(space, x.Range(), func(i int) {
			var ax, ay, az float64
			for j := range n {
				dx, dy, dz := x.At(j)-x.At(i), y.At(j)-y.At(i), z.At(j)-z.At(i)
				r2 := dx*dx + dy*dy + dz*dz + softening
				w := mass.At(j) / (r2 * math.Sqrt(r2))
				ax, ay, az = ax+dx*w, ay+dy*w, az+dz*w
			}
			acc.Set(i, ax)
			acc.Set(n+i, ay)
			acc.Set(2*n+i, az)
		})
	})
	b.Report("nbody", t, n*n, "Gpair/s", accelerationsAreRight(b, acc))

	harness.Check(grain.Fill(space, acc, math.NaN()))
	sum := grain.NewReducer(vector{}, vector.plus)
	t = b.Time(func() error {
		return grain.For(space, x.Range(), func(i int) {
			px, py, pz := x.At(i), y.At(i), z.At(i)
			a := grain.Fold(0, n, sum, func(j int) vector {
				dx, dy, dz := x.At(j)-px, y.At(j)-py, z.At(j)-pz
				r2 := dx*dx + dy*dy + dz*dz + softening
				w := mass.At(j) / (r2 * math.Sqrt(r2))
				return vector{dx * w, dy * w, dz * w}
			})
			acc.Set(i, a.x)
			acc.Set(n+i, a.y)
			acc.Set(2*n+i, a.z)
		})
	})
	b.Report("nbody_fold", t, n*n, "Gpair/s", accelerationsAreRight(b, acc))
}

type vector struct{ x, y, z float64 }

func (a vector) plus(b vector) vector { return vector{a.x + b.x, a.y + b.y, a.z + b.z} }

// accelerationsAreRight checks every 97th body, as the peers do: all would take a CPU far longer than the GPU took.
func accelerationsAreRight(b *harness.Bench, acc grain.View1[float64]) bool {
	n, got, stride := acc.Len()/3, harness.Must(acc.Download()), harness.Size(b, 97, 97, 1)
	return every((n+stride-1)/stride, func(k int) bool {
		var diff, norm float64
		for axis, want := range acceleration(k*stride, n) {
			diff += math.Abs(got[axis*n+k*stride] - want)
			norm += math.Abs(want)
		}
		return diff <= 1e-9*norm
	})
}

// acceleration is the reference for body i of n.
func acceleration(i, n int) (a [3]float64) {
	for j := range n {
		var d [3]float64
		r2 := softening
		for axis := range d {
			d[axis] = harness.Uniform(axis+1, j) - harness.Uniform(axis+1, i)
			r2 += d[axis] * d[axis]
		}
		for axis := range d {
			a[axis] += d[axis] * harness.Uniform(4, j) / (r2 * math.Sqrt(r2))
		}
	}
	return a
}
