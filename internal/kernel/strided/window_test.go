package strided

import (
	"maps"
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"
)

func window[T any, P Point](a Array[T, P]) Window {
	var shape, stride []int
	for d := 0; d < len(a.Shape); d++ {
		shape, stride = append(shape, a.Shape[d]), append(stride, a.Stride[d])
	}
	return NewWindow(unsafe.Pointer(a.Data), a.Block, int(unsafe.Sizeof(*a.Data)), shape, stride)
}

func slice[T any, P Point](a Array[T, P], dim, lo, hi int) Array[T, P] {
	shape, offset := Slice(nil, a.Shape, a.Stride, dim, lo, hi)
	return Array[T, P]{Data: Advance(a.Data, offset), Shape: shape, Stride: a.Stride}
}

func step[T any, P Point](a Array[T, P], dim, k int) Array[T, P] {
	a.Shape, a.Stride = Step(nil, a.Shape, a.Stride, dim, k)
	return a
}

func column[T any](a Array[T, [2]int], j int) Array[T, [1]int] {
	shape, stride, offset := Index[[1]int](nil, a.Shape, a.Stride, 1, j)
	return Array[T, [1]int]{Data: Advance(a.Data, offset), Shape: shape, Stride: stride}
}

// offsets returns where each element of w starts in buffer, in row-major order.
func offsets(w Window, buffer []byte) []int {
	all := []int{int(uintptr(w.Data) - uintptr(unsafe.Pointer(&buffer[0])))}
	for d, n := range w.Extents() {
		var next []int
		for _, at := range all {
			for i := range n {
				next = append(next, at+i*w.Stride[d]*w.Size)
			}
		}
		all = next
	}
	return all
}

// randomWindow returns a window with any strides, on the first 4 KiB of buffer.
func randomWindow(r *rand.Rand, buffer []byte) Window {
	w := window(Array[byte, [0]int]{Data: &buffer[r.IntN(64)]})
	w.Size, w.Rank = 1+r.IntN(4), r.IntN(4)
	for d := range w.Rank {
		w.Shape[d], w.Stride[d] = 1+r.IntN(4), 1+r.IntN(16)
	}
	return w
}

func TestOverlapIsExact(t *testing.T) {
	r, buffer := rand.New(rand.NewPCG(1, 2)), make([]byte, 4096)
	seen := map[bool]int{}
	for range 20000 {
		a, b := randomWindow(r, buffer), randomWindow(r, buffer)
		want := false
		for _, x := range offsets(a, buffer) {
			for _, y := range offsets(b, buffer) {
				want = want || x < y+b.Size && y < x+a.Size
			}
		}
		seen[want]++
		if got := Overlap(a, b); got != want {
			t.Fatalf("Overlap(%+v, %+v) = %v", a, b, got)
		}
	}
	if min(seen[true], seen[false]) < 1000 {
		t.Errorf("the draws are lopsided: %v", seen)
	}
}

func TestLongColumnsDoNotOverlap(t *testing.T) {
	m := Wrap(make([]int16, 3<<20), [2]int{1 << 20, 3}, false)
	first, second := column(m, 0), column(m, 1)
	if Overlap(window(first), window(second)) || Overlap(window(step(first, 0, 2)), window(step(second, 0, 4))) {
		t.Error("different columns overlap")
	}
	if Overlap(window(slice(m, 1, 0, 2)), window(slice(m, 1, 2, 3))) {
		t.Error("the sides of a matrix overlap")
	}
}

func TestMergeKeepsPairs(t *testing.T) {
	r, buffer := rand.New(rand.NewPCG(3, 4)), make([]byte, 4096)
	pairs := func(a, b Window) map[[2]int]int {
		count, from := map[[2]int]int{}, offsets(b, buffer)
		for i, to := range offsets(a, buffer) {
			count[[2]int{to, from[i]}]++
		}
		return count
	}
	for range 5000 {
		a := randomWindow(r, buffer)
		b := a.Packed(r.IntN(2) == 0)
		b.Data = a.Data
		if r.IntN(2) == 0 {
			a, b = b, a
		}
		if x, y := Merge(a, b); !maps.Equal(pairs(x, y), pairs(a, b)) {
			t.Fatalf("Merge(%+v, %+v) = %+v, %+v", a, b, x, y)
		}
	}
}

func TestMergeFindsFewestDimensions(t *testing.T) {
	data, shape := make([]int, 120), [4]int{2, 3, 4, 5}
	right, left := Wrap(data, shape, false), Wrap(data, shape, true)
	for i, c := range []struct {
		dst, src   Array[int, [4]int]
		rank       int
		contiguous bool
	}{
		{right, right, 1, true},
		{left, left, 1, true},
		{left, right, 4, true},
		{slice(right, 0, 1, 2), slice(right, 0, 0, 1), 1, true},
		{slice(right, 2, 1, 3), slice(right, 2, 0, 2), 2, false},
		{step(left, 0, 2), step(left, 0, 2), 1, false},
	} {
		if got, _ := Merge(window(c.dst), window(c.src)); got.Rank != c.rank || got.Contiguous() != c.contiguous {
			t.Errorf("case %d: rank %d, contiguous %v", i, got.Rank, got.Contiguous())
		}
	}
}

func TestEmptyPartsPointIntoTheAllocation(t *testing.T) {
	m := Wrap(make([]int, 6), [2]int{2, 3}, false)
	none := Wrap([]int{}, [2]int{0, 3}, false)
	if slice(m, 0, 2, 2).Data != m.Data || slice(none, 1, 2, 3).Data != none.Data || column(none, 2).Data != none.Data {
		t.Error("an empty part moved its origin")
	}
}

func TestStepDoesNotOverflow(t *testing.T) {
	got := step(step(Wrap(make([]int, 6), [2]int{2, 3}, false), 0, math.MaxInt), 0, math.MaxInt)
	if got.Shape != [2]int{1, 3} || got.Stride[0] <= 0 {
		t.Errorf("shape %v, strides %v", got.Shape, got.Stride)
	}
}
