package patterns

import (
	"math"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

func init() { harness.Register("lj", lennardJones) }

// A liquid at the usual reduced density, 0.8442, with the usual cutoff.
const (
	ljSpacing = 1.058
	ljCutoff  = 2.5
	ljMost    = 80 // the lattice points within √6 spacings of one
)

// lennardJones measures the forces on atoms near the points of a lattice, from full neighbour lists.
// The second row leaves the order of each sum to grain, as the tuned peer chooses its own.
func lennardJones(b *harness.Bench) {
	space, side := b.Space, harness.Size(b, 48, 96, 9)
	n := side * side * side
	lists, counts, pairs := make([]int32, n*ljMost), make([]int32, n), 0
	for i := range n {
		for d := range 125 {
			dx, dy, dz := d/25-2, d/5%5-2, d%5-2
			x, y, z := i/side/side+dx, i/side%side+dy, i%side+dz
			if d != 62 && dx*dx+dy*dy+dz*dz <= 6 && min(x, y, z) >= 0 && max(x, y, z) < side {
				lists[i*ljMost+int(counts[i])] = int32((x*side+y)*side + z)
				counts[i]++
				pairs++
			}
		}
	}
	count := harness.Must(grain.Upload(space, "count", counts))
	neighbor := harness.Must(grain.NewView2[int32](space, "neighbor", n, ljMost, space.Layout()))
	harness.Check(grain.Copy(space, neighbor, grain.Wrap2(lists, n, ljMost)))
	at, force := harness.Must(grain.NewView2[float64](space, "at", n, 3)), harness.Must(grain.NewView2[float64](space, "force", n, 3))
	harness.Check(grain.For(space, count.Range(), func(i int) {
		for axis, x := range atomAt(i, side) {
			at.Set(i, axis, x)
		}
	}))

	right := func() bool {
		got, stride := harness.Must(force.Mirror()), harness.Size(b, 97, 97, 1)
		return every(n/stride, func(k int) bool {
			i := k * stride
			var want [3]float64
			for _, j := range lists[i*ljMost:][:counts[i]] {
				p, q := atomAt(i, side), atomAt(int(j), side)
				r := math.Hypot(p[0]-q[0], math.Hypot(p[1]-q[1], p[2]-q[2]))
				for axis := range want {
					if r < ljCutoff {
						want[axis] += (48*math.Pow(r, -14) - 24*math.Pow(r, -8)) * (p[axis] - q[axis])
					}
				}
			}
			return math.Abs(got.At(i, 0)-want[0])+math.Abs(got.At(i, 1)-want[1])+math.Abs(got.At(i, 2)-want[2]) <= 1e-8
		})
	}

	t := b.Time(func() error {
		return grain.For(space, count.Range(), func(i int) {
			x, y, z := at.At(i, 0), at.At(i, 1), at.At(i, 2)
			var fx, fy, fz float64
			for k := range int(count.At(i)) {
				j := int(neighbor.At(i, k))
				dx, dy, dz := x-at.At(j, 0), y-at.At(j, 1), z-at.At(j, 2)
				if r2 := dx*dx + dy*dy + dz*dz; r2 < ljCutoff*ljCutoff {
					s2 := 1 / r2
					s6 := s2 * s2 * s2
					f := 48 * s6 * (s6 - 0.5) * s2
					fx, fy, fz = fx+dx*f, fy+dy*f, fz+dz*f
				}
			}
			force.Set(i, 0, fx)
			force.Set(i, 1, fy)
			force.Set(i, 2, fz)
		})
	})
	b.Report("lj", t, pairs, "Gpair/s", right())

	harness.Check(grain.Fill(space, force, math.NaN()))
	sum := grain.NewReducer(vector{}, vector.plus)
	t = b.Time(func() error {
		return grain.For(space, count.Range(), func(i int) {
			x, y, z := at.At(i, 0), at.At(i, 1), at.At(i, 2)
			total := grain.Fold(0, int(count.At(i)), sum, func(k int) vector {
				j := int(neighbor.At(i, k))
				dx, dy, dz := x-at.At(j, 0), y-at.At(j, 1), z-at.At(j, 2)
				f := 0.0
				if r2 := dx*dx + dy*dy + dz*dz; r2 < ljCutoff*ljCutoff {
					s2 := 1 / r2
					s6 := s2 * s2 * s2
					f = 48 * s6 * (s6 - 0.5) * s2
				}
				return vector{dx * f, dy * f, dz * f}
			})
			force.Set(i, 0, total.x)
			force.Set(i, 1, total.y)
			force.Set(i, 2, total.z)
		})
	})
	b.Report("lj_fold", t, pairs, "Gpair/s", right())
}

func atomAt(i, side int) (p [3]float64) {
	for axis, cell := range [...]int{i / side / side, i / side % side, i % side} {
		p[axis] = ljSpacing*float64(cell) + 0.2*harness.Uniform(1+axis, i)
	}
	return p
}
