//go:build long

package selection

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
	"github.com/grainhpc/grain/internal/test/testspace"
)

// The floats are those that IEEE 754 fixes, so a device that fuses, approximates or flushes to zero gives other bits.
func TestForRange(t *testing.T) {
	type results struct {
		Unfused, Root float64
		Ratio, Tiny   float32
		Short         int16
	}
	at := func(i int) results {
		x := 1 + float64(noise(i))/997
		return results{float64(x*x) - x, math.Sqrt(x), 1 / float32(x), float32(x) * 0x1p-140, -int16(i) >> 3}
	}
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		out := zeros[results](t, s, "out", n)
		must(t, grain.For(s, out.Range(), func(i int) { out.Set(i, at(i)) }))
		if testspace.MayFlush(s, at(0)) {
			t.Skip("the device does not keep subnormal numbers")
		}
		holds(t, out, at)
	})
}

func TestForMDRange(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		for _, order := range []grain.Layout{grain.LayoutLeft, grain.LayoutRight} {
			out, err := grain.NewView3[int](s, "out", 67, 45, 131)
			must(t, err)
			box := grain.MDRange([3]int{-2, 0, 5}, [3]int{65, 45, 136}).Iterate(order)
			must(t, grain.For3(s, box, func(i, j, k int) { *out.Ptr(i+2, j, k-5) += 1e6*i + 1e3*j + k }))
			holds(t, out, func(p int) int { return 1e6*(p/131/45-2) + 1e3*(p/131%45) + p%131 + 5 })
		}
	})
}

func TestReduceRange(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		data := make([]float64, n)
		for i := range data {
			data[i] = float64(noise(i))
		}
		x, err := grain.Upload(s, "x", data)
		must(t, err)
		dot, err := grain.Reduce(s, x.Range(), grain.Sum[float64](), func(i int) float64 { return x.At(i) * x.At(n-1-i) })
		must(t, err)
		equal(t, "the sum", dot, float64(sumOf(0, n, func(i int) int { return noise(i) * noise(n-1-i) })))
	})
}

// Every value is above zero, so the result shows a reduction that starts from there.
func TestReduceMDRange(t *testing.T) {
	const rows, columns = 1013, 517
	value := func(i, j int) grain.Loc[int] {
		return grain.Loc[int]{Value: 1 + noise(i*columns+j), Index: i*columns + j}
	}
	want := value(0, 0)
	for p := range rows * columns {
		if v := value(p/columns, p%columns); v.Value < want.Value {
			want = v
		}
	}
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		got, err := grain.Reduce2(s, grain.MDRange([2]int{}, [2]int{rows, columns}), grain.MinLoc[int](), value)
		must(t, err)
		equal(t, "the least", got, want)
	})
}

// The kernel has more arguments than OpenMP's run time for GPUs can pass one by one.
func TestReduceInto(t *testing.T) {
	lo, hi := [6]int{0, -1, 2, 0, 1, 3}, [6]int{9, 9, 13, 12, 10, 16}
	a, b, c, d, e, f := noise(1), noise(2), noise(3), noise(4), noise(5), noise(6)
	value := func(p [6]int) int { return noise(a*p[0] + b*p[1] + c*p[2] + d*p[3] + e*p[4] + f*p[5]) }
	want := -sumOf(0, 9*10*11*12*9*13, func(i int) int {
		var p [6]int
		for dim := range p {
			i, p[dim] = i/(hi[dim]-lo[dim]), lo[dim]+i%(hi[dim]-lo[dim])
		}
		return value(p)
	})
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		result, err := grain.NewView0[int](s, "result")
		must(t, err)
		negated := grain.Sum[int]().Finally(func(sum int) int { return -sum })
		must(t, grain.ReduceInto(s, grain.MDRange(lo, hi), negated, result, value))
		holds(t, result, func(int) int { return want })
	})
}

func TestReduceArray(t *testing.T) {
	want := make([]float64, 1000)
	for i := range n {
		want[noise(i)] += float64(i % 5)
	}
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		bins := zeros[float64](t, s, "bins", len(want))
		must(t, grain.ReduceArray(s, grain.Range(0, n), grain.Sum[float64](), bins, func(i int, acc []float64) { acc[noise(i)] += float64(i % 5) }))
		holds(t, bins, func(i int) float64 { return want[i] })
	})
}

func TestScan(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		prefixes := zeros[affine](t, s, "prefixes", n)
		total, err := grain.Scan(s, prefixes.Range(), compose, newAffine, func(i int, before, _ affine) { prefixes.Set(i, before) })
		must(t, err)
		all := unchanged
		holds(t, prefixes, func(i int) (before affine) {
			before, all = all, then(all, newAffine(i))
			return before
		})
		equal(t, "the total", total, all)
	})
}

func TestAtomics(t *testing.T) {
	const points = 20_011
	type sums struct{ Count, Noise, Index int } // too wide for any device's own atomics
	want := sums{points, sumOf(0, points, noise), points * (points - 1) / 2}
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		ints, doubles := zeros[int](t, s, "ints", 3), zeros[float64](t, s, "doubles", 2)
		floats, wide := zeros[float32](t, s, "floats", 2), zeros[sums](t, s, "wide", 100)
		must(t, grain.For(s, grain.Range(0, points), func(i int) {
			grain.AtomicFetchAdd(ints.Ptr(0), noise(i))
			grain.AtomicFetchMin(ints.Ptr(1), -i)
			grain.AtomicFetchOr(ints.Ptr(2), 1<<(i%40))
			grain.AtomicFetchAdd(doubles.Ptr(0), float64(noise(i)))
			grain.AtomicFetchMax(doubles.Ptr(1), float64(i))
			grain.AtomicFetchAdd(floats.Ptr(0), 0.5)
			if i < 100 {
				grain.AtomicFetchAdd(floats.Ptr(1), 0x1p-149)
			}
			grain.AtomicUpdate(wide.Ptr(noise(i)%100), func(s sums) sums { return sums{s.Count + 1, s.Noise + noise(i), s.Index + i} })
		}))
		holds(t, ints, func(i int) int { return []int{want.Noise, 1 - points, 1<<40 - 1}[i] })
		holds(t, doubles, func(i int) float64 { return []float64{float64(want.Noise), points - 1}[i] })
		wanted := []float32{0.5 * points, 100 * 0x1p-149}
		if testspace.MayFlush(s, wanted) {
			floats = floats.Slice(0, 0, 1)
		}
		holds(t, floats, func(i int) float32 { return wanted[i] })
		all, err := wide.Download()
		must(t, err)
		var got sums
		for _, s := range all {
			got = sums{got.Count + s.Count, got.Noise + s.Noise, got.Index + s.Index}
		}
		equal(t, "the sums", got, want)
	})
}

// Later tiles wait for the one that fails.
func TestFailureInScan(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		x := zeros[int](t, s, "x", 2)
		scan := func(culprit int) error {
			total, err := grain.Scan(s, grain.Range(0, n), grain.Sum[int](), func(i int) int {
				if i == culprit {
					return x.At(10)
				}
				return 1
			}, func(int, int, int) {})
			if err == nil {
				equal(t, "the total", total, n)
			}
			return err
		}
		outOfRange(t, scan(n/3))
		must(t, scan(-1))
	})
}

// outOfRange checks that err is that of x.At(10), where x has two elements.
func outOfRange(t *testing.T, err error) {
	t.Helper()
	e, ok := errors.AsType[*grain.KernelError](err)
	if !ok || e.View != "x" || !slices.Equal(e.Index, []int{10}) || !slices.Equal(e.Extent, []int{2}) {
		t.Fatalf("got error %v, want that index 10 is outside x, of length 2", err)
	}
}
