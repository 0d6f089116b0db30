// Package strided is the one implementation behind views of every rank.
// Kernels compile the same code that the host runs.
package strided

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/fault"
	"github.com/grainhpc/grain/internal/machine"
	"github.com/grainhpc/grain/internal/memory"
)

// MaxRank is the most dimensions that an array can have.
const MaxRank = 8

// A Point has one integer for each dimension.
type Point interface {
	[0]int | [1]int | [2]int | [3]int | [4]int | [5]int | [6]int | [7]int | [8]int
}

// An Array is a window on a block of memory.
//
// The compiler knows this type by its name, and reads the fields in this order.
type Array[T any, P Point] struct {
	Data   *T            // the element at the origin; a device's address is never dereferenced by Go
	Block  *memory.Block // nil for a zero view and for scratch; a kernel may pass it on but not look inside
	Shape  P
	Stride P // in elements, never negative
}

// Ptr returns the address of the element at i, after checking each index against its own extent.
// In plain Go it also checks that host code may touch the block. It panics with a *fault.Error.
//
//grain:intrinsic
func (a *Array[T, P]) Ptr(i P) *T {
	if !a.Block.OnHost() {
		panic(a.Block.Check(nil))
	}
	offset := 0
	for d := 0; d < len(i); d++ {
		if uint(i[d]) >= uint(a.Shape[d]) {
			panic(fault.OutOfRange(a.Block.Name(), list(i), list(a.Shape)))
		}
		offset += i[d] * a.Stride[d]
	}
	return (*T)(unsafe.Add(unsafe.Pointer(a.Data), offset*int(unsafe.Sizeof(*a.Data))))
}

func list[P Point](p P) []int {
	s := make([]int, len(p))
	for d := range s {
		s[d] = p[d]
	}
	return s
}

// At returns the element at i. Unlike Ptr, it lets a closure capture a by value.
func (a Array[T, P]) At(i P) T { return *a.Ptr(i) }

// Set assigns x to the element at i.
func (a Array[T, P]) Set(i P, x T) { *a.Ptr(i) = x }

// Len returns the number of elements.
func (a Array[T, P]) Len() int {
	if len(a.Shape) == 0 && a.Data == nil {
		return 0
	}
	n := 1
	for d := 0; d < len(a.Shape); d++ {
		n *= a.Shape[d]
	}
	return n
}

// Extent returns the number of indices in dimension dim.
func (a Array[T, P]) Extent(dim int) int {
	a.requireDim(dim)
	return a.Shape[dim]
}

// Spacing returns the stride of dimension dim.
func (a Array[T, P]) Spacing(dim int) int {
	a.requireDim(dim)
	return a.Stride[dim]
}

// Slice returns the part of a whose index in dimension dim is from lo up to hi.
func (a Array[T, P]) Slice(dim, lo, hi int) Array[T, P] {
	// One comparison to a check, so that each can be proved away by itself.
	const format = "slice bounds [%d:%d] out of range [%d]"
	n := a.Extent(dim)
	machine.Require(0 <= lo, a.Block, format, lo, hi, n)
	machine.Require(lo <= hi, a.Block, format, lo, hi, n)
	machine.Require(hi <= n, a.Block, format, lo, hi, n)
	a.Shape[dim] = hi - lo
	a.Data = a.along(dim, lo)
	return a
}

// Step returns the part of a whose index in dimension dim is a multiple of k.
func (a Array[T, P]) Step(dim, k int) Array[T, P] {
	n := a.Extent(dim)
	machine.Require(k > 0, a.Block, "step %d is not positive", k, 0, 0)
	a.Shape[dim] = int((uint(n) + uint(k) - 1) / uint(k))
	a.Stride[dim] *= min(k, max(n, 1)) // a longer step is never taken, and could overflow
	return a
}

// Index returns the part of a whose index in dimension dim is i, without that dimension. Q is one shorter than P.
func Index[Q Point, T any, P Point](a Array[T, P], dim, i int) Array[T, Q] {
	const format = "index %d out of range [%d] in dimension %d"
	n := a.Extent(dim)
	machine.Require(0 <= i, a.Block, format, i, n, dim)
	machine.Require(i < n, a.Block, format, i, n, dim)
	part := Array[T, Q]{Data: a.along(dim, i), Block: a.Block}
	for d := 0; d < len(part.Shape); d++ {
		if d < dim {
			part.Shape[d], part.Stride[d] = a.Shape[d], a.Stride[d]
		} else {
			part.Shape[d], part.Stride[d] = a.Shape[d+1], a.Stride[d+1]
		}
	}
	return part
}

func (a Array[T, P]) requireDim(dim int) {
	const format = "dimension %d out of range for rank %d"
	machine.Require(0 <= dim, a.Block, format, dim, len(a.Shape), 0)
	machine.Require(dim < len(a.Shape), a.Block, format, dim, len(a.Shape), 0)
}

// along returns the address i steps from the origin in dimension dim, or the origin itself if a is empty: the collector
// must never see a pointer past the end of an allocation. It sees none of a compiled kernel's, so those need no branch.
func (a Array[T, P]) along(dim, i int) *T {
	if !machine.Compiled() {
		if a.Len() == 0 {
			return a.Data
		}
	}
	var x T
	return (*T)(unsafe.Add(unsafe.Pointer(a.Data), i*a.Stride[dim]*int(unsafe.Sizeof(x))))
}

// Dense returns the strides of an array of that shape with no gaps. The first index is the fastest if left is set, else the last.
func Dense[P Point](shape P, left bool) (stride P) {
	n := 1
	for k := 0; k < len(shape); k++ {
		d := len(shape) - 1 - k
		if left {
			d = k
		}
		stride[d] = n
		n *= max(shape[d], 1)
	}
	return stride
}

// Wrap returns a dense array on the leading elements of data. It has no block.
func Wrap[T any, P Point](data []T, shape P, left bool) Array[T, P] {
	room, empty := len(data), false // room shrinks by division, where a product could overflow
	for d := 0; d < len(shape); d++ {
		machine.Require(shape[d] >= 0, nil, "extent %d of dimension %d is negative", shape[d], d, 0)
		room /= max(shape[d], 1)
		empty = empty || shape[d] == 0
	}
	machine.Require(empty || room > 0, nil, "a slice of length %d is too short for the extents to wrap", len(data), 0, 0)
	return Array[T, P]{Data: unsafe.SliceData(data), Shape: shape, Stride: Dense(shape, left)}
}
