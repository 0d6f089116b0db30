package strided

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/run/fault"
	"github.com/grainhpc/grain/internal/run/memory"
)

// This file is for libraries that build on grain's views, each of which is a struct whose one field is an [Array].

// A View is the grain view of an element type and a rank.
type View[T any, P Point] interface {
	Shape() P
	Data() ([]T, error)
}

// BlockOf returns the block of a grain view. It works in kernels.
//
//grain:intrinsic
func BlockOf[V View[T, P], T any, P Point](view V) *memory.Block {
	return (*Array[byte, [0]int])(unsafe.Pointer(&view)).Block
}

// ViewOf returns a as V, which is the grain view of its rank and element type. It is for host code.
func ViewOf[V View[T, P], T any, P Point](a Array[T, P]) V { return *(*V)(unsafe.Pointer(&a)) }

// CheckIndex is the check that a view of block b with n elements would make of the index i.
func CheckIndex(b *memory.Block, i, n int) {
	a := Array[struct{}, [1]int]{Block: b, Shape: [1]int{n}}
	a.Ptr([1]int{i})
}

// Rebase returns i - lower, after checking it against shape as an index. A failure gives i itself, and lower.
// Each lower + shape fits in an int, and the rank is at most 6.
//
//grain:intrinsic
func Rebase[P Point](b *memory.Block, i, lower, shape P) (rebased P) {
	for d := 0; d < len(i); d++ {
		if rebased[d] = i[d] - lower[d]; uint(rebased[d]) >= uint(shape[d]) {
			panic(outOfBounds(b, i, lower, shape))
		}
	}
	return rebased
}

//go:noinline
func outOfBounds[P Point](b *memory.Block, i, lower, shape P) error {
	return fault.OutOfBounds(b.Name(), list(i), list(shape), list(lower)).Err()
}

func list[P Point](p P) []int {
	s := make([]int, len(p))
	for d := range s {
		s[d] = p[d]
	}
	return s
}
