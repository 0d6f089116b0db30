package mpi

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/kernel/strided"
)

// A link is a box of local cells that goes to a neighbour, or comes from one.
type link struct {
	rank      int
	incoming  bool
	lo, shape [strided.MaxRank]int
}

// findLinks goes through the offsets between ranks by which cells move. Every rank takes them in the same order,
// so messages match even where two ranks are neighbours at several offsets, as a rank is its own round a periodic dimension.
func (c *Cart[I]) findLinks() (links []link) {
	var visit func(forward, back I, d int, moving bool)
	visit = func(forward, back I, d int, moving bool) {
		if d < len(forward) {
			reach := 0
			if !moving || c.grid.Corners {
				reach = c.grid.reach(d)
			}
			for step := -reach; step <= reach; step++ {
				forward[d], back[d] = step, -step
				visit(forward, back, d+1, moving || step != 0)
			}
			return
		}
		if !moving {
			return
		}
		if out, ok := c.linkWith(forward, false); ok {
			links = append(links, out)
		}
		if in, ok := c.linkWith(back, true); ok {
			links = append(links, in)
		}
	}
	var none I
	visit(none, none, 0, false)
	return links
}

// linkWith returns the cells that the rank at an offset has for this rank's halo, or this rank for its halo, if there are any.
func (c *Cart[I]) linkWith(offset I, incoming bool) (l link, ok bool) {
	l.incoming = incoming
	if l.rank, ok = c.Neighbor(offset); !ok {
		return l, false
	}
	origin := c.Origin()
	for d := range len(offset) {
		ownerLo, ownerHi := c.grid.unwrapped(d, c.coords[d])
		readerLo, readerHi := c.grid.unwrapped(d, c.coords[d]+offset[d])
		if incoming {
			ownerLo, ownerHi, readerLo, readerHi = readerLo, readerHi, ownerLo, ownerHi
		}
		lo, hi := max(ownerLo, readerLo-c.grid.Halos[d]), min(ownerHi, readerHi+c.grid.Halos[d])
		if lo >= hi {
			return l, false
		}
		l.lo[d], l.shape[d] = lo-origin[d], hi-lo
	}
	return l, true
}

// unwrapped returns the bounds of the block at a coordinate along dimension d, as if the grid repeated without end.
func (g *Grid[I]) unwrapped(d, at int) (lo, hi int) {
	n := g.Ranks[d]
	within := (at%n + n) % n
	lo, hi = Block(g.Cells[d], n, within)
	shift := (at - within) / n * g.Cells[d]
	return lo + shift, hi + shift
}

// reach returns the most blocks that a halo spans on one side, along dimension d.
func (g *Grid[I]) reach(d int) int {
	thinnest := g.Cells[d] / g.Ranks[d]
	blocks := (g.Halos[d] + thinnest - 1) / thinnest
	if !g.Periodic[d] {
		return min(blocks, g.Ranks[d]-1)
	}
	return blocks
}

// maxSpanned is the most blocks that a halo may span in all. Each is a message in every exchange.
const maxSpanned = 1 << 16

// spanned returns the most blocks that a halo spans in all.
func (g *Grid[I]) spanned() float64 {
	faces, box := 0.0, 1.0
	for d := range len(g.Cells) {
		both := 2 * float64(g.reach(d))
		faces, box = faces+both, box*(both+1)
	}
	if g.Corners {
		return box - 1
	}
	return faces
}

// cut returns the link's box of v.
func (l *link) cut(v operand, dims int) *operand {
	for d := range dims {
		if v.Len() > 0 {
			v.Data = unsafe.Add(v.Data, l.lo[d]*v.Stride[d]*v.Size)
		}
		v.Shape[d] = l.shape[d]
	}
	return &v
}
