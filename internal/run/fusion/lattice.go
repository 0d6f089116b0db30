package fusion

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/fuse"
)

// A lattice says which cell of a grid each byte of a storage belongs to. The bytes of one cell are its components,
// such as the fields of a struct, or the elements along a dimension that the grid does not have.
type lattice struct {
	*storage
	stride  fuse.Point // 0 along an axis that the grid does not use
	extents fuse.Point
	radices []int // the strides of the grid and of the storage's view, descending
}

// A component is the bytes of a cell that one access moves.
type component struct{ start, size int }

// usedAxes returns those of a grid of each rank. A second is the one that warps march along.
var usedAxes = [...][]int{1: {fuse.LaneAxis}, 2: {fuse.LaneAxis, fuse.MarchAxis}, 3: {fuse.LaneAxis, fuse.RowAxis, fuse.MarchAxis}}

// newLattice returns nil unless the strides ascend along the axes of a grid of that rank.
func newLattice(s *storage, stride fuse.Point, rank int) *lattice {
	l, inner := &lattice{storage: s, stride: stride, extents: fuse.Point{1, 1, 1}, radices: slices.Clone(s.pitches)}, 0
	for _, a := range usedAxes[rank] {
		if stride[a] <= inner {
			return nil
		}
		inner, l.radices = stride[a], append(l.radices, stride[a])
	}
	slices.Sort(l.radices)
	l.radices = slices.Compact(l.radices)
	for _, a := range usedAxes[rank] {
		if i := slices.Index(l.radices, stride[a]); i+1 < len(l.radices) {
			l.extents[a] = l.radices[i+1] / stride[a]
		} else {
			l.extents[a] = (s.Hi - s.Lo + stride[a] - 1) / stride[a]
		}
	}
	slices.Reverse(l.radices)
	return l
}

// locate returns the cells of some accesses of one size, which fill a box of the given extents from an address on.
// It reports false if they would leave the lattice, and so wrap round into other cells.
func (l *lattice) locate(address, size int, extents fuse.Point) (cells fuse.Box, c component, ok bool) {
	rest, outer := address-l.Lo, l.Hi-l.Lo+l.radices[0]
	for _, radix := range l.radices {
		digit := rest / radix
		if a := slices.Index(l.stride[:], radix); a >= 0 {
			cells.Lo[a] = digit
		} else if (digit+1)*radix > outer {
			return cells, c, false
		} else {
			c.start += digit * radix
		}
		rest, outer = rest%radix, radix
	}
	cells.Hi, c = cells.Lo.Plus(extents), component{c.start + rest, size}
	return cells, c, rest+size <= outer && fuse.Box{Hi: l.extents}.Holds(cells)
}

// place lays some loops on the axes along which an access moves as they do. One that runs on from row to row takes several.
func (l *lattice) place(slopes, extents fuse.Point) (p placement, ok bool) {
	p.extents = fuse.Point{1, 1, 1}
	for j, left := range extents {
		for stride, step := slopes[j], 1; left > 1; {
			a := slices.Index(l.stride[:], stride)
			if a < 0 || stride == 0 || p.step[a] != 0 || left > l.extents[a] && (left%l.extents[a] != 0 || l.extents[a] < 2) {
				return p, false
			}
			extent := min(left, l.extents[a])
			p.loop[a], p.step[a], p.extents[a] = j, step, extent
			left, stride, step = left/extent, stride*extent, step*extent
		}
	}
	return p, true
}

// moves reports whether an access with some slopes along the axes of a placement goes from cell to cell as the placement does.
func (l *lattice) moves(p *placement, slopes fuse.Point) bool {
	for a, step := range p.step {
		if step != 0 && slopes[a] != l.stride[a] {
			return false
		}
	}
	return true
}
