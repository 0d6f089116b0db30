// Package strided is the one implementation behind views of every rank.
// Kernels compile the same code that the host runs.
package strided

import "github.com/grainhpc/grain/internal/memory"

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
