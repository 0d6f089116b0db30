package strided

import "unsafe"

// These are shorthands for the functions of the same names. Each is compiled for every view type that a program has.

// At returns the element at i.
func (a Array[T, P]) At(i P) T { return *a.Ptr(i) }

// Set assigns x to the element at i.
func (a Array[T, P]) Set(i P, x T) { *a.Ptr(i) = x }

// Len returns the number of elements, if a is not of a zero View0.
func (a Array[T, P]) Len() int { return Len(a.Shape) }

// Slice returns the part of a whose index in dimension dim is from lo up to hi.
func (a Array[T, P]) Slice(dim, lo, hi int) Array[T, P] {
	shape, offset := Slice(a.Block, a.Shape, a.Stride, dim, lo, hi)
	a.Data, a.Shape = Advance(a.Data, offset), shape
	return a
}

// Step returns the part of a whose index in dimension dim is a multiple of k.
func (a Array[T, P]) Step(dim, k int) Array[T, P] {
	a.Shape, a.Stride = Step(a.Block, a.Shape, a.Stride, dim, k)
	return a
}

// Window returns a with its rank and type erased.
func (a Array[T, P]) Window() Window {
	return NewWindow(unsafe.Pointer(a.Data), a.Block, int(unsafe.Sizeof(*a.Data)), list(a.Shape), list(a.Stride))
}

func list[P Point](p P) []int {
	s := make([]int, len(p))
	for d := range s {
		s[d] = p[d]
	}
	return s
}
