package fft

import (
	"cmp"
	"slices"

	"github.com/grainhpc/grain"
)

// An array is an operand or a temporary, as a port has it.
type array[F Real] struct {
	memory         port[F] // its views and its form
	shape, strides []int
}

func arrayOf[F Real](o operand) (a array[F], err error) {
	a.shape, a.strides = o.Shape(), o.Strides()
	if o.isReal() {
		a.memory.form = reals
		a.memory.reals, err = elementsOf[F](o.Window, a.shape, a.strides)
	} else {
		a.memory.numbers, err = elementsOf[number[F]](o.Window, a.shape, a.strides)
	}
	return a, err
}

// leading returns the part of a that has another extent in one dimension, and those of a shape in the rest.
func (a array[F]) leading(shape []int, dim, n int) array[F] {
	a.shape = slices.Clone(shape)
	a.shape[dim] = n
	return a
}

// axisBetween returns the lines along a dimension of two arrays, whose other extents agree.
func axisBetween[F Real](like axis[F], src, dst array[F], dim int, inPlace bool) axis[F] {
	a := like.between(src.memory, dst.memory, inPlace)
	a.src.count, a.src.step = src.shape[dim], src.strides[dim]
	a.dst.count, a.dst.step = dst.shape[dim], dst.strides[dim]
	for d, n := range src.shape {
		if d != dim {
			a.add(dimension{n: n, src: src.strides[d], dst: dst.strides[d]})
		}
	}
	return a
}

// transform runs a call that has been checked, one axis after another.
func transform[F Real](s *grain.Space, m machine, c *call) error {
	signal, errSignal := arrayOf[F](c.signal)
	spectrum, errSpectrum := arrayOf[F](c.spectrum)
	like := axis[F]{space: s, machine: m, label: c.name}
	switch err := cmp.Or(errSignal, errSpectrum); {
	case err != nil || slices.Contains(spectrum.shape, 0):
		return err
	case slices.Contains(signal.shape, 0) && c.inverse:
		return nil
	case slices.Contains(signal.shape, 0): // there is only padding
		return axisBetween(like, spectrum, spectrum, 0, true).each(s, c.name, spectrum.shape[0], func(b *batch[F], at place, k index) {
			*b.dst.number(at.dst, k.at) = number[F]{}
		})
	case c.inverse:
		return inverse(like, c, signal, spectrum)
	}
	return forward(like, c, spectrum, signal)
}

// forward takes the last axis to dst, and the others in place there. Padding grows the part of dst that is in use with each.
func forward[F Real](like axis[F], c *call, dst, src array[F]) error {
	inPlace := c.inPlace
	for _, along := range slices.Backward(c.axes) {
		next := dst.leading(src.shape, along.Dim, dst.shape[along.Dim])
		a, run := axisBetween(like, src, next, along.Dim, inPlace), axis[F].complex
		if c.halves(along.Dim) {
			run = axis[F].forwardReal
		}
		if err := run(a, along.Len); err != nil {
			return err
		}
		src, inPlace = next, true
	}
	return nil
}

// inverse takes the axes in the other order. All but the last leave their results in src if the call is in place,
// in dst if that has room, and otherwise in a temporary.
func inverse[F Real](like axis[F], c *call, dst, src array[F]) error {
	first := c.axes[0].Dim
	middle := dst.leading(src.shape, first, dst.shape[first])
	endsInPlace := true
	switch {
	case c.inPlace:
		middle = src
	case len(c.axes) > 1 && (c.signal.isReal() || !slices.Equal(middle.shape, dst.shape)):
		spare, release, err := temporary[number[F]](like.space, product(middle.shape))
		if err != nil {
			return err
		}
		defer release()
		middle.memory, middle.strides, endsInPlace = port[F]{numbers: spare}, packed(middle.shape, src.strides), false
	}
	for i, along := range c.axes {
		next, inPlace := middle.leading(src.shape, along.Dim, dst.shape[along.Dim]), c.inPlace || i > 0
		if i == len(c.axes)-1 {
			next, inPlace = dst, inPlace && endsInPlace
		}
		a, run := axisBetween(like, src, next, along.Dim, inPlace), axis[F].inverse
		if c.halves(along.Dim) {
			run = axis[F].inverseReal
		}
		if err := run(a, along.Len); err != nil {
			return err
		}
		src = next
	}
	return nil
}
