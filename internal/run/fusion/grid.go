package fusion

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/fuse"
)

// farthestNeighbour bounds the offsets at which a stage reads a field from registers.
const farthestNeighbour = 4

// A grid is the cells on which some launches and their storages all lie.
type grid struct {
	rank     int
	members  []*node
	lattices map[*storage]*lattice
	stages   []fuse.Stage
	fields   []field
	direct   []*access // the loads that stay as they are
}

// A field is a component of a lattice.
type field struct {
	*lattice
	component
	written bool       // by any stage
	needed  fuse.Cells // those that are written, and read after the group
}

// newGrid returns that of some launches, or else why they have none.
func newGrid(members []*node) (*grid, *refusal) {
	g := &grid{rank: 1, members: members, lattices: map[*storage]*lattice{}}
	for _, n := range members {
		g.rank = max(g.rank, len(n.Launch.Loops))
	}
	for _, n := range members {
		if len(n.Launch.Loops) == g.rank {
			var p placement
			for j, a := range usedAxes[g.rank] {
				p.loop[a], p.step[a] = j, 1
			}
			g.addLattices(n, &p)
		}
	}
	for _, n := range members {
		if no := g.addStage(n); no != nil {
			return nil, no
		}
	}
	return g, nil
}

// addLattices gives one to each storage that has none yet, if a launch moves through it along every axis.
func (g *grid) addLattices(n *node, p *placement) {
	for i := range n.accesses {
		if a := &n.accesses[i]; a.statement != nil && g.lattices[a.storage] == nil {
			g.lattices[a.storage] = newLattice(a.storage, p.slopes(a.slope), g.rank)
		}
	}
}

// placeOf returns how a launch lies on the grid, as the first of its accesses shows that can.
func (g *grid) placeOf(n *node) (p placement, ok bool) {
	for _, writes := range [...]bool{true, false} {
		for i := 0; i < len(n.accesses) && !ok; i++ {
			if a := &n.accesses[i]; a.writes == writes && a.statement != nil && g.lattices[a.storage] != nil {
				p, ok = g.lattices[a.storage].place(a.slope, n.Launch.extents())
			}
		}
	}
	return p, ok
}

// locate returns the component that an access goes to, and the cell that it would have at the launch's first point.
func (g *grid) locate(a *access, l *Launch, p *placement) (first fuse.Point, c component, ok bool) {
	lattice, slopes := g.lattices[a.storage], p.slopes(a.slope)
	if a.statement == nil || lattice == nil || !lattice.moves(p, slopes) {
		return first, c, false
	}
	made := fuse.Box{Hi: p.extents}
	for axis, j := range p.loop {
		if p.step[axis] != 0 && p.extents[axis] == l.Loops[j].Extent {
			made.Lo[axis], made.Hi[axis] = a.guard.Lo[j], a.guard.Hi[j]
		}
	}
	address := a.first + slopes.Dot(made.Lo)
	cells, c, ok := lattice.locate(address, a.size, made.Extents())
	return cells.Lo.Minus(made.Lo), c, ok && address >= lattice.Lo
}

func (g *grid) addStage(n *node) *refusal {
	store := slices.IndexFunc(n.accesses, func(a access) bool { return a.writes })
	p, ok := g.placeOf(n)
	if n.Launch.Reduces || store < 0 || !ok {
		return refuse("the next does not write a box of the same grid")
	}
	g.addLattices(n, &p)
	origin, _, _ := g.locate(&n.accesses[store], n.Launch, &p)
	stage := p.stage(n.Launch, origin)
	for i := range n.accesses {
		a := &n.accesses[i]
		first, c, ok := g.locate(a, n.Launch, &p)
		offset := first.Minus(origin)
		ok = ok && slices.Max(offset[:]) <= farthestNeighbour && -slices.Min(offset[:]) <= farthestNeighbour
		switch {
		case a.writes && !a.certain:
			return refuse("the next stores under a condition, or at an index that is not affine")
		case a.writes && (!ok || offset != fuse.Point{}):
			return refuse("the next does not write a box of the same grid")
		case (!ok || offset != fuse.Point{}) && writesInto(n, a):
			return refuse("the next reads neighbours of what it writes itself")
		case !ok && slices.ContainsFunc(g.members[:len(g.stages)], func(earlier *node) bool { return writesInto(earlier, a) }):
			return refuse("the next reads what it writes from far away, or at an index that is not affine")
		case !ok:
			g.direct = append(g.direct, a)
			continue
		}
		f, no := g.field(g.lattices[a.storage], c, a.writes)
		if no != nil {
			return no
		}
		stage.Cells[a.statement] = fuse.Cell{Field: f, Offset: offset}
		if a.writes && n.isNeeded(a, g.members) {
			g.fields[f].needed = g.fields[f].needed.With(stage.Box)
		}
	}
	g.stages = append(g.stages, stage)
	return nil
}

// writesInto reports whether a launch may write what an access reads.
func writesInto(n *node, read *access) bool {
	return slices.ContainsFunc(n.accesses, func(a access) bool { return a.conflicts(read) })
}

// field returns the number of one, which it adds if it is new.
func (g *grid) field(l *lattice, c component, written bool) (int, *refusal) {
	for i := range g.fields {
		switch f := &g.fields[i]; {
		case f.lattice != l:
		case f.component == c:
			f.written = f.written || written
			return i, nil
		case max(f.start, c.start) < min(f.start+f.size, c.start+c.size):
			return 0, refuse("the next takes the same memory in pieces of another size")
		}
	}
	g.fields = append(g.fields, field{lattice: l, component: c, written: written})
	return len(g.fields) - 1, nil
}
