package fuse

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// The axes of a grid that is cut into strips. The lanes of a warp lie along the first, each thread has a few rows along the second,
// and it marches along the third.
const (
	LaneAxis = iota
	RowAxis
	MarchAxis
)

// A Field is an element of some memory for each cell of a grid.
type Field struct {
	From, To Input // the regions that it is loaded from and stored to
	Start    int   // bytes into those, of the first cell
	Size     int
	Stride   Point // in bytes, and 0 along an axis that the grid does not use
	Extents  Point
	Stored   Cells // whose last values the kernel stores
}

// A Pipeline is how values flow through the stages of a kernel of strips.
//
// Each store of a field makes a version of it. A warp computes a version in the cells that it owns, and in a margin around those
// that later stages read, so it needs nothing from any other warp. In each turn of its march it computes one layer of each version,
// some way ahead of those that use it, and holds the last few layers in registers.
type Pipeline struct {
	Stages []Stage
	Fields []Field

	sources  []*version // what each field has in memory
	last     []*version
	computed []computation // for each stage
}

// A demand is what is wanted of a version or of a stage.
type demand struct {
	wanted bool
	cells  Box // all the warps' together
	margin Box // what one warp adds to each end of its own, so that Lo is negative to reach back

	// In the turn for a layer, it is computed lead layers on, and is read as far back as oldest. Until it is read, neither is set.
	isRead       bool
	lead, oldest int
}

// A version is the contents of a field, in memory or after a stage.
type version struct {
	demand
	field, stage int
	previous     *version // nil if it is what memory has

	// under shows through outside the stage's box. It is nil if no such cell is wanted.
	under *version
	// patched says that those cells are loaded from memory instead, by the few threads that have them.
	patched bool
}

// A computation is the part of a stage in a pipeline.
type computation struct {
	demand
	reads    []read
	versions []*version
}

type read struct {
	Cell
	*version
}

// add notes that some cells are wanted, with a margin.
func (d *demand) add(cells, margin Box) {
	if !d.wanted {
		d.wanted, d.margin = true, margin
	}
	d.cells = d.cells.Hull(cells)
	for a := range Axes {
		d.margin.Lo[a], d.margin.Hi[a] = min(d.margin.Lo[a], margin.Lo[a]), max(d.margin.Hi[a], margin.Hi[a])
	}
}

// readAt notes that the layer with some lead is read.
func (d *demand) readAt(lead int) {
	if !d.isRead {
		d.isRead, d.lead, d.oldest = true, lead, lead
	}
	d.lead, d.oldest = max(d.lead, lead), min(d.oldest, lead)
}

// serve notes that a stage reads v at an offset from some of its cells.
func (v *version) serve(stage *demand, cells Box, offset Point) {
	v.add(cells.Moved(offset), stage.margin.Moved(offset))
	v.readAt(stage.lead + offset[MarchAxis])
}

// NewPipeline follows what is stored back to memory. Every store of a stage is among its cells, has no offset, and is made at all its points.
func NewPipeline(stages []Stage, fields []Field) *Pipeline {
	p := &Pipeline{Stages: stages, Fields: fields, computed: make([]computation, len(stages))}
	for f := range fields {
		p.sources = append(p.sources, &version{field: f, stage: -1})
	}
	p.last = slices.Clone(p.sources)
	for i := range stages {
		p.connect(i)
	}
	for f, v := range p.last {
		for _, box := range fields[f].Stored {
			v.add(box, Box{})
		}
	}
	for i := range slices.Backward(stages) {
		p.demandOf(i)
	}
	for f, v := range p.sources {
		if v.isRead && fields[f].Stored != nil { // a layer is loaded before it is overwritten
			v.readAt(max(v.lead, p.last[f].lead))
		}
	}
	return p
}

// connect finds the versions that a stage reads and makes.
func (p *Pipeline) connect(i int) {
	s, c := &p.Stages[i], &p.computed[i]
	s.Body.Body.Walk(func(access *kir.Value) {
		cell, ok := s.Cells[access]
		switch {
		case !ok:
		case access.Op == kir.Load && !slices.ContainsFunc(c.reads, func(r read) bool { return r.Cell == cell }):
			c.reads = append(c.reads, read{cell, p.last[cell.Field]})
		case access.Op == kir.Store && !slices.ContainsFunc(c.versions, func(v *version) bool { return v.field == cell.Field }):
			c.versions = append(c.versions, &version{field: cell.Field, stage: i, previous: p.last[cell.Field]})
		}
	})
	for _, v := range c.versions {
		p.last[v.field] = v
	}
}

// demandOf passes what is wanted of a stage on to what it reads. It runs as late as its readers allow, so that little is held.
func (p *Pipeline) demandOf(i int) {
	c, box := &p.computed[i], p.Stages[i].Box
	c.versions = slices.DeleteFunc(c.versions, func(v *version) bool { return !v.wanted })
	for _, v := range c.versions {
		c.add(v.cells, v.margin)
		if v.isRead {
			c.readAt(v.lead)
		}
	}
	if !c.wanted {
		return
	}
	for _, r := range c.reads {
		r.serve(&c.demand, c.cells.Meet(box), r.Offset)
	}
	for _, v := range c.versions {
		v.readAt(c.lead)
		if box.Holds(v.cells) {
			continue
		}
		under := v.previous
		isHeld := slices.ContainsFunc(c.reads, func(r read) bool { return r.version == under })
		for !isHeld && under.previous != nil && box.Holds(p.Stages[under.stage].Box) {
			under = under.previous
		}
		v.patched = !isHeld && under.previous == nil
		if !v.patched {
			v.under = under
			under.serve(&demand{margin: v.margin, lead: c.lead}, v.cells, Point{})
		}
	}
}

// versions yields those that are wanted.
func (p *Pipeline) versions(yield func(*version) bool) {
	for _, v := range p.sources {
		if v.wanted && !yield(v) {
			return
		}
	}
	for i := range p.computed {
		for _, v := range p.computed[i].versions {
			if !yield(v) {
				return
			}
		}
	}
}

// Loads reports whether the kernel loads a field, other than at the edges.
func (p *Pipeline) Loads(field int) bool { return p.sources[field].wanted }

// InPlace reports whether a field can be stored to where it is loaded from. It cannot if a warp might load a cell that has been stored.
func (p *Pipeline) InPlace(field int) bool {
	stored := p.Fields[field].Stored
	for v := range p.versions {
		switch {
		case v.field != field || stored == nil || v.margin == Box{} && v.lead >= p.last[field].lead:
		case v.previous == nil, v.patched && !p.Stages[v.stage].Box.Holds(stored.Hull()):
			return false
		}
	}
	return true
}

// Margin returns what a warp adds to each end of the cells that it owns.
func (p *Pipeline) Margin() Box {
	all := demand{wanted: true}
	for v := range p.versions {
		all.add(Box{}, v.margin)
	}
	return all.margin
}

// turns returns what a warp adds to each end of its layers to get its turns.
func (p *Pipeline) turns() (before, after int) {
	first := true
	for v := range p.versions {
		lo, hi := v.margin.Lo[MarchAxis]-v.lead, v.margin.Hi[MarchAxis]-v.lead
		if first {
			before, after, first = lo, hi, false
		}
		before, after = min(before, lo), max(after, hi)
	}
	return before, after
}

// rows returns how many a thread has of what is wanted, if it owns some.
func (d *demand) rows(owned int) int { return owned + d.margin.Hi[RowAxis] - d.margin.Lo[RowAxis] }
