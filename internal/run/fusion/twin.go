package fusion

import (
	"maps"
	"slices"

	"github.com/grainhpc/grain/internal/compile/fuse"
)

// A twin is what is known of a storage while its contents are in other memory.
//
// Only the cells that have been written meanwhile are brought home, since another stream may be writing the others there.
type twin struct {
	*lattice
	dirty map[component]fuse.Cells // has every component
}

// mostBoxes bounds those of a component's dirty cells, each of which a kernel must test for.
const mostBoxes = 6

// mostWords bounds the registers that a cell's components fill, so that a kernel can always copy them home.
// Its threads hold two layers of two rows.
const mostWords = (mostRegisters - spareRegisters) / 4

func (s *twin) isOf(other *twin) bool { return s.storage == other.storage }

func (s *twin) clone() *twin { return &twin{s.lattice, maps.Clone(s.dirty)} }

// admits reports whether an entry can run while the storage is away, and if so notes what it writes.
func (s *twin) admits(n *node) bool {
	if n.Barrier {
		return false
	}
	for i := range n.accesses {
		if a := &n.accesses[i]; a.storage == s.storage && (!n.Movable || a.writes && !s.mark(a)) {
			return false
		}
	}
	return true
}

// mark adds the cells of a store to the dirty ones, if they are known exactly.
func (s *twin) mark(a *access) bool {
	slopes := a.slope
	for j := range slopes {
		slopes[j] = max(slopes[j], -slopes[j])
	}
	p, placed := s.place(slopes, a.guard.Extents())
	if !a.certain || !placed {
		return false
	}
	box, c, located := s.locate(a.Start, a.size, p.extents)
	dirty, known := s.dirty[c]
	dirty = dirty.With(box)
	if !located || !known || len(dirty) > mostBoxes {
		return false
	}
	s.dirty[c] = dirty
	return true
}

// flip returns what is known of a storage once a grid's kernel has moved it to or from its twin.
// It returns nil if the kernel cannot move it, as when some byte of the storage is in none of the grid's fields.
func (p *planner) flip(g *grid, l *lattice) *twin {
	s, bytes, words := &twin{l, map[component]fuse.Cells{}}, 0, 0
	before := p.twinOf(l.storage)
	for _, f := range g.fields {
		if f.lattice != l {
			continue
		}
		var dirty fuse.Cells
		if before != nil {
			var known bool
			if dirty, known = before.dirty[f.component]; !known || before.stride != l.stride {
				return nil
			}
		}
		for _, box := range f.needed {
			dirty = dirty.With(box)
		}
		s.dirty[f.component] = dirty
		bytes += f.size * fuse.Box{Hi: l.extents}.Cells()
		words += (f.size + 3) / 4
		if last := f.start + l.extents.Minus(fuse.Point{1, 1, 1}).Dot(l.stride); last+f.size > l.Hi-l.Lo {
			return nil
		}
	}
	if bytes != l.Hi-l.Lo || words > mostWords || !p.mayFlip {
		return nil
	}
	return s
}

// twinOf returns nil if a storage is at home.
func (p *planner) twinOf(s *storage) *twin {
	if i := slices.IndexFunc(p.twinned, func(away *twin) bool { return away.storage == s }); i >= 0 {
		return p.twinned[i]
	}
	return nil
}

// copyHome returns a group without members, which only moves a storage.
func (p *planner) copyHome(s *twin) *group {
	g := &grid{}
	for _, c := range slices.SortedFunc(maps.Keys(s.dirty), func(a, b component) int { return a.start - b.start }) {
		g.fields = append(g.fields, field{lattice: s.lattice, component: c})
	}
	flips := []*twin{s.clone()}
	return p.stripsOf(g, flips, p.pipelineOf(g, flips))
}
