package conformance

import (
	"errors"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"pgregory.net/rapid"
)

// Extents up to 8 are compiled into kernels, so most here are larger: otherwise each shape would be a new kernel.

var layouts = []grain.Layout{grain.LayoutRight, grain.LayoutLeft}

func TestNewViews(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		for range 3 { // the later rounds may get the same memory again
			v := try(grain.NewView2[int](s, "v", 30, 50)).must(t)
			equal(t, download(t, v), make([]int, 1500), "a new view")
			must(t, grain.Fill(s, v, -1))
			v.Free()
		}
		left := try(grain.NewView3[padded](s, "left", 9, 10, 11, grain.LayoutLeft, grain.NoInit)).must(t)
		equal(t, [4]int{left.Stride(0), left.Stride(1), left.Stride(2), left.Len()}, [4]int{1, 9, 90, 990}, "strides and length")
		must(t, grain.Fill(s, left, newPadded(3)))
		equal(t, download(t, left), slices.Repeat([]padded{newPadded(3)}, 990), "a filled view")

		empty := try(grain.NewView3[int](s, "empty", 1<<20, 0, 1<<20)).must(t)
		must(t, grain.Fill(s, empty, 1))
		must(t, grain.Copy(s, empty, empty))
		must(t, grain.For3(s, empty.Range(), func(i, j, k int) { empty.Set(i, j, k, 1) }))
		equal(t, len(download(t, empty)), 0, "the length of an empty view")

		scalar, nothing := try(grain.NewView0[float32](s, "scalar")).must(t), zeros[struct{}](t, s, "nothing", 5)
		must(t, grain.For(s, grain.Range(4, 5), func(i int) {
			scalar.Set(scalar.At() + 2)
			*scalar.Ptr() *= float32(nothing.Len())
			nothing.Set(i, struct{}{})
		}))
		equal(t, download(t, scalar), []float32{10}, "a view of rank 0")
	})
}

func TestBadViews(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		refused(t, s, try(grain.NewView2[int](s, "minus", 3, -2)).err, "minus", "-2")
		refused(t, s, try(grain.NewView2[int8](s, "vast", 1<<32, 1<<32)).err, "vast", "overflow")
		refused(t, s, try(grain.NewView1[int64](s, "vast", 1<<61)).err, "vast", "overflow")
		refused(t, s, try(grain.NewView1[pair[int, [2]*int]](s, "linked", 1)).err, "linked", "pointer")
		refused(t, s, try(grain.Upload(s, "words", []string{"a"})).err, "words", "pointer")
		err := try(grain.NewView1[byte](s, "petabyte", 1<<50)).err
		refused(t, s, err, "petabyte")
		if !errors.Is(err, grain.ErrOutOfMemory) {
			t.Errorf("%v is not ErrOutOfMemory", err)
		}

		v := try(grain.NewView2[int](s, "v", 9, 10)).must(t)
		refused(t, s, grain.Copy(s, v, grain.Wrap2(make([]int, 90), 10, 9)), "v", "[9 10]", "[10 9]")
		for name, f := range map[string]func(){
			"short Wrap":     func() { grain.Wrap2(make([]int, 5), 2, 3) },
			"negative Wrap":  func() { grain.Wrap2(make([]int, 6), -2, -3) },
			"long Slice":     func() { v.Slice(0, 0, 10) },
			"crossed Slice":  func() { v.Slice(1, 5, 4) },
			"negative Slice": func() { v.Slice(1, -1, 4) },
			"Step of 0":      func() { v.Step(0, 0) },
			"Index":          func() { v.Index(0, 9) },
			"dimension":      func() { v.Index(2, 0) },
		} {
			if value, _ := panicOf(f); value == nil {
				t.Errorf("%s does not panic", name)
			}
		}
	})
}

// Element (i, j, …) of each view gets its row-major position, which is what Download must return.
func TestEveryRank(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		for _, layout := range layouts {
			v2, v3 := try(grain.NewView2[int](s, "v2", 15, 48, layout)).must(t), try(grain.NewView3[int](s, "v3", 15, 4, 12, layout)).must(t)
			v4, v5 := try(grain.NewView4[int](s, "v4", 3, 5, 4, 12, layout)).must(t), try(grain.NewView5[int](s, "v5", 3, 5, 4, 2, 6, layout)).must(t)
			v6 := try(grain.NewView6[int](s, "v6", 3, 5, 4, 2, 3, 2, layout)).must(t)
			v7 := try(grain.NewView7[int](s, "v7", 3, 5, 2, 2, 2, 3, 2, layout)).must(t)
			v8 := try(grain.NewView8[int](s, "v8", 3, 1, 5, 2, 2, 2, 3, 2, layout)).must(t)
			must(t, grain.For(s, grain.Range(0, 720), func(n int) {
				a, b, c, d, e, f, g := n/240, n/48%5, n/24%2, n/12%2, n/6%2, n/2%3, n%2
				v8.Set(a, 0, b, c, d, e, f, g, n)
				*v7.Ptr(a, b, c, d, e, f, g) = v8.Index(1, 0).At(a, b, c, d, e, f, g)
				v6.Set(a, b, 2*c+d, e, f, g, v7.At(a, b, c, d, e, f, g))
				v5.Set(a, b, 2*c+d, e, n%6, *v6.Ptr(a, b, 2*c+d, e, f, g))
				v4.Set(a, b, 2*c+d, n%12, v5.At(a, b, 2*c+d, e, n%6))
				v3.Set(n/48, 2*c+d, n%12, v4.Index(3, n%12).Index(0, a).Index(1, 2*c+d).Index(0, b).At())
				v2.Set(n/48, n%48, v3.At(n/48, 2*c+d, n%12))
			}))
			for _, v := range []grain.View[int]{v2, v3, v4, v5, v6, v7, v8} {
				equal(t, download(t, v), sequence(720), "%s in %v", v.Label(), layout)
			}
		}
	})
}

// A cut selects n indices of a dimension: lo, lo+step and so on.
type cut struct{ lo, step, n int }

const uncut = 45 // an extent that holds any drawn cut

func drawCut(t *rapid.T, n int) cut {
	return cut{rapid.IntRange(0, 5).Draw(t, "lo"), rapid.SampledFrom([]int{1, 1, 2, 3}).Draw(t, "step"), n}
}

func drawExtent(t *rapid.T) int { return rapid.IntRange(9, 14).Draw(t, "extent") }

func (c cut) at(i int) int { return c.lo + i*c.step }

func applyCuts[V interface {
	Slice(dim, lo, hi int) V
	Step(dim, k int) V
}](v V, cuts ...cut) V {
	for d, c := range cuts {
		v = v.Slice(d, c.lo, c.at(c.n-1)+1).Step(d, c.step)
	}
	return v
}

func TestPartsOfViews(t *testing.T) {
	property(t, func(t *rapid.T, s *grain.Space) {
		whole := try(grain.NewView3[int32](s, "whole", uncut, uncut, uncut, rapid.SampledFrom(layouts).Draw(t, "layout"))).must(t)
		a, b, c := drawCut(t, drawExtent(t)), drawCut(t, drawExtent(t)), drawCut(t, drawExtent(t))
		part := applyCuts(whole, a, b, c)
		equal(t, part.Shape(), [3]int{a.n, b.n, c.n}, "the shape")
		must(t, grain.For3(s, part.Range(), func(i, j, k int) { *part.Ptr(i, j, k) += int32(1 + (i*b.n+j)*c.n + k) }))
		// The same part, cut inside the kernel.
		must(t, grain.For(s, grain.Range(0, b.n), func(j int) {
			plane := applyCuts(whole.Index(1, b.at(j)), a, c)
			for i := range plane.Extent(0) {
				for k := range plane.Shape()[1] {
					*plane.Index(0, i).Ptr(k) *= -1
				}
			}
		}))
		want, inside := make([]int32, whole.Len()), tabulate(part.Len(), func(n int) int32 { return int32(-1 - n) })
		for n, v := range inside {
			want[(a.at(n/c.n/b.n)*uncut+b.at(n/c.n%b.n))*uncut+c.at(n%c.n)] = v
		}
		equal(t, download(t, whole), want, "the whole")
		equal(t, download(t, part), inside, "the part")
	})
}

func TestCopy(t *testing.T) {
	property(t, func(t *rapid.T, s *grain.Space) {
		draw := func(data []int) grain.View2[int] {
			layout := rapid.SampledFrom(layouts).Draw(t, "layout")
			v := grain.Wrap2(make([]int, len(data)), uncut, uncut, layout)
			switch rapid.SampledFrom([]string{"space", "wrapped", "pinned"}).Draw(t, "memory") {
			case "space":
				v = try(grain.NewView2[int](s, "v", uncut, uncut, layout)).must(t)
			case "pinned":
				v = try(grain.NewView2[int](s, "v", uncut, uncut, layout, grain.Pinned)).must(t)
			}
			must(t, grain.Copy(s, v, grain.Wrap2(data, uncut, uncut)))
			return v
		}
		from, want := noise(uncut*uncut, 1<<40), sequence(uncut*uncut)
		src, dst := draw(from), draw(want)
		if rapid.Bool().Draw(t, "overlap") {
			dst, want = src, slices.Clone(from)
		}
		m, n := drawExtent(t), drawExtent(t)
		a, b, c, d := drawCut(t, m), drawCut(t, n), drawCut(t, m), drawCut(t, n)
		must(t, wait(s, grain.Copy(s, applyCuts(dst, a, b), applyCuts(src, c, d))))
		for k := range m * n {
			want[a.at(k/n)*uncut+b.at(k%n)] = from[c.at(k/n)*uncut+d.at(k%n)]
		}
		equal(t, download(t, dst), want, "after Copy")

		must(t, wait(s, grain.Fill(s, applyCuts(dst, c, b), -7)))
		for k := range m * n {
			want[c.at(k/n)*uncut+b.at(k%n)] = -7
		}
		equal(t, download(t, dst), want, "after Fill")
	})
}

func TestLongOverlappingCopy(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		const n = 200_000
		want := sequence(n + 7)
		v := upload(t, s, "v", want)
		for _, c := range [][2]int{{7, 0}, {0, 1}, {3, 3}} {
			must(t, grain.Copy(s, v.Slice(0, c[0], c[0]+n), v.Slice(0, c[1], c[1]+n)))
			copy(want[c[0]:c[0]+n], want[c[1]:])
			equal(t, download(t, v), want, "to %d from %d", c[0], c[1])
		}
	})
}

func TestCopyAndHostMemory(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		const n = 100_000
		data, v, pinned := sequence(n), zeros[int](t, s, "v", n), try(grain.NewView1[int](s, "pinned", n, grain.Pinned)).must(t)
		must(t, grain.Copy(s, v, grain.Wrap1(data)))
		clear(data)
		must(t, grain.For(s, v.Range(), func(i int) { *v.Ptr(i) *= 2 }))
		must(t, grain.Copy(s, grain.Wrap1(data), v))
		equal(t, data, tabulate(n, double), "Go's memory, with no Fence")
		must(t, wait(s, grain.Copy(s, pinned, v)))
		equal(t, tabulate(n, pinned.At), data, "pinned memory, after Fence")

		left := try(grain.NewView2[int](s, "left", 9, 10, grain.LayoutLeft)).must(t)
		must(t, grain.Copy(s, left, grain.Wrap2(sequence(90), 9, 10)))
		mirror := try(left.Mirror()).must(t)
		equal(t, [3]int{mirror.Stride(0), mirror.Stride(1), mirror.At(8, 3)}, [3]int{1, 9, 83}, "the mirror's strides and an element")
		mirror.Set(0, 0, -1)
		equal(t, download(t, left)[0], choose(s.IsHost(), -1, 0), "the original, after a store to its mirror")

		resized := try(left.Slice(0, 1, 9).Resize(11, 9)).must(t)
		equal(t, download(t, resized), tabulate(99, func(k int) int { return choose(k/9 < 8, 10*(k/9+1)+k%9, 0) }), "after Resize")
	})
}

func TestSlabToHostAndBack(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		for _, layout := range layouts {
			v, host := try(grain.NewView3[int](s, "v", 8, 8, 8, layout)).must(t), make([]int, 64)
			must(t, grain.For3(s, v.Range(), func(i, j, k int) { v.Set(i, j, k, 64*i+8*j+k) }))
			must(t, grain.Copy(s, grain.Wrap2(host, 8, 8), v.Index(0, 1)))
			equal(t, total(host), 6112, "the slab's sum in %v", layout)
			for i := range host {
				host[i] = -host[i]
			}
			must(t, grain.Copy(s, v.Index(0, 1), grain.Wrap2(host, 8, 8)))
			equal(t, download(t, v), tabulate(512, func(n int) int { return choose(n/64 == 1, -n, n) }), "the view in %v", layout)
		}
	})
}

func total[T integer | float](xs []T) T { return fold(xs, 0, func(a, b T) T { return a + b }) }

func TestViewBeyond32Bits(t *testing.T) {
	if os.Getenv("GRAIN_TEST_LARGE") == "" {
		t.Skip("needs over 4 GiB on each space: set GRAIN_TEST_LARGE")
	}
	alone(t, func(t *testing.T, s *grain.Space) {
		const rows, columns = 1<<16 + 3, 1 << 16
		const n = rows * columns
		v := zeros[uint8](t, s, "v", n)
		must(t, grain.For(s, v.Range(), func(i int) { *v.Ptr(i) += uint8(1 + i>>31) }))
		sum, err := grain.Reduce(s, v.Range(), grain.Sum[int](), func(i int) int { return int(v.At(i)) })
		equal(t, try(sum, err).must(t), 3<<31+3*(n-1<<32), "the sum")
		equal(t, download(t, v.Slice(0, math.MaxUint32, math.MaxUint32+2)), []uint8{2, 3}, "around 2³²")
		equal(t, download(t, v.Step(0, 1<<31)), []uint8{1, 2, 3}, "with a stride of 2³¹")
		e := failure(t, s, grain.For(s, grain.Range(n-5, n+1), func(i int) { v.Set(i, 0) }))
		equal(t, [2][]int{e.Index, e.Extent}, [2][]int{{n}, {n}}, "the index and extent")
		v.Free()

		m := try(grain.NewView2[uint8](s, "m", rows, columns)).must(t)
		defer m.Free()
		must(t, grain.For2(s, m.Range(), func(i, j int) { *m.Ptr(i, j) += uint8(i%251 + j) }))
		equal(t, download(t, m.Index(1, 1)), tabulate(rows, func(i int) uint8 { return uint8(i%251 + 1) }), "a column")
	})
}
