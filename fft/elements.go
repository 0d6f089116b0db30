package fft

import (
	"slices"
	"unsafe"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/hint"
)

// maxRank is the greatest rank of a view.
const maxRank = 8

// elements are those of a view of any rank, which a kernel finds by their distance from the first.
// The view keeps its shape, so that a transform does not count as reading or writing what is in the gaps.
type elements[T any] struct {
	view grain.View8[T]
	span int // the elements from the first to the last, with the gaps
}

// elementsOf returns the elements of type T that a shape and its strides select from the start of w.
func elementsOf[T any](w grain.Window, shape, strides []int) (e elements[T], err error) {
	if !slices.Contains(shape, 0) {
		e.span = 1
		for d, n := range shape {
			e.span += (n - 1) * strides[d]
		}
	}
	ones := slices.Repeat([]int{1}, maxRank-len(shape))
	e.view, err = grain.ViewOf[grain.View8[T]](w, 0, slices.Concat(ones, shape), slices.Concat(ones, strides))
	return e, err
}

// temporary returns n elements that hold anything, and a function that gives them back.
func temporary[T any](s *grain.Space, n int) (e elements[T], release func(), err error) {
	v, release, err := grain.NewTemporary[T](s, "fft's temporary", n)
	if err != nil {
		return e, nil, err
	}
	if e, err = elementsOf[T](grain.WindowOf(v), []int{n}, []int{1}); err != nil {
		release()
	}
	return e, release, err
}

// at returns the element at a distance, which must be that of one of the view's.
func (e *elements[T]) at(i int) *T {
	return &unsafe.Slice(e.view.Ptr(0, 0, 0, 0, 0, 0, 0, 0), e.span)[hint.Within(i, 0, e.span)]
}

// paired returns reals as half as many complex values. One dimension must be contiguous, and its extent and the other strides even.
func paired[F Real](reals elements[F]) (elements[number[F]], error) {
	w := grain.WindowOf(reals.view)
	shape, strides := w.Shape(), w.Strides()
	for d, stride := range strides {
		if stride > 1 {
			strides[d] /= 2
		} else if shape[d] > 1 {
			shape[d] /= 2
		}
	}
	return elementsOf[number[F]](w, shape, strides)
}
