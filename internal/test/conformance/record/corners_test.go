package record

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/test/ptxsim"
)

// A stock makes the views of one copy of a case, and keeps them to be compared.
type stock struct {
	t     *testing.T
	space *grain.Space
	views []grain.View1[float32]
}

// line returns a new view, with different numbers from the others.
func (k *stock) line(n int) grain.View1[float32] {
	elements := make([]float32, n)
	for i := range elements {
		elements[i] = float32((i*i+len(k.views))%1009) / 1009
	}
	v, err := grain.Upload(k.space, "line", elements)
	check(k.t, err)
	k.views = append(k.views, v)
	return v
}

// shaped returns another view on the memory of v, from some of its elements on.
func shaped[V grain.View[T], T any](k *stock, v grain.View1[float32], first int, shape, strides []int) V {
	w, err := grain.ViewOf[V](grain.WindowOf(v), 4*first, shape, strides)
	check(k.t, err)
	return w
}

func (k *stock) plane(rows, columns int) grain.View2[float32] {
	return shaped[grain.View2[float32]](k, k.line(rows*columns), 0, []int{rows, columns}, []int{columns, 1})
}

func (k *stock) bits() (all []uint32) {
	for _, v := range k.views {
		elements, err := v.Download()
		check(k.t, err)
		for _, x := range elements {
			all = append(all, math.Float32bits(x))
		}
	}
	return all
}

// smooth sets the interior of dst from the neighbours in src.
func smooth(s *grain.Space, dst, src grain.View2[float32]) error {
	return grain.For2(s, grain.MDRange([2]int{1, 1}, [2]int{dst.Extent(0) - 1, dst.Extent(1) - 1}), func(i, j int) {
		dst.Set(i, j, 0.3*src.At(i-1, j)+0.7*src.At(i+1, j+1))
	})
}

// corners are launches at the edges of what can be fused, with the kernels that a replay of them takes.
var corners = []struct {
	name    string
	kernels int64
	make    func(k *stock) func(*grain.Space) error
}{
	{"the last cell of a line is not whole", 1, func(k *stock) func(*grain.Space) error {
		const n = 1000
		fine, coarse, sums := k.line(2*n+1), k.line(n+1), k.line(n+1)
		return func(s *grain.Space) error {
			return errors.Join(
				grain.For(s, grain.Range(1, n+1), func(i int) { coarse.Set(i, fine.At(2*i-1)+fine.At(2*i)) }),
				grain.For(s, grain.Range(2, n+1), func(i int) { sums.Set(i, coarse.At(i-1)+coarse.At(i)) }))
		}
	}},
	{"the last plane lacks many rows", 1, func(k *stock) func(*grain.Space) error {
		const rows, columns, few = 40, 70, 10
		all, a, b := k.line((2*rows+few)*columns), k.plane(rows, columns), k.plane(rows, columns)
		planes := shaped[grain.View3[float32]](k, all, 0, []int{2, rows, columns}, []int{rows * columns, columns, 1})
		tail := shaped[grain.View2[float32]](k, all, (2*rows-1)*columns, []int{1 + few, columns}, []int{columns, 1})
		return func(s *grain.Space) error {
			return errors.Join(
				grain.For2(s, a.Range(), func(i, j int) {
					x := planes.At(0, i, j)
					if i < few {
						x += tail.At(i+1, j)
					}
					a.Set(i, j, x)
				}),
				smooth(s, b, a))
		}
	}},
	{"no point meets a condition", 1, func(k *stock) func(*grain.Space) error {
		a, b, c := k.plane(20, 40), k.plane(20, 40), k.plane(20, 40)
		lo, hi := a.Extent(0), 3
		return func(s *grain.Space) error {
			return errors.Join(
				grain.For2(s, a.Range(), func(i, j int) {
					x := a.At(i, j)
					if lo < j && j < hi {
						x += a.At(i, j-1)
					}
					b.Set(i, j, x)
				}),
				smooth(s, c, b))
		}
	}},
	{"a cell has many components to copy home", 2, func(k *stock) func(*grain.Space) error {
		const n, components = 100, 48
		cells := shaped[grain.View2[int8]](k, k.line(n*components/4), 0, []int{n, components}, []int{components, 1})
		sums := shaped[grain.View1[int8]](k, k.line(n/4), 0, []int{n}, []int{1})
		return func(s *grain.Space) error {
			return errors.Join(
				grain.For(s, grain.Range(1, n-1), func(i int) { sums.Set(i, cells.At(i-1, 0)+cells.At(i+1, 0)) }),
				grain.For(s, sums.Range(), func(i int) {
					x := sums.At(i)
					two := func(c int) { *cells.Ptr(i, c), *cells.Ptr(i, c+1) = x, -x }
					eight := func(c int) { two(c); two(c + 2); two(c + 4); two(c + 6) }
					sixteen := func(c int) { eight(c); eight(c + 8) }
					sixteen(0)
					sixteen(16)
					sixteen(32)
				}))
		}
	}},
	{"the arguments together are too many", 2, func(k *stock) func(*grain.Space) error {
		a, largest := k.line(500), shaped[grain.View0[float32]](k, k.line(1), 0, nil, nil)
		var w, x, y, z [252]float32
		for i := range w {
			w[i], x[i] = float32(i), 0.5
		}
		join := grain.NewReducer(0, func(p, q float32) float32 { return max(p, q) + y[int(p)&127] + z[int(q)&127] })
		return func(s *grain.Space) error {
			return errors.Join(
				grain.For(s, a.Range(), func(i int) { a.Set(i, w[i&127]*x[i&63]) }),
				grain.ReduceInto(s, a.Range(), join, largest, func(i int) float32 { return a.At(i) }))
		}
	}},
	{"the local arrays together are too large", 2, func(k *stock) func(*grain.Space) error {
		views := [...]grain.View1[float32]{k.line(2), k.line(2)}
		return func(s *grain.Space) (err error) {
			for _, v := range views {
				err = errors.Join(err, grain.For(s, v.Range(), func(i int) {
					var table [40000]float32
					table[i&1] = v.At(i)
					v.Set(i, 1+table[i&2])
				}))
			}
			return err
		}
	}},
}

func TestCornersOfFusion(t *testing.T) {
	eagerly(t)
	for _, c := range corners {
		t.Run(c.name, func(t *testing.T) {
			s := ptxsim.Open(t)
			launched, recorded := &stock{t: t, space: s}, &stock{t: t, space: s}
			check(t, c.make(launched)(s))
			if counts := replayed(t, s, c.make(recorded)); counts.Launches != c.kernels {
				t.Errorf("a replay takes %d kernels, want %d", counts.Launches, c.kernels)
			}
			if !slices.Equal(recorded.bits(), launched.bits()) {
				t.Error("the replay differs from the launches")
			}
		})
	}
}
