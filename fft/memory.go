package fft

import (
	"slices"
	"unsafe"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/hint"
)

// maxRank is the greatest rank of a view.
const maxRank = 8

// A memory is a view of any rank, whose elements a kernel finds by their distance from the first.
// It keeps the view's shape, so that a transform neither waits for what is in the view's gaps, nor counts as having written that.
type memory[T any] struct {
	view grain.View8[T]
	span int // the elements from the first to the last, with the gaps
}

// memoryOf returns the elements of type T that a shape and its strides select from the start of w.
func memoryOf[T any](w grain.Window, shape, strides []int) (m memory[T], err error) {
	if !slices.Contains(shape, 0) {
		m.span = 1
		for d, n := range shape {
			m.span += (n - 1) * strides[d]
		}
	}
	ones := slices.Repeat([]int{1}, maxRank-len(shape))
	m.view, err = grain.ViewOf[grain.View8[T]](w, 0, slices.Concat(ones, shape), slices.Concat(ones, strides))
	return m, err
}

// temporary returns n elements that hold anything, and a function that gives them back.
func temporary[T any](s *grain.Space, n int) (m memory[T], release func(), err error) {
	v, release, err := grain.NewTemporary[T](s, "fft's temporary", n)
	if err != nil {
		return m, nil, err
	}
	if m, err = memoryOf[T](grain.WindowOf(v), []int{n}, []int{1}); err != nil {
		release()
	}
	return m, release, err
}

// at returns the element at a distance, which must be that of one of the view's.
func (m *memory[T]) at(i int) *T {
	return &unsafe.Slice(m.view.Ptr(0, 0, 0, 0, 0, 0, 0, 0), m.span)[hint.Within(i, 0, m.span)]
}

// paired returns reals as half as many complex values. One dimension must be contiguous, and its extent and the other strides even.
func paired[F Real](reals memory[F]) (memory[number[F]], error) {
	w := grain.WindowOf(reals.view)
	shape, strides := w.Shape(), w.Strides()
	for d, stride := range strides {
		if stride > 1 {
			strides[d] /= 2
		} else if shape[d] > 1 {
			shape[d] /= 2
		}
	}
	return memoryOf[number[F]](w, shape, strides)
}
