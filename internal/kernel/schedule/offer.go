package schedule

import (
	"github.com/grainhpc/grain/internal/compile/fuse"
	"github.com/grainhpc/grain/internal/run/fusion"
	"github.com/grainhpc/grain/internal/run/launch"
)

// offer lets a recording on a device fuse the launch that has just been added, whose loops are those of n.
func (n *nest) offer(s *launch.Batch, l *Loop, body *launch.Body, reduces bool) {
	r := fusion.Range{Lo: append([]int(nil), l.Lo[:l.Rank]...), Reduces: reduces}
	for j := range n.depth {
		if n.extent[j] > 1 {
			r.Loops = append(r.Loops, fusion.Loop{Dim: n.dim[j], Extent: n.extent[j], Folded: n.folded[j]})
		}
	}
	obstacle := ""
	switch {
	case l.Tile != Point{}:
		obstacle = "its policy has tiles of its own"
	case body.Profile.Loops:
		obstacle = "its body has a loop"
	case body.Profile.Transposes && len(r.Loops) > 1 && min(r.Loops[0].Extent, r.Loops[1].Extent) > transposeEdge:
		obstacle = "it transposes, in tiles of its own"
	case len(r.Loops) > fuse.Axes:
		obstacle = "its range has more than three dimensions"
	}
	s.Offer(body, r, obstacle)
}
