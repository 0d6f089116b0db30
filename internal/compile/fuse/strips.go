package fuse

import "github.com/grainhpc/grain/internal/compile/kir"

// A Cut says how a grid is cut into the parts that warps own.
type Cut struct {
	Lanes  int // in a warp
	Width  int // the lanes that own cells; the others compute the margin
	Rows   int // that a thread owns
	Layers int // that a warp owns. A grid of one axis has none, and a warp takes that many strips in turn

	Warps, Along int // a group is some neighbours along an axis, which find each other's margins in its cache
	Ahead        int // the layers that a thread loads at once, while it computes the same number before them
	Warmed       int // how many layers beyond those it asks the shared cache for, or 0
}

// Domain returns the box of the cells that are stored.
func (p *Pipeline) Domain() (domain Box) {
	for i := range p.Fields {
		domain = domain.Hull(p.Fields[i].Stored.Hull())
	}
	return domain
}

// IsLine reports whether the grid has one axis.
func (p *Pipeline) IsLine() bool { return p.Fields[0].Stride[MarchAxis] == 0 }

// sector is the cells to which strips are aligned, so that two warps seldom store to one sector of the cache.
const sector = 8

// Parts returns how many warps a cut has along each axis.
func (p *Pipeline) Parts(cut Cut) Point {
	extents := p.origin().Extents()
	if p.IsLine() {
		return Point{ceilDiv(extents[LaneAxis], cut.Width*cut.Layers), 1, 1}
	}
	return Point{ceilDiv(extents[LaneAxis], cut.Width), ceilDiv(extents[RowAxis], cut.Rows), ceilDiv(extents[MarchAxis], cut.Layers)}
}

// Groups returns the box of a cut's groups of warps.
func (p *Pipeline) Groups(cut Cut) Box {
	groups := p.Parts(cut)
	groups[cut.Along] = ceilDiv(groups[cut.Along], cut.Warps)
	return Box{Hi: groups}
}

// origin returns the domain, from where its first strip starts.
func (p *Pipeline) origin() Box {
	domain := p.Domain()
	domain.Lo[LaneAxis] &^= sector - 1
	return domain
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// Strips returns the kernel of a pipeline. Values pass between lanes by shuffles, and between layers in registers.
//
// Outside a stage's box its body runs all the same, at the nearest point of its range, and so does that of a lane whose neighbours are
// not in the warp. It is safe on any data, since its checks were proved, and what it gives there is never stored.
// Most warps are far from the edges of all boxes, and take a second copy of the code, which tests for none.
func (p *Pipeline) Strips(cut Cut, relocate Relocation) *Kernel {
	l, groups := newLinker(relocate), p.Groups(cut)
	k := &Kernel{Groups: groups.Cells(), Threads: cut.Warps * cut.Lanes}
	k.Func = l.write(&kir.Func{MaxThreads: k.Threads}, func(w *writer) {
		m := &march{writer: w, Pipeline: p, Cut: cut}
		w.when(m.locate(groups.Hi), func() {
			core := p.core()
			choice := w.Emit(kir.If, kir.Void, m.staysIn(core))
			choice.Else = w.Nest(m.run)
			m.within = &core
			choice.Body = w.Nest(m.run)
		})
	})
	k.Inputs = l.inputs
	return k
}

// core returns a box around the middle of the domain that is wholly inside or wholly outside each box of a stage or of stored cells.
// Every field has an address for each of its cells. It may be empty.
func (p *Pipeline) core() Box {
	core := p.Domain()
	var middle Point
	for a := range Axes {
		middle[a] = (core.Lo[a] + core.Hi[a]) / 2
	}
	avoidEdges := func(b Box) {
		for a := range Axes {
			if b.Hi[a] <= middle[a] {
				core.Lo[a] = max(core.Lo[a], b.Hi[a])
				return
			} else if b.Lo[a] > middle[a] {
				core.Hi[a] = min(core.Hi[a], b.Lo[a])
				return
			}
		}
		core = core.Meet(b)
	}
	for i := range p.Stages {
		avoidEdges(p.Stages[i].Box)
	}
	for _, f := range p.Fields {
		for _, b := range f.Stored {
			avoidEdges(b)
		}
		core = core.Meet(Box{Hi: f.Extents})
	}
	return p.withinRegions(core)
}

// withinRegions shortens a box along the grid's outermost axis until no field has a cell there that is past the end of its region.
func (p *Pipeline) withinRegions(b Box) Box {
	outermost := MarchAxis
	if p.IsLine() {
		outermost = LaneAxis
	}
	for _, f := range p.Fields {
		if excess := f.Start + b.Hi.Minus(Point{1, 1, 1}).Dot(f.Stride) + f.Size - f.From.Bytes; excess > 0 {
			b.Hi[outermost] -= ceilDiv(excess, f.Stride[outermost])
		}
	}
	return b
}

// staysIn returns whether a box holds all the cells that any lane of the warp will touch, in its idle turns too.
func (m *march) staysIn(b Box) *kir.Value {
	before, after := m.turns()
	reach := m.Margin()
	reach.Lo[MarchAxis], reach.Hi[MarchAxis] = before, after
	for v := range m.versions {
		reach.Lo[MarchAxis], reach.Hi[MarchAxis] = min(reach.Lo[MarchAxis], before+v.lead), max(reach.Hi[MarchAxis], after+v.lead)
	}
	first := m.cellOf(m.Int(0), reach.Lo[RowAxis], m.add(m.first[MarchAxis], m.Int(reach.Lo[MarchAxis])))
	last := m.cellOf(m.Int(m.Lanes-1), reach.Hi[RowAxis]+m.Rows-1, m.add(m.end, m.Int(reach.Hi[MarchAxis]+m.Ahead)))
	return m.and(m.inside(first, b), m.inside(last, b))
}

// locate finds the cells of the thread, and returns whether its warp owns any.
func (m *march) locate(groups Point) *kir.Value {
	rank, group := m.Pure(kir.Builtin, kir.I64, kir.Rank), m.Pure(kir.Builtin, kir.I64, kir.Group)
	m.lane = m.and(rank, m.Int(m.Lanes-1))
	// The shuffle shows the assembler that the lanes agree, which it otherwise provides against at each of the others.
	warp := m.Emit(kir.Shuffle, kir.I32, m.Const(kir.U32, -1), m.Convert(kir.I32, m.Op(kir.Div, rank, m.Int(m.Lanes))), m.Const(kir.I32, 0))
	warp = m.Op(kir.Within, m.Convert(kir.I64, warp), m.Int(0), m.Int(m.Warps))
	domain, owned := m.origin(), Point{m.Width, m.Rows, m.Layers}
	if m.IsLine() {
		owned[LaneAxis] *= m.Layers
	}
	inside := m.Bool(true)
	for a := range Axes {
		part := m.Op(kir.Mod, group, m.size(groups[a]))
		group = m.Op(kir.Quo, group, m.size(groups[a]))
		if a == m.Along {
			part = m.add(m.mul(part, m.Int(m.Warps)), warp)
		}
		m.first[a] = m.add(m.size(domain.Lo[a]), m.mul(part, m.size(owned[a])))
		inside = m.and(inside, m.Op(kir.Lt, m.first[a], m.size(domain.Hi[a])))
	}
	m.end = m.Op(kir.Min, m.add(m.first[MarchAxis], m.size(m.Layers)), m.size(domain.Hi[MarchAxis]))
	if m.IsLine() {
		m.end = m.size(m.Layers)
	}
	before := m.Int(-m.Margin().Lo[LaneAxis])
	m.owns = m.between(m.lane, before, m.add(before, m.Int(m.Width)))
	m.first[LaneAxis] = m.sub(m.first[LaneAxis], before)
	return inside
}

// run emits the loop of a warp's march. Each time round, it loads what the next time needs, and takes some turns.
func (m *march) run() {
	before, after := m.turns()
	start, limit := m.add(m.first[MarchAxis], m.Int(before)), m.add(m.end, m.Int(after))
	var held []*version
	m.windows = map[*version][]layer{}
	for v := range m.versions {
		held = append(held, v)
		for range v.lead - v.oldest {
			m.push(v, m.eachRow(v, func(int) *kir.Value { return m.Const(m.word(v.field), 0) }))
		}
	}
	m.fetch(start)
	carried := func() (values []*kir.Value) {
		for _, v := range held {
			for _, l := range m.windows[v] {
				values = append(values, l...)
			}
		}
		return values
	}
	end := m.Emit(kir.Scope, kir.Void)
	end.Body = m.Nest(func() {
		loop := m.Emit(kir.Loop, kir.Void, append(carried(), start)...)
		for _, first := range loop.Args {
			loop.Phis = append(loop.Phis, m.New(kir.Phi, first.Type))
		}
		loop.Flags, loop.Body = kir.Rolled, m.Nest(func() {
			phis := loop.Phis
			for _, v := range held {
				for i, l := range m.windows[v] {
					m.windows[v][i], phis = phis[:len(l)], phis[len(l):]
				}
			}
			turn := phis[0]
			m.when(m.Op(kir.Not, m.Op(kir.Lt, turn, limit)), func() { m.Jump(end) })
			next := m.add(turn, m.Int(m.Ahead))
			m.fetch(next)
			for i := range m.Ahead {
				m.take(m.add(turn, m.Int(i)))
			}
			m.Jump(loop, append(carried(), next)...)
		})
	})
}
