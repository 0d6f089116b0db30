package conformance

import (
	"testing"

	"github.com/grainhpc/grain"
)

// The kernels here have loops whose loads are shared, so that several points or turns are run as one.
// The ranges are large enough for a GPU to do that, and no block of points divides them.

func TestBlocksOfPointsHaveEachEffectOnce(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		const rows, columns = 523, 391
		depth := len(sequence(11))
		both(t, s, func(x *trial) {
			a, b := view(x, "a", noise(rows*depth, 100)), view(x, "b", noise(depth*columns, 99))
			c := view(x, "c", noise(rows*columns, 7))
			product := func(i, j int) (sum int) {
				for k := range depth {
					sum += a.At(i*depth+k) * b.At(k*columns+j)
				}
				return sum
			}
			x.For2(rows, columns, func(i, j int) { *c.Ptr(i*columns + j) += product(i, j) })
			x.For2(rows, columns, func(i, j int) {
				if old, sum := c.At(i*columns+j), product(i, j); sum%3 != 0 {
					c.Set(i*columns+j, old+1)
				}
			})
			x.For2(rows, columns, func(i, j int) {
				if product(i, j)%2 != 0 {
					*c.Ptr(i*columns + j) *= 3
				}
			})
			x.For2(rows, columns, func(i, j int) {
				for k := range depth {
					*c.Ptr(i*columns + j) += a.At(i*depth+k) ^ b.At(k*columns+j)
				}
			})
			x.For(rows*columns, func(i int) {
				sum := c.At(i)
				for k := range depth {
					sum += a.At(k) * i
				}
				c.Set(i, sum)
			})
		})
	})
}

func TestTurnsOfANestKeepTheirOrder(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		const n, most = 70, 19
		features := len(sequence(5))
		both(t, s, func(x *trial) {
			points, centres := view(x, "points", noise(n*features, 4)), view(x, "centres", noise(most*features, 3))
			nearest, distances := view(x, "nearest", make([]int, n)), view(x, "distances", make([]int, n*most))
			distance := func(i, c int) (sum int) {
				for f := range features {
					d := points.At(i*features+f) - centres.At(c*features+f)
					sum += d * d
				}
				return sum
			}
			for _, count := range []int{0, 7, 8, most} {
				x.For(n, func(i int) { // there are many ties, of which the first wins
					best, least := -1, 1000
					for c := range count {
						d := distance(i, c)
						if distances.Set(i*most+c, d); d < least {
							best, least = c, d
						}
					}
					nearest.Set(i, best)
				})
				x.For(n, func(i int) { // each turn changes what the next one reads
					for c := range count {
						points.Set(i*features, distance(i, c)%5)
					}
				})
			}
		})
	})
}

func TestTheFirstOfSeveralGathersFails(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		first, second, empty := zeros[int](t, s, "first", 4), zeros[int](t, s, "second", 5), zeros[int](t, s, "empty", 0)
		for _, c := range []struct {
			indices []int
			want    string
		}{
			{[]int{4, 1 << 50, 0}, "first"},
			{[]int{3, 1 << 50, 0}, "second"},
			{[]int{3, 5}, "second"},
			{[]int{3, 4}, "index"},
			{[]int{3, 4, -1 << 50}, "empty"},
		} {
			index, out := upload(t, s, "index", c.indices), zeros[int](t, s, "out", 1)
			e := failure(t, s, grain.For(s, out.Range(), func(i int) {
				out.Set(i, first.At(index.At(i))+second.At(index.At(i+1))+empty.At(index.At(i+2)))
			}))
			if e.View != c.want {
				t.Errorf("the indices %v fail in %q, want %q: %v", c.indices, e.View, c.want, e)
			}
		}
	})
}
