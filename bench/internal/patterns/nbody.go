package patterns

import (
	"math"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

func init() { harness.Register("nbody", nbody) }

const softening = 1e-4

// nbody measures the pull of every body on every other, which arithmetic limits rather than memory.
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

	// Like the peers, check every 97th body: all would take a CPU far longer than the GPU took.
	got, stride := harness.Must(acc.Download()), harness.Size(b, 97, 97, 1)
	ok := every((n+stride-1)/stride, func(k int) bool {
		var diff, norm float64
		for axis, want := range acceleration(k*stride, n) {
			diff += math.Abs(got[axis*n+k*stride] - want)
			norm += math.Abs(want)
		}
		return diff <= 1e-9*norm
	})
	b.Report("nbody", t, n*n, "Gpair/s", ok)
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
