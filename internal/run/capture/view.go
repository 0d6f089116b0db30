package capture

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/run/memory"
)

// A view is a strided.Array of any element type and rank. It is small enough for Go to keep in registers.
type view struct {
	*viewHead
	rank int
}

type viewHead struct {
	data  unsafe.Pointer
	block *memory.Block
}

func viewAt(p unsafe.Pointer, rank int) view { return view{(*viewHead)(p), rank} }

// dim returns one of the ints that follow the head.
func (v view) dim(i int) int {
	return *(*int)(unsafe.Add(unsafe.Pointer(v.viewHead), int(unsafe.Sizeof(viewHead{}))+8*i))
}

func (v view) extent(d int) int { return v.dim(d) }
func (v view) stride(d int) int { return v.dim(v.rank + d) }

// span returns the number of elements from the view's first to its last.
func (v view) span() int {
	if v.data == nil {
		return 0
	}
	n := 1
	for d := range v.rank {
		if v.extent(d) == 0 {
			return 0
		}
		n += (v.extent(d) - 1) * v.stride(d)
	}
	return n
}

// A Class is what code may assume of a view: for each dimension, a byte with an extent and a way to know the stride.
// Classes are coarse, so that a changing size does not compile again.
type Class uint64

// Absent is the class of a view of rank 0 that has no element.
const Absent = ^Class(0)

const (
	// A short dimension of a long view, such as the 3 of n×3, is worth unrolling over.
	// A small view is not where the time goes.
	shortExtent = 8
	longExtent  = 64

	extentBits   = 0x0f
	unitStride   = 0x10
	spansNext    = 0x20 // the stride is the next dimension's constant stride times its constant extent
	spansEarlier = 0x40
)

func classify(v view) Class {
	if v.rank == 0 && v.data == nil {
		return Absent
	}
	if v.rank == 1 && v.stride(0) == 1 {
		return unitStride
	}
	var c Class
	long := false
	for d := range v.rank {
		long = long || v.extent(d) > longExtent
	}
	for d := range v.rank {
		if extent := v.extent(d); long && extent <= shortExtent {
			c |= Class(extent) << (8 * d)
		}
		if v.stride(d) == 1 {
			c |= unitStride << (8 * d)
		}
	}
	link := func(d, inner int, how Class) {
		if span := c.Stride(inner) * c.Extent(inner); c.Stride(d) == 0 && span != 0 && span == v.stride(d) {
			c |= how << (8 * d)
		}
	}
	for d := v.rank - 2; d >= 0; d-- {
		link(d, d+1, spansNext)
	}
	for d := 1; d < v.rank; d++ {
		link(d, d-1, spansEarlier)
	}
	return c
}

// Extent returns the extent of dimension d, or 0 if it varies within the class.
func (c Class) Extent(d int) int { return int(c >> (8 * d) & extentBits) }

// Stride returns the stride of dimension d, or 0 if it varies within the class.
func (c Class) Stride(d int) int {
	switch how := c >> (8 * d); {
	case how&unitStride != 0:
		return 1
	case how&spansNext != 0:
		return c.Stride(d+1) * c.Extent(d+1)
	case how&spansEarlier != 0:
		return c.Stride(d-1) * c.Extent(d-1)
	}
	return 0
}
