package schedule

import (
	"cmp"
	"slices"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/launch"
	"github.com/grainhpc/grain/internal/run/wavefront"
)

// offerBands gives a recording a second way to run the launch that has just been added: with a group for each band of its outermost loop.
// The kernel is the same, with other tiles.
func (k *forKernel) offerBands(s *launch.Batch, l *Loop, body *launch.Body, points int) error {
	n, host := &k.nest, wavefront.MachineOf(s.Info())
	outer := n.depth - 1
	reaches, obstacle := s.Reaches(body)
	switch {
	case obstacle != "":
	case l.Dynamic || l.Chunk > 0 || l.Tile != Point{}:
		obstacle = "its policy has a schedule, chunks or tiles of its own"
	case body.Profile.Loops:
		obstacle = "its body has a loop"
	case body.Profile.Transposes && outer > 0 && min(n.extent[0], n.extent[1]) > transposeEdge:
		obstacle = "it transposes, in tiles of its own"
	case host.Workers == 1 && !slices.Equal(n.tile[:outer], n.extent[:outer]):
		obstacle = "a single thread keeps the order of its tiles"
	case !s.HasBands() && !slices.ContainsFunc(reaches, func(r launch.Reach) bool { return r.View.Bytes >= host.LeastView() }):
		obstacle = "its views are small"
	}
	if obstacle != "" {
		s.DeclineBands(obstacle)
		return nil
	}
	widest := 1 // the bytes that a turn of the outermost loop moves any address by
	for i := range reaches {
		if r := &reaches[i]; n.bound(r) {
			slope := max(r.Slope[n.dim[outer]], -r.Slope[n.dim[outer]])
			widest = max(widest, min(slope, r.View.Bytes/n.extent[outer])) // which is less if only a few turns make the access
		}
	}
	turns := ceilDiv(host.BandBytes(), widest)
	if outer == 0 && turns > machine.MaxLanes {
		turns = roundUp(turns, machine.MaxLanes)
	}
	n.tile = n.extent
	n.tile[outer] = min(turns, n.extent[outer])
	n.number()
	n.shares, k.shares.count = n.tiles, n.tiles
	return launch.RunInBands(s, l.Label, body, k, wavefront.Launch{Bands: n.tiles, Footprints: n.footprints(reaches), Work: work(points, &body.Profile)})
}

// bound reports whether a reach is affine, and stays so near its view that its addresses do not wrap. It makes any other not affine.
func (n *nest) bound(r *launch.Reach) bool {
	const near = 1 << 56
	first := n.firstOffset(r)
	r.Affine = r.Affine && -near < first && first < near
	for j := range n.depth {
		limit := near / n.extent[j]
		r.Affine = r.Affine && -limit < r.Slope[n.dim[j]] && r.Slope[n.dim[j]] < limit
	}
	return r.Affine
}

// firstOffset returns how far into its view a reach is at the range's first point.
func (n *nest) firstOffset(r *launch.Reach) int {
	offset := r.Start
	for d := range n.rank {
		offset += r.Slope[d] * n.lo[d]
	}
	return offset
}

// footprints returns those of some reaches in the tiles, which are bands. The neighbours that a stencil reads make one.
func (n *nest) footprints(reaches []launch.Reach) (merged []wavefront.Footprint) {
	all := make([]wavefront.Footprint, len(reaches))
	for i := range reaches {
		all[i] = n.footprint(&reaches[i])
	}
	slices.SortFunc(all, func(a, b wavefront.Footprint) int { return cmp.Compare(a.First.Lo, b.First.Lo) })
	for _, f := range all {
		i := slices.IndexFunc(merged, func(m wavefront.Footprint) bool {
			return m.View == f.View && m.Written == f.Written && m.Step == f.Step && f.First.Lo <= m.First.Hi+max(f.Step, -f.Step)
		})
		if i < 0 {
			merged = append(merged, f)
			continue
		}
		m := &merged[i]
		m.First.Hi, m.Bytes = max(m.First.Hi, f.First.Hi), max(m.Bytes, f.Bytes)
		m.All = wavefront.Interval{Lo: min(m.All.Lo, f.All.Lo), Hi: max(m.All.Hi, f.All.Hi)}
	}
	return merged
}

func (n *nest) footprint(r *launch.Reach) wavefront.Footprint {
	view := int(uintptr(r.View.Data))
	whole := wavefront.Interval{Lo: view, Hi: view + r.View.Bytes}
	if !r.Affine {
		return wavefront.Footprint{First: whole, All: whole, Written: r.Written, View: view, Bytes: r.View.Bytes}
	}
	over := func(extents Point) wavefront.Interval {
		first := view + n.firstOffset(r)
		at := wavefront.Interval{Lo: first, Hi: first + r.Size}
		for j := range n.depth {
			move := r.Slope[n.dim[j]] * (extents[j] - 1)
			at.Lo, at.Hi = at.Lo+min(move, 0), at.Hi+max(move, 0)
		}
		return at
	}
	bytes := analysis.CacheLine
	for j := range n.depth {
		slope := max(r.Slope[n.dim[j]], -r.Slope[n.dim[j]])
		bytes += min(bytes, slope) * (n.extent[j] - 1)
	}
	all, outer := over(n.extent).Meet(whole), n.depth-1 // an access under a condition may seem to leave its view
	return wavefront.Footprint{First: over(n.tile), Step: r.Slope[n.dim[outer]] * n.tile[outer], All: all, Written: r.Written, View: view, Bytes: bytes}
}
