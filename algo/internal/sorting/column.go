package sorting

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/kernel/strided"
)

func sizeOf[T any]() int {
	var p *T
	return int(unsafe.Sizeof(*p))
}

// A column is a view of one dimension. Unlike a grain.View1, it can show the same memory as another type.
type column[T any] struct{ a strided.Array[T, [1]int] }

func columnOf[T any](w strided.Window) column[T] { return column[T]{strided.As[T, [1]int](w)} }

func windowOf[T any](c column[T]) strided.Window {
	return strided.NewWindow(unsafe.Pointer(c.a.Data), c.a.Block, sizeOf[T](), c.a.Shape[:], c.a.Stride[:])
}

func wrap[T any](data []T) column[T] { return column[T]{strided.Wrap(data, [1]int{len(data)}, false)} }

// within returns as many elements of T as c has, in the memory of c. The size of T divides that of an int.
func within[T any](c column[int]) column[T] {
	w := windowOf(c)
	if w.Stride[0] > 1 {
		w.Stride[0] *= w.Size / sizeOf[T]()
	}
	w.Size = sizeOf[T]()
	return columnOf[T](w)
}

func (c column[T]) len() int     { return c.a.Shape[0] }
func (c column[T]) ptr(i int) *T { return c.a.Ptr([1]int{i}) }

func (c column[T]) slice(lo, hi int) column[T] {
	shape, offset := strided.Slice(c.a.Block, c.a.Shape, c.a.Stride, 0, lo, hi)
	c.a.Data, c.a.Shape = strided.Advance(c.a.Data, offset), shape
	return c
}

// Elements of no size need not exist: a sort of keys alone has an empty column of values.

func (c column[T]) at(i int) (x T) {
	if sizeOf[T]() > 0 {
		x = *c.a.Ptr([1]int{i})
	}
	return x
}

func (c column[T]) set(i int, x T) {
	if sizeOf[T]() > 0 {
		*c.a.Ptr([1]int{i}) = x
	}
}

// pairs are keys and their values.
type pairs[K, V any] struct {
	keys   column[K]
	values column[V]
}

func (p pairs[K, V]) len() int { return p.keys.len() }

func (p pairs[K, V]) set(i int, k K, v V) {
	p.keys.set(i, k)
	p.values.set(i, v)
}

// take sets pair i to pair j of src.
func (p pairs[K, V]) take(i int, src pairs[K, V], j int) { p.set(i, src.keys.at(j), src.values.at(j)) }

// takeRange sets the pairs from at on to those of src from lo up to hi.
func (p pairs[K, V]) takeRange(at int, src pairs[K, V], lo, hi int) {
	for i := lo; i < hi; i++ {
		p.take(at+i-lo, src, i)
	}
}

func (p pairs[K, V]) slice(lo, hi int) pairs[K, V] {
	p.keys = p.keys.slice(lo, hi)
	if sizeOf[V]() > 0 {
		p.values = p.values.slice(lo, hi)
	}
	return p
}

// below returns i, and tells the compiler that 0 <= i < n, which spares a bounds check.
// That must follow from the algorithm alone, whatever the keys are and the comparator says.
func below[I int | int32](i I, n int) int { return machine.Within(int(i), 0, n) }
