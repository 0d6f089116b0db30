package conformance

import (
	"math"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"pgregory.net/rapid"
)

func TestMDRangeVisitsEachPointOnce(t *testing.T) {
	t.Parallel()
	t.Run("2", func(t *testing.T) { property(t, visitsOnce[[2]int](150)) })
	t.Run("3", func(t *testing.T) { property(t, visitsOnce[[3]int](35)) })
	t.Run("4", func(t *testing.T) { property(t, visitsOnce[[4]int](13)) })
	t.Run("5", func(t *testing.T) { property(t, visitsOnce[[5]int](8)) })
	t.Run("6", func(t *testing.T) { property(t, visitsOnce[[6]int](6)) })
}

func visitsOnce[I grain.Index](longest int) func(*rapid.T, *grain.Space) {
	return func(t *rapid.T, s *grain.Space) {
		var lo, hi, tile I
		n, far := 1, rapid.SampledFrom([]int{0, 0, 0, math.MaxInt32, math.MinInt + 1000}).Draw(t, "far")
		for d := range len(lo) {
			// No two dimensions share a bound, so that swapping any two shows.
			lo[d] = far + choose(d%2 == 0, -1, 1)*(10*d+rapid.IntRange(1, 9).Draw(t, "lo"))
			hi[d] = lo[d] + longest - rapid.IntRange(0, longest-1).Draw(t, "shorter")
			tile[d] = rapid.SampledFrom([]int{1, 2, 3, 7, 32, 5000, math.MaxInt}).Draw(t, "tile")
			n *= hi[d] - lo[d]
		}
		p := grain.MDRange(lo, hi)
		if rapid.Bool().Draw(t, "tiled") {
			p = p.Tile(tile)
		}
		if rapid.Bool().Draw(t, "ordered") {
			p = p.Iterate(rapid.SampledFrom(layouts).Draw(t, "order"))
		}
		position := func(at I) (k int) {
			for d := range len(at) {
				if at[d] < lo[d] || at[d] >= hi[d] {
					panic("the point is outside the range")
				}
				k = k*(hi[d]-lo[d]) + at[d] - lo[d]
			}
			return k
		}
		visits := zeros[int](t, s, "visits", n)
		must(t, grain.For(s, p, func(at I) { *visits.Ptr(position(at)) += 1 }))
		equal(t, download(t, visits), tabulate(n, func(int) int { return 1 }), "visits")
		sum, err := grain.Reduce(s, p, grain.Sum[uint64](), func(at I) uint64 { return hash(position(at)) })
		equal(t, try(sum, err).must(t), total(tabulate(n, hash)), "the sum")
	}
}

func TestUnpackedPoints(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		// Each range has one point, whose coordinates are the digits of the result.
		r2, r3 := grain.MDRange([2]int{1, 2}, [2]int{2, 3}), grain.MDRange([3]int{1, 2, 3}, [3]int{2, 3, 4})
		r4, r5 := grain.MDRange([4]int{1, 2, 3, 4}, [4]int{2, 3, 4, 5}), grain.MDRange([5]int{1, 2, 3, 4, 5}, [5]int{2, 3, 4, 5, 6})
		r6 := grain.MDRange([6]int{1, 2, 3, 4, 5, 6}, [6]int{2, 3, 4, 5, 6, 7})
		out, sum, want := zeros[int](t, s, "out", 5), grain.Sum[int](), []int{12, 123, 1234, 12345, 123456}
		must(t, grain.For2(s, r2, func(a, b int) { out.Set(0, digitsOf(10, a, b)) }))
		must(t, grain.For3(s, r3, func(a, b, c int) { out.Set(1, digitsOf(10, a, b, c)) }))
		must(t, grain.For4(s, r4, func(a, b, c, d int) { out.Set(2, digitsOf(10, a, b, c, d)) }))
		must(t, grain.For5(s, r5, func(a, b, c, d, e int) { out.Set(3, digitsOf(10, a, b, c, d, e)) }))
		must(t, grain.For6(s, r6, func(a, b, c, d, e, f int) { out.Set(4, digitsOf(10, a, b, c, d, e, f)) }))
		equal(t, download(t, out), want, "For2 … For6")
		equal(t, []int{
			try(grain.Reduce2(s, r2, sum, func(a, b int) int { return digitsOf(10, a, b) })).must(t),
			try(grain.Reduce3(s, r3, sum, func(a, b, c int) int { return digitsOf(10, a, b, c) })).must(t),
			try(grain.Reduce4(s, r4, sum, func(a, b, c, d int) int { return digitsOf(10, a, b, c, d) })).must(t),
			try(grain.Reduce5(s, r5, sum, func(a, b, c, d, e int) int { return digitsOf(10, a, b, c, d, e) })).must(t),
			try(grain.Reduce6(s, r6, sum, func(a, b, c, d, e, f int) int { return digitsOf(10, a, b, c, d, e, f) })).must(t),
		}, want, "Reduce2 … Reduce6")
	})
}

func TestEachDimensionHasItsOwnBounds(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		p := grain.MDRange([4]int{0, 0, 1, 3}, [4]int{2, 2, 4, 5})
		for _, order := range layouts {
			// The imaginary part counts the points.
			got, err := grain.Reduce4(s, p.Iterate(order), grain.NewReducer(0, func(a, b complex128) complex128 { return a + b }),
				func(a, b, c, d int) complex128 { return complex(float64(1000*a+100*b+10*c+d), 1) })
			equal(t, try(got, err).must(t), 13_764+24i, "%v", order)
		}
	})
}

// One long dimension must fit a GPU's grid, whichever it is.
func TestLopsidedRange(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		for _, c := range cross([][2]int{{2, 131_072}, {131_072, 2}}, layouts) {
			a := try(grain.NewView2[int](s, "a", c.A[0], c.A[1], c.B)).must(t)
			must(t, grain.For2(s, a.Range(), func(i, j int) { a.Set(i, j, i+j) }))
			equal(t, try(grain.Reduce2(s, a.Range(), grain.Sum[int](), a.At)).must(t), 17_179_869_184, "%v", c)
		}
	})
}

func TestEmptyAndBackwardRanges(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		ran := zeros[int](t, s, "ran", 1)
		mark := func([2]int) { ran.Set(0, 1) }
		for _, hi := range [][2]int{{100, 105}, {105, 100}, {100, math.MaxInt}} {
			must(t, grain.For(s, grain.MDRange([2]int{100, 100}, hi), mark))
		}
		refused(t, s, grain.For(s, grain.MDRange([2]int{100, 100}, [2]int{95, 105}).Label("back"), mark), "back", "dimension 0", "100", "95")
		refused(t, s, grain.For(s, grain.MDRange([2]int{3, 7}, [2]int{3, -2}), mark), "dimension 1", "7", "-2")
		refused(t, s, grain.For(s, grain.MDRange([2]int{}, [2]int{1 << 32, 1 << 32}).Label("vast"), mark), "vast")
		backward := grain.Range(12, 11).Label("back")
		refused(t, s, grain.For(s, backward, func(int) { ran.Set(0, 1) }), "back", "12", "11")
		refused(t, s, try(grain.Reduce(s, backward, grain.Sum[int](), double)).err, "back", "12", "11")
		refused(t, s, try(grain.Scan(s, backward, grain.Sum[int](), double, func(_, _, _ int) {})).err, "back", "12", "11")
		equal(t, download(t, ran), []int{0}, "whether a body ran")
	})
}

func TestIterationOrder(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		if !strings.HasPrefix(s.Name(), "serial") {
			t.Skip("only one thread shows the order of its points")
		}
		fastest := func(v grain.View2[int], p grain.MDRangePolicy[[2]int]) grain.Layout {
			clock := try(grain.NewView0[int](s, "clock")).must(t)
			must(t, grain.For2(s, p, func(i, j int) { v.Set(i, j, grain.AtomicFetchAdd(clock.Ptr(), 1)) }))
			return choose(v.At(1, 0) < v.At(0, 1), grain.LayoutLeft, grain.LayoutRight)
		}
		for _, layout := range layouts {
			v := try(grain.NewView2[int](s, "v", 9, 10, layout)).must(t)
			for _, order := range layouts {
				equal(t, fastest(v, v.Range().Iterate(order)), order, "Iterate(%v) over %v", order, layout)
			}
			if compiled(s) {
				equal(t, fastest(v, grain.MDRange([2]int{}, v.Shape())), layout, "the default over %v", layout)
			}
		}
	})
}

// grid3 returns a view with the given row-major contents.
func grid3[T any](t reporter, s *grain.Space, shape [3]int, layout grain.Layout, data []T) grain.View3[T] {
	t.Helper()
	v := try(grain.NewView3[T](s, "grid", shape[0], shape[1], shape[2], layout)).must(t)
	must(t, grain.Copy(s, v, grain.Wrap3(data, shape[0], shape[1], shape[2])))
	return v
}

// These kernels tempt a back end to merge dimensions, to tile and to reuse neighbours, which only some ranges allow.
func TestElementwiseAndStencil(t *testing.T) {
	property(t, func(t *rapid.T, s *grain.Space) {
		var shape, lo, hi [3]int
		for d := range shape {
			shape[d] = rapid.IntRange(9, 40).Draw(t, "extent")
			lo[d], hi[d] = rapid.IntRange(0, 1).Draw(t, "lo"), shape[d]-rapid.IntRange(0, 1).Draw(t, "short")
		}
		n, order := shape[0]*shape[1]*shape[2], rapid.SampledFrom([][2]int{{0, 0}, {1, 1}, {0, 1}}).Draw(t, "layouts")
		data, want := converted[float32](noise(n, 100)), make([]float32, n)
		in, out := grid3(t, s, shape, layouts[order[0]], data), grid3(t, s, shape, layouts[order[1]], want)
		run := func(lo, hi [3]int, kernel func(in, out grain.View3[float32]) func(i, j, k int)) {
			must(t, grain.For3(s, grain.MDRange(lo, hi), kernel(in, out)))
			body := kernel(grain.Wrap3(data, shape[0], shape[1], shape[2]), grain.Wrap3(want, shape[0], shape[1], shape[2]))
			for i := lo[0]; i < hi[0]; i++ {
				for j := lo[1]; j < hi[1]; j++ {
					for k := lo[2]; k < hi[2]; k++ {
						body(i, j, k)
					}
				}
			}
			equal(t, download(t, out), want, "from %v to %v", lo, hi)
		}
		run(lo, hi, func(in, out grain.View3[float32]) func(i, j, k int) {
			return func(i, j, k int) { out.Set(i, j, k, in.At(i, j, k)+1) }
		})
		sum, err := grain.Reduce3(s, grain.MDRange(lo, hi), grain.Sum[int](), func(i, j, k int) int { return int(out.At(i, j, k)) })
		equal(t, try(sum, err).must(t), int(total(want)), "the sum")
		run([3]int{1, 1, 1}, [3]int{shape[0] - 1, shape[1] - 1, shape[2] - 1}, func(in, out grain.View3[float32]) func(i, j, k int) {
			return func(i, j, k int) {
				*out.Ptr(i, j, k) += in.At(i-1, j, k) + 2*in.At(i+1, j, k) + 3*in.At(i, j-1, k) + 4*in.At(i, j+1, k) + 5*in.At(i, j, k-1) + 6*in.At(i, j, k+1)
			}
		})
	})
}

// A short dimension is a constant of the compiled kernel, which must not then be used for another.
func TestShortExtents(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		for _, width := range []int{3, 1, 8, 9, 3} {
			v, sums := try(grain.NewView2[int](s, "v", 50, width)).must(t), zeros[int](t, s, "sums", 50)
			must(t, grain.Copy(s, v, grain.Wrap2(sequence(50*width), 50, width)))
			must(t, grain.For(s, sums.Range(), func(i int) {
				for j := range v.Extent(1) {
					*sums.Ptr(i) += v.At(i, j)
				}
			}))
			equal(t, download(t, sums), tabulate(50, func(i int) int { return i*width*width + width*(width-1)/2 }), "width %d", width)
		}
	})
}
