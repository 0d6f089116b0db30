package random

import (
	"iter"
	"slices"
	"unsafe"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/kernel/strided"
)

// maxRank is the most dimensions that a range can have.
const maxRank = 6

// A part is what one launch fills. The draw of its element at p is at position first + p·step.
type part struct {
	strided.Window
	first uint64
	step  [strided.MaxRank]int
	whole bool // each line along the last dimension is whole blocks, in order
}

// split covers a window that is not empty, whose draws of the given words start at first.
func split(w strided.Window, first, words uint64) iter.Seq[part] {
	order := w.Packed(false)
	for d := range order.Rank {
		order.Stride[d] *= int(words)
	}
	// Merging puts the fastest dimension of its first argument last, which is where the draws are consecutive.
	order, w = strided.Merge(order, w)
	p, each := part{Window: w, first: first, step: order.Stride}, blockWords/int(words)
	if p.Rank > 1 {
		p.whole = first%blockWords == 0 && p.Shape[p.Rank-1]%each == 0
		return func(yield func(part) bool) { p.lower(yield) }
	}
	n := p.Shape[0]
	p.step[0] = int(words)
	head := min(int(-first%blockWords/words), n)
	tail := n - (n-head)%each
	parts := []part{p.slice(0, 0, head), p.slice(0, head, tail), p.slice(0, tail, n)}
	parts[1].whole = true
	return slices.Values(slices.DeleteFunc(parts, func(p part) bool { return p.Shape[0] == 0 }))
}

func (p part) slice(dim, lo, hi int) part {
	if lo < hi {
		p.Window = p.At(dim, lo)
	}
	p.Shape[dim], p.first = hi-lo, p.first+uint64(lo*p.step[dim])
	return p
}

// lower yields p in pieces whose rank a range can have, and reports whether to go on.
func (p part) lower(yield func(part) bool) bool {
	if p.Rank <= maxRank {
		return yield(p)
	}
	outer := p.Shape[:p.Rank-1]
	d := slices.Index(outer, slices.Min(outer))
	for i := range p.Shape[d] {
		piece := p.slice(d, i, i+1)
		for _, list := range []*[strided.MaxRank]int{&piece.Shape, &piece.Stride, &piece.step} {
			copy(list[d:], list[d+1:])
		}
		piece.Rank--
		piece.Shape[piece.Rank], piece.Stride[piece.Rank] = 1, 0
		if !piece.lower(yield) {
			return false
		}
	}
	return true
}

// A group is the elements that one block fills.
type group[T any] interface{ [2]T | [4]T }

// fillPart gives a block to each point where it can. Otherwise a point is an element, and uses part of a block.
func fillPart[T any, G group[T]](f filler[T], from stream, p part) error {
	switch {
	case p.whole && p.Flat():
		return fillFlat[T, G](f, from, p)
	case p.Rank <= 3:
		return fillPoints[T, G, [3]int](f, from, p)
	}
	return fillPoints[T, G, [maxRank]int](f, from, p)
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
func fillFlat[T any, G group[T]](f filler[T], from stream, p part) error {
	var g G
	p.Size, p.Shape[0] = int(unsafe.Sizeof(g)), p.Shape[0]/len(g)
	to, value, first := strided.As[G, [1]int](p.Window), f.value, p.first/blockWords
	return grain.For(f.s, grain.Range(0, p.Shape[0]).Label(f.op), func(i int) {
		strided.Set(to, [1]int{i}, draw[T, G](value, from, (first+uint64(i))&lastBlock))
	})
}

func fillPoints[T any, G group[T], P [3]int | [maxRank]int](f filler[T], from stream, p part) error {
	var step P
	for d := range p.Rank {
		step[len(step)-p.Rank+d] = p.step[d]
	}
	to, value, first := strided.As[T, P](p.Padded(len(step))), f.value, p.first
	position := func(i P) uint64 {
		at := first
		for d := 0; d < len(i); d++ {
			at += uint64(i[d] * step[d])
		}
		return at
	}
	if !p.whole {
		return forPoints(f.s, f.op, to.Shape, func(i P) {
			at := position(i)
			strided.Set(to, i, value(from, from.block(at/blockWords).from(at), at))
		})
	}
	var sample G
	groups := to.Shape
	groups[len(groups)-1] /= len(sample)
	return forPoints(f.s, f.op, groups, func(i P) {
		var g G
		last := len(i) - 1
		i[last] *= len(g)
		g = draw[T, G](value, from, position(i)/blockWords)
		for k := 0; k < len(g); k++ {
			strided.Set(to, i, g[k])
			i[last]++
		}
	})
}

// forPoints is the part of a launch that all element types share.
//
//go:noinline
func forPoints[P [3]int | [maxRank]int](s *grain.Space, op string, shape P, body func(P)) error {
	var origin P
	return grain.For(s, grain.MDRange(origin, shape).Label(op), body)
}
