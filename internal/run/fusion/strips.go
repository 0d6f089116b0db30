package fusion

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/fuse"
)

// strips returns the group of launches that lie on one grid. It is nil, without a refusal, if only a longer one could run or pay.
func (p *planner) strips(members []*node) (*group, *refusal) {
	if p.Target.WarpSize == 1 { // neighbours come by shuffles
		return nil, &refusal{final: true}
	}
	if no := p.admit(members); no != nil {
		return nil, no
	}
	if first := members[0]; !Eager && first.moved < p.CacheBytes/4 || first.Launch.Reduces {
		return nil, &refusal{final: true}
	}
	if len(members) > p.longest {
		return nil, refuse("a longer one would leave a view in its copy")
	}
	g, no := newGrid(members)
	if no != nil || len(members) == 1 {
		return nil, no
	}
	var flips []*twin
	pipeline := p.pipelineOf(g, flips)
	for l := g.nextToFlip(pipeline, flips); l != nil; l = g.nextToFlip(pipeline, flips) {
		s := p.flip(g, l)
		if s == nil {
			return nil, refuse("the next overwrites neighbours that are read, in a view that cannot be copied")
		}
		flips = append(flips, s)
		pipeline = p.pipelineOf(g, flips)
	}
	if result := p.stripsOf(g, flips, pipeline); result != nil {
		return result, nil
	}
	return nil, refuse("with the next it would need too many registers")
}

// nextToFlip returns a lattice that the kernel would store in while other warps may load the same cells, or nil.
func (g *grid) nextToFlip(pipeline *fuse.Pipeline, flips []*twin) *lattice {
	for i, f := range g.fields {
		if f.needed == nil || slices.ContainsFunc(flips, func(s *twin) bool { return s.lattice == f.lattice }) {
			continue
		}
		overwritten := func(a *access) bool {
			return a.storage == f.storage && slices.ContainsFunc(g.members, func(n *node) bool { return writesInto(n, a) })
		}
		if !pipeline.InPlace(i) || slices.ContainsFunc(g.direct, overwritten) {
			return f.lattice
		}
	}
	return nil
}

// pipelineOf returns that of a grid, with the cells that are stored if some storages are flipped. Its regions are still those of home.
func (p *planner) pipelineOf(g *grid, flips []*twin) *fuse.Pipeline {
	fields := make([]fuse.Field, len(g.fields))
	for i, f := range g.fields {
		home := fuse.Input{Bits: uint64(f.Lo), Size: 1, Bytes: f.Hi - f.Lo, Region: true}
		fields[i] = fuse.Field{From: home, To: home, Start: f.start, Size: f.size, Stride: f.stride, Extents: f.extents, Stored: f.needed}
		switch j := slices.IndexFunc(flips, func(s *twin) bool { return s.storage == f.storage }); {
		case j < 0:
		case p.twinOf(f.storage) != nil: // it comes home
			fields[i].Stored = flips[j].dirty[f.component]
		default: // its twin needs every cell
			fields[i].Stored = fuse.Cells{{Hi: f.extents}}
		}
	}
	return fuse.NewPipeline(g.stages, fields)
}

// stripsOf returns the group of a grid that flips some storages, or nil if its threads would not have the registers.
func (p *planner) stripsOf(g *grid, flips []*twin, pipeline *fuse.Pipeline) *group {
	fields := pipeline.Fields
	result := &group{way: inStrips, members: g.members, flips: flips, moved: traffic(slices.Clone(g.direct))}
	cells, costs := pipeline.Domain().Cells(), make([]int, len(g.members))
	for i, f := range fields {
		result.moved += f.Size * f.Stored.Hull().Cells()
		if pipeline.Loads(i) {
			result.moved += f.Size * cells
		}
	}
	for i, n := range g.members {
		costs[i] = p.instructions(n.Launch)
	}
	cut, time, ok := p.cut(pipeline, costs, result.moved)
	if !ok {
		return nil
	}
	result.time, result.kernel = time, func(relocate fuse.Relocation, twins map[Extent]int) *fuse.Kernel {
		for i, f := range g.fields {
			from := relocate(uint64(f.Lo))
			fields[i].From.Bits, fields[i].To.Bits = from, from
			if slices.ContainsFunc(flips, func(s *twin) bool { return s.storage == f.storage }) {
				fields[i].To.Bits = uint64(f.Lo+twins[f.Extent]) - from // the other of the two
			}
		}
		return pipeline.Strips(cut, relocate)
	}
	return result
}
