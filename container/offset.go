package container

import (
	"math"

	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/memory"
)

// This file is the arithmetic of lower bounds, for every rank. Each lower bound plus its extent fits in an int.

// extents returns the shape of the indices from lo up to hi.
func extents[P strided.Point](label string, lo, hi P) (shape P, err error) {
	for d := 0; d < len(shape); d++ {
		switch shape[d] = hi[d] - lo[d]; {
		case lo[d] > hi[d]:
			return shape, errorf(label, "dimension %d: the lower bound %d is above the upper bound %d", d, lo[d], hi[d])
		case shape[d] < 0:
			return shape, errorf(label, "dimension %d: the number of indices from %d up to %d overflows", d, lo[d], hi[d])
		}
	}
	return shape, nil
}

// upper returns the upper bounds of a view.
func upper[P strided.Point](lo, shape P) P {
	for d := 0; d < len(lo); d++ {
		lo[d] += shape[d]
	}
	return lo
}

// requireUpper fails unless a view of block b has upper bounds.
func requireUpper[P strided.Point](b *memory.Block, lo, shape P) {
	for d := 0; d < len(lo); d++ {
		machine.Require(lo[d] <= math.MaxInt-shape[d], b, "dimension %d: the lower bound %d plus the extent %d overflows", d, lo[d], shape[d])
	}
}

// sliceBounds checks the bounds of a slice of a view, and returns its lower bounds, and the view's own in dimension dim.
func sliceBounds[P strided.Point](b *memory.Block, lower, shape P, dim, lo, hi int) (part P, first int) {
	const format = "slice bound %d out of range [%d:%d]"
	first = strided.Entry(b, lower, dim)
	end := first + shape[dim]
	machine.Require(first <= lo, b, format, lo, first, end)
	machine.Require(hi <= end, b, format, hi, first, end)
	machine.Require(lo <= hi, b, "slice bounds [%d:%d] are reversed", lo, hi, 0)
	lower[dim] = lo
	return lower, first
}

// indexBounds checks an index into dimension dim of a view. It returns the other lower bounds, and the index from zero.
func indexBounds[Q, P strided.Point](b *memory.Block, lower, shape P, dim, i int) (others Q, rebased int) {
	const format = "index %d out of range [%d:%d]"
	first := strided.Entry(b, lower, dim)
	end := first + shape[dim]
	machine.Require(first <= i, b, format, i, first, end)
	machine.Require(i < end, b, format, i, first, end)
	for d := 0; d < len(others); d++ {
		if d < dim {
			others[d] = lower[d]
		} else {
			others[d] = lower[d+1]
		}
	}
	return others, i - first
}
