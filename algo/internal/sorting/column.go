package sorting

import (
	"unsafe"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/hint"
)

func sizeOf[T any]() int {
	var p *T
	return int(unsafe.Sizeof(*p))
}

// A column is a view of keys or of values, whose elements may have no size.
type column[T any] struct{ v grain.View1[T] }

func wrap[T any](data []T) column[T] { return column[T]{grain.Wrap1(data)} }

// within returns as many elements of T as c has, in the memory of c. The size of T divides that of an int.
func within[T any](c column[int]) (column[T], error) {
	stride := 1
	if c.v.Stride(0) > 1 {
		stride = c.v.Stride(0) * sizeOf[int]() / sizeOf[T]()
	}
	v, err := grain.ViewOf[grain.View1[T]](grain.WindowOf(c.v), 0, []int{c.len()}, []int{stride})
	return column[T]{v}, err
}

func (c column[T]) len() int     { return c.v.Len() }
func (c column[T]) ptr(i int) *T { return c.v.Ptr(i) }

func (c column[T]) slice(lo, hi int) column[T] { return column[T]{c.v.Slice(0, lo, hi)} }

// Elements of no size need not exist: a sort of keys alone has an empty column of values.

func (c column[T]) at(i int) (x T) {
	if sizeOf[T]() > 0 {
		x = c.v.At(i)
	}
	return x
}

func (c column[T]) set(i int, x T) {
	if sizeOf[T]() > 0 {
		c.v.Set(i, x)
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
func below[I int | int32](i I, n int) int { return hint.Within(int(i), 0, n) }
