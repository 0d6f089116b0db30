package fft

import (
	"errors"
	"fmt"
	"slices"

	"github.com/grainhpc/grain"
)

// A call is one of the package's transforms, whose arguments this file checks.
type call struct {
	name             string
	inverse          bool
	signal, spectrum operand
	axes             []Axis
	inPlace          bool
}

// along runs the transform whose lengths are the signal's extents.
func (c call) along(s *grain.Space, dims []int) error {
	shape := c.signal.Shape()
	if len(dims) == 0 {
		dims = make([]int, len(shape))
		for d := range dims {
			dims[d] = d
		}
	}
	for _, d := range dims {
		axis := Axis{Dim: d}
		if -len(shape) <= d && d < len(shape) {
			axis.Len = shape[(d+len(shape))%len(shape)]
		}
		c.axes = append(c.axes, axis)
	}
	return c.run(s)
}

func (c call) padded(s *grain.Space, axes []Axis) error {
	if len(axes) == 0 {
		return fmt.Errorf("%s: no axes are given, and so no lengths", c.name)
	}
	c.axes = slices.Clone(axes)
	return c.run(s)
}

func (c call) run(s *grain.Space) error {
	if err := s.CheckAccess(c.signal.Window, c.spectrum.Window); err != nil {
		return err
	}
	if err := c.check(s); err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	if c.signal.isDouble() {
		return transform[float64](s, machineOf(s), &c)
	}
	return transform[float32](s, machineOf(s), &c)
}

// check also makes the axes count from the first, and sets inPlace.
func (c *call) check(s *grain.Space) error {
	switch {
	case c.signal.isDouble() != c.spectrum.isDouble():
		return fmt.Errorf("%v and %v differ in precision", c.signal.element, c.spectrum.element)
	case c.signal.isDouble() && !s.Capabilities().Float64:
		return fmt.Errorf("%s has no float64: use float32 and complex64", s.Name())
	}
	if err := c.checkShapes(); err != nil {
		return err
	}
	c.inPlace = c.signal.Overlaps(c.spectrum.Window)
	if c.inPlace && !c.linesCoincide() {
		return fmt.Errorf("%v and %v overlap, but are not laid out for a transform in place", c.signal, c.spectrum)
	}
	return nil
}

func (c *call) checkShapes() error {
	shape := c.signal.Shape()
	want := slices.Clone(shape)
	for i := range c.axes {
		axis := &c.axes[i]
		if axis.Dim < -len(shape) || axis.Dim >= len(shape) {
			return fmt.Errorf("%v has no axis %d", c.signal, axis.Dim)
		}
		axis.Dim = (axis.Dim + len(shape)) % len(shape)
		if slices.ContainsFunc(c.axes[:i], func(earlier Axis) bool { return earlier.Dim == axis.Dim }) {
			return fmt.Errorf("axis %d is given twice", axis.Dim)
		}
		if axis.Len < shape[axis.Dim] {
			return fmt.Errorf("axis %d of %v is longer than the transform's length of %d", axis.Dim, c.signal, axis.Len)
		}
		want[axis.Dim] = axis.Len
		if c.halves(axis.Dim) && axis.Len > 0 {
			want[axis.Dim] = axis.Len/2 + 1
		}
	}
	if !slices.Equal(c.spectrum.Shape(), want) {
		return fmt.Errorf("the spectrum of %v has the shape %v, and so cannot be %v", c.signal, want, c.spectrum)
	}
	if len(shape) == 0 {
		return errors.New("a view of rank 0 has no axis")
	}
	return nil
}

// halves reports whether the spectrum has only half the frequencies in a dimension.
func (c *call) halves(dim int) bool { return c.signal.isReal() && dim == c.axes[len(c.axes)-1].Dim }

// linesCoincide reports whether each line of the signal lies within the same line of the spectrum.
func (c *call) linesCoincide() bool {
	origin := func(o operand) grain.Window {
		first, _ := grain.ViewOf[grain.View0[byte]](o.Window, 0, nil, nil) // they overlap, so neither is empty
		return grain.WindowOf(first)
	}
	signal, spectrum := c.signal.Strides(), c.spectrum.Strides()
	for d, n := range c.signal.Shape() {
		same := signal[d]*int(c.signal.element.Size()) == spectrum[d]*int(c.spectrum.element.Size())
		if c.halves(d) {
			same = signal[d] == 1 && spectrum[d] == 1
		}
		if n > 1 && !same {
			return false
		}
	}
	return origin(c.signal).Coincides(origin(c.spectrum))
}

// String describes the operand in an error.
func (o operand) String() string {
	if o.Label() == "" {
		return fmt.Sprintf("a view of shape %v", o.Shape())
	}
	return fmt.Sprintf("view %q of shape %v", o.Label(), o.Shape())
}
