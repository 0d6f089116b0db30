package random

import (
	"cmp"
	"iter"
	"slices"
	"unsafe"

	"github.com/grainhpc/grain"
)

// maxRank is the most dimensions that a range can have.
const maxRank = 6

// A part is what one launch fills: some of the elements of a window.
type part struct {
	window grain.Window
	offset int    // of its first element in the window, in elements
	first  uint64 // the position of that element's draw
	axes   []axis // at least one; the draws are consecutive along the last
	whole  bool   // each line along the last axis is whole blocks, in order
}

// An axis is one dimension of a part. Neighbours along it are stride elements apart, and their draws step words.
type axis struct{ extent, stride, step int }

// axesOf returns the fewest axes that go through a window in row-major order, for draws of the given words.
func axesOf(w grain.Window, words int) (axes []axis) {
	shape, strides, step := w.Shape(), w.Strides(), words
	for d, extent := range slices.Backward(shape) {
		switch last := len(axes) - 1; {
		case extent == 1:
		case last >= 0 && strides[d] == axes[last].extent*axes[last].stride:
			axes[last].extent *= extent
		default:
			axes = append(axes, axis{extent, strides[d], step})
		}
		step *= extent
	}
	if axes == nil {
		return []axis{{1, 1, words}}
	}
	slices.Reverse(axes)
	return axes
}

// split covers a window that is not empty, whose draws of the given words start at first.
func split(w grain.Window, first, words uint64) iter.Seq[part] {
	p, each := part{window: w, first: first, axes: axesOf(w, int(words))}, blockWords/int(words)
	n := p.axes[len(p.axes)-1].extent
	if len(p.axes) > 1 {
		p.whole = first%blockWords == 0 && n%each == 0
		return p.pieces()
	}
	head := min(int(-first%blockWords/words), n)
	tail := n - (n-head)%each
	parts := []part{p.slice(0, 0, head), p.slice(0, head, tail), p.slice(0, tail, n)}
	parts[1].whole = true
	return slices.Values(slices.DeleteFunc(parts, func(p part) bool { return p.axes[0].extent == 0 }))
}

func (p part) slice(d, lo, hi int) part {
	p.axes = slices.Clone(p.axes)
	a := &p.axes[d]
	a.extent, p.offset, p.first = hi-lo, p.offset+lo*a.stride, p.first+uint64(lo*a.step)
	return p
}

// pieces covers p with parts whose rank a range can have.
func (p part) pieces() iter.Seq[part] { return func(yield func(part) bool) { p.lower(yield) } }

// lower yields the pieces of p, and reports whether to go on.
func (p part) lower(yield func(part) bool) bool {
	if len(p.axes) <= maxRank {
		return yield(p)
	}
	outer := p.axes[:len(p.axes)-1]
	d := slices.Index(outer, slices.MinFunc(outer, func(a, b axis) int { return cmp.Compare(a.extent, b.extent) }))
	for i := range p.axes[d].extent {
		piece := p.slice(d, i, i+1)
		if piece.axes = slices.Delete(piece.axes, d, d+1); !piece.lower(yield) {
			return false
		}
	}
	return true
}

// padded returns the extents, strides and steps of p, with leading axes of extent 1 up to a rank.
func (p part) padded(rank int) (shape, strides, steps []int) {
	outermost := p.axes[0]
	pad := slices.Repeat([]axis{{1, outermost.extent * outermost.stride, 0}}, rank-len(p.axes))
	for _, a := range append(pad, p.axes...) {
		shape, strides, steps = append(shape, a.extent), append(strides, a.stride), append(steps, a.step)
	}
	return shape, strides, steps
}

// A group is the elements that one block fills.
type group[T any] interface{ [2]T | [4]T }

// fillPart gives a block to each point where it can. Otherwise a point is an element, and uses part of a block.
func fillPart[T any, G group[T]](f filler[T], from stream, p part) error {
	offset := p.offset * int(unsafe.Sizeof(*new(T)))
	if p.whole && len(p.axes) == 1 && p.axes[0].stride == 1 {
		var g G
		to, err := grain.ViewOf[grain.View1[G]](p.window, offset, []int{p.axes[0].extent / len(g)}, []int{1})
		if err != nil {
			return err
		}
		return fillFlat(f, from, p, to)
	}
	if len(p.axes) <= 3 {
		shape, strides, steps := p.padded(3)
		to, err := grain.ViewOf[grain.View3[T]](p.window, offset, shape, strides)
		if err != nil {
			return err
		}
		return fillPoints[T, G](f, from, p, to.Shape(), [3]int(steps), func(i [3]int, x T) { to.Set(i[0], i[1], i[2], x) })
	}
	shape, strides, steps := p.padded(maxRank)
	to, err := grain.ViewOf[grain.View6[T]](p.window, offset, shape, strides)
	if err != nil {
		return err
	}
	return fillPoints[T, G](f, from, p, to.Shape(), [maxRank]int(steps), func(i [maxRank]int, x T) { to.Set(i[0], i[1], i[2], i[3], i[4], i[5], x) })
}

func draw[T any, G group[T]](value func(stream, uint64, uint64) T, from stream, n uint64) (g G) {
	b := from.block(n)
	for k := 0; k < len(g); k++ {
		word := uint64(k * blockWords / len(g))
		g[k] = value(from, b.from(word), n*blockWords+word)
	}
	return g
}

// fillFlat stores each group as one value, which the host does for several lanes with whole vectors.
func fillFlat[T any, G group[T]](f filler[T], from stream, p part, to grain.View1[G]) error {
	value, first := f.value, p.first/blockWords
	return grain.For(f.s, to.Range().Label(f.op), func(i int) { to.Set(i, draw[T, G](value, from, (first+uint64(i))&lastBlock)) })
}

// fillPoints calls set for each point of a shape. The draw of the point i is at the position p.first + i·step.
func fillPoints[T any, G group[T], P [3]int | [maxRank]int](f filler[T], from stream, p part, shape, step P, set func(P, T)) error {
	if f.s.IsRecorder() {
		return fillRecorded[T, G](f, p, shape, step, set)
	}
	value, first := f.value, p.first
	position := func(i P) uint64 { return first + wordsBefore(i, step) }
	if !p.whole {
		return forPoints(f.s, f.op, shape, func(i P) {
			at := position(i)
			set(i, value(from, from.block(at/blockWords).from(at), at))
		})
	}
	var sample G
	groups := shape
	groups[len(groups)-1] /= len(sample)
	return forPoints(f.s, f.op, groups, func(i P) {
		var g G
		last := len(i) - 1
		i[last] *= len(g)
		g = draw[T, G](value, from, position(i)/blockWords)
		for k := 0; k < len(g); k++ {
			set(i, g[k])
			i[last]++
		}
	})
}

// wordsBefore returns how far the draw of the point i is from that of the first.
func wordsBefore[P [3]int | [maxRank]int](i, step P) (words uint64) {
	for d := 0; d < len(i); d++ {
		words += uint64(i[d] * step[d])
	}
	return words
}

// forPoints is the part of a launch that all element types share.
//
//go:noinline
func forPoints[P [3]int | [maxRank]int](s *grain.Space, op string, shape P, body func(P)) error {
	var origin P
	return grain.For(s, grain.MDRange(origin, shape).Label(op), body)
}
