package fusion

import (
	"cmp"
	"slices"

	"github.com/grainhpc/grain/internal/compile/fuse"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// A pointwise kernel holds all its fields in registers at once, and may have several copies of its bodies.
const mostHeldBytes, mostInstructions = 256, 2000

// An element is where some accesses go at each cell of a group's grid.
type element struct {
	first, size int
	slope       fuse.Point
}

// A pointAccess is an access of a member of a pointwise group.
type pointAccess struct {
	use
	element element
	stage   int
}

// pointwise returns the group of launches with as many points each, of which each point depends only on the same one of the others.
func (p *planner) pointwise(members []*node) (*group, *refusal) {
	if no := p.admit(members); no != nil || len(members) == 1 {
		return nil, no
	}
	extents, ok := commonShape(members)
	if !ok {
		return nil, refuse("the next has another range")
	}
	host, no := p.chooseHost(members)
	if no != nil {
		return nil, no
	}
	stages, instructions := make([]fuse.Stage, len(members)), 0
	var all []pointAccess
	for i, n := range members {
		place := refine(n.Launch.extents(), extents)
		stages[i], instructions = place.stage(n.Launch, fuse.Point{}), instructions+p.instructions(n.Launch)
		for j := range n.accesses {
			a := &n.accesses[j]
			all = append(all, pointAccess{use{n, a}, element{a.first, a.size, place.slopes(a.slope)}, i})
		}
	}
	inMemory, no := findInMemory(all, extents)
	if no != nil {
		return nil, no
	}
	stored, held, moved := holdFields(all, inMemory, stages, members)
	if held > mostHeldBytes || instructions > mostInstructions {
		return nil, refuse("with the next it would need too many registers")
	}
	return &group{
		way: pointwise, members: members, moved: moved, time: p.time(moved, instructions*members[0].Launch.points()),
		kernel: func(relocate fuse.Relocation, _ map[Extent]int) *fuse.Kernel {
			return fuse.Pointwise(stages, host, stored, relocate)
		},
	}, nil
}

// commonShape returns the extents of a grid that each launch's loops go through in the same order, if there is one.
func commonShape(members []*node) (extents fuse.Point, ok bool) {
	var strides []int // in points, of every loop but the innermost, and of the whole
	for _, n := range members {
		if n.Launch.points() != members[0].Launch.points() {
			return extents, false
		}
		stride := 1
		for _, loop := range n.Launch.Loops {
			stride *= loop.Extent
			strides = append(strides, stride)
		}
	}
	slices.Sort(strides)
	extents, inner := fuse.Point{1, 1, 1}, 1
	for a, stride := range slices.Compact(strides) {
		if a == fuse.Axes || stride%inner != 0 {
			return extents, false
		}
		extents[a], inner = stride/inner, stride
	}
	return extents, true
}

// refine places some loops on a grid that cuts them further.
func refine(loops, extents fuse.Point) placement {
	place, j, step := placement{extents: extents}, 0, 1
	for a, extent := range extents {
		if extent == 1 {
			break
		}
		place.loop[a], place.step[a] = j, step
		step *= extent
		if step == loops[j] {
			j, step = j+1, 1
		}
	}
	return place
}

// chooseHost returns the member whose schedule the group takes. A reduction must keep its own.
// Otherwise it is one whose coordinates give those of the others without a division, and whose shape is for the heaviest body.
func (m Machine) chooseHost(members []*node) (host int, no *refusal) {
	for i, n := range members {
		switch l, best := n.Launch, members[host].Launch; {
		case i == host:
		case l.Reduces && best.Reduces:
			return 0, refuse("the next is a second reduction")
		case l.Reduces, !best.Reduces && cmp.Or(len(l.Loops)-len(best.Loops), m.instructions(l)-m.instructions(best)) > 0:
			host = i
		}
	}
	return host, nil
}

// findInMemory returns the elements that cannot be held in registers, or else why the points depend on each other.
func findInMemory(all []pointAccess, extents fuse.Point) (map[element]bool, *refusal) {
	inMemory := map[element]bool{}
	for i := range all {
		a := &all[i]
		if a.statement == nil || a.writes && !a.Launch.isUnconditional(a.access) {
			inMemory[a.element] = true
		}
		for j := range i {
			switch b := &all[j]; {
			case a.storage != b.storage || !a.writes && !b.writes:
			case a.statement != nil && a.element == b.element && a.element.isOwn(extents):
			case !a.Meets(b.Footprint):
			case a.stage != b.stage:
				return nil, refuse("the next depends on other points than its own")
			default:
				inMemory[a.element], inMemory[b.element] = true, true
			}
		}
	}
	return inMemory, nil
}

// isOwn reports whether no two cells of a grid have a byte of e in common.
func (e element) isOwn(extents fuse.Point) bool {
	axes := []int{0, 1, 2}
	magnitude := func(a int) int { return max(e.slope[a], -e.slope[a]) }
	slices.SortFunc(axes, func(a, b int) int { return magnitude(a) - magnitude(b) })
	span := e.size
	for _, a := range axes {
		if extents[a] > 1 && magnitude(a) < span {
			return false
		}
		span += magnitude(a) * (extents[a] - 1)
	}
	return true
}

// holdFields makes a field of each element that is not in memory. It returns which are stored, their bytes, and those that the group moves.
func holdFields(all []pointAccess, inMemory map[element]bool, stages []fuse.Stage, members []*node) (stored []bool, held, moved int) {
	var moving, stores []*access
	fields := map[element]int{}
	for _, a := range all {
		if inMemory[a.element] {
			moving = append(moving, a.access)
			continue
		}
		f, known := fields[a.element]
		if !known {
			f, held = len(stored), held+a.size
			fields[a.element], stored, stores = f, append(stored, false), append(stores, nil)
		}
		stages[a.stage].Cells[a.statement] = fuse.Cell{Field: f}
		if a.writes {
			stored[f], stores[f] = a.isNeeded(a.access, members), a.access
		} else if !known {
			moving = append(moving, a.access)
		}
	}
	for f, a := range stores {
		if stored[f] {
			moving = append(moving, a)
		}
	}
	return stored, held, traffic(moving)
}

// A placement says how the loops of a launch lie on the axes of a grid: a step along an axis is some turns of one loop.
type placement struct {
	loop, step, extents fuse.Point
}

// slopes returns those along the axes, from those along the loops.
func (p *placement) slopes(ofLoops fuse.Point) (slopes fuse.Point) {
	for a := range slopes {
		slopes[a] = ofLoops[p.loop[a]] * p.step[a]
	}
	return slopes
}

// stage returns that of a launch whose first point is at a cell.
func (p *placement) stage(l *Launch, first fuse.Point) fuse.Stage {
	s := fuse.Stage{Kernel: l.Kernel, Lo: l.Lo, Box: fuse.Box{Hi: p.extents}.Moved(first), Cells: map[*kir.Value]fuse.Cell{}}
	for a, step := range p.step {
		if step != 0 {
			s.Axes[a] = fuse.Axis{Dim: l.Loops[p.loop[a]].Dim, Step: step}
		}
	}
	return s
}
