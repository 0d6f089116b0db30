package schedule

import (
	"cmp"
	"slices"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/run/launch"
	"github.com/grainhpc/grain/internal/run/wavefront"
)

// This file finds the addresses that the bands of a range touch, by which a recording orders them.

// survey returns the reaches of the launch that has just been added, or else why no pattern would cut it into bands.
func (n *nest) survey(s *launch.Batch, l *Loop, body *launch.Body) (reaches []launch.Reach, obstacle string) {
	least := wavefront.MachineOf(s.Info()).LeastView()
	switch reaches, obstacle = s.Reaches(body); {
	case obstacle != "":
		return nil, obstacle
	case l.Dynamic || l.Chunk > 0 || l.Tile != Point{}:
		return nil, "its policy has a schedule, chunks or tiles of its own"
	case body.Profile.Loops:
		return nil, "its body has a loop"
	case !s.HasBands() && !slices.ContainsFunc(reaches, func(r launch.Reach) bool { return r.View.Bytes >= least }):
		return nil, "its views are small"
	}
	for i := range reaches {
		n.bound(&reaches[i])
	}
	return reaches, ""
}

// bound makes a reach not affine unless it stays so near its view that its addresses do not wrap.
func (n *nest) bound(r *launch.Reach) {
	const near = 1 << 56
	first := n.firstOffset(r)
	r.Affine = r.Affine && -near < first && first < near
	for j := range n.depth {
		limit := near / n.extent[j]
		r.Affine = r.Affine && -limit < r.Slope[n.dim[j]] && r.Slope[n.dim[j]] < limit
	}
}

// firstOffset returns how far into its view a reach is at the range's first point.
func (n *nest) firstOffset(r *launch.Reach) int {
	offset := r.Start
	for d := range n.rank {
		offset += r.Slope[d] * n.lo[d]
	}
	return offset
}

// addresses returns those of an affine reach in a box of the given extents that starts at the range's first point.
func (n *nest) addresses(r *launch.Reach, extents Point) wavefront.Interval {
	first := int(uintptr(r.View.Data)) + n.firstOffset(r)
	at := wavefront.Interval{Lo: first, Hi: first + r.Size}
	for j := range n.depth {
		move := r.Slope[n.dim[j]] * (extents[j] - 1)
		at.Lo, at.Hi = at.Lo+min(move, 0), at.Hi+max(move, 0)
	}
	return at
}

// footprints returns those of some reaches. Cut says how an affine one moves with the bands. The neighbours that a stencil reads make one.
func (n *nest) footprints(reaches []launch.Reach, cut func(*launch.Reach, *wavefront.Footprint)) (merged []wavefront.Footprint) {
	all := make([]wavefront.Footprint, len(reaches))
	for i := range reaches {
		r, f := &reaches[i], &all[i]
		if *f = anywhereIn(int(uintptr(r.View.Data)), r.View.Bytes, r.Written); !r.Affine {
			continue
		}
		f.All = n.addresses(r, n.extent).Meet(f.All) // an access under a condition may seem to leave its view
		f.Bytes = analysis.CacheLine
		for j := range n.depth {
			f.Bytes += min(f.Bytes, magnitude(r.Slope[n.dim[j]])) * (n.extent[j] - 1)
		}
		cut(r, f)
	}
	slices.SortFunc(all, func(a, b wavefront.Footprint) int { return cmp.Compare(a.First.Lo, b.First.Lo) })
	for _, f := range all {
		i := slices.IndexFunc(merged, func(m wavefront.Footprint) bool {
			return m.View == f.View && m.Written == f.Written && m.Step == f.Step && m.Across == f.Across &&
				f.First.Lo <= m.First.Hi+magnitude(f.Step) && f.Strip.Lo <= m.Strip.Hi+magnitude(f.Across)
		})
		if i < 0 {
			merged = append(merged, f)
			continue
		}
		m := &merged[i]
		m.First, m.Strip, m.All, m.Bytes = m.First.Hull(f.First), m.Strip.Hull(f.Strip), m.All.Hull(f.All), max(m.Bytes, f.Bytes)
	}
	return merged
}

// anywhereIn returns the footprint of some memory of which any group may touch any part.
func anywhereIn(start, bytes int, written bool) wavefront.Footprint {
	whole := wavefront.Interval{Lo: start, Hi: start + bytes}
	return wavefront.Footprint{First: whole, Strip: whole, All: whole, Written: written, View: start, Bytes: bytes}
}

func magnitude(x int) int { return max(x, -x) }
