package schedule

import (
	"github.com/grainhpc/grain/internal/run/launch"
	"github.com/grainhpc/grain/internal/run/wavefront"
)

// offerBands gives a recording a second way to run the launch that has just been added: with a group for each share, as its bands.
// The shares and the order of their joins are the same, and so are the bits.
func (k *reduceKernel[T]) offerBands(s *launch.Batch, l *Loop, body *launch.Body, points int) error {
	reaches, obstacle := k.nest.survey(s, l, body)
	if obstacle != "" {
		s.DeclineBands(obstacle)
		return nil
	}
	return launch.RunInBands(s, l.Label, body, k, wavefront.Launch{Bands: k.combiner.shares.count, Footprints: k.footprints(reaches), Work: work(points, &body.Profile)})
}

// footprints returns those of the shares. Whichever ends last joins the partial results and writes the result, so each is taken to.
// The result is among the reaches.
func (r *reduction[A]) footprints(reaches []launch.Reach) []wavefront.Footprint {
	n, c := &r.nest, &r.combiner
	outer, turns := n.depth-1, make([]wavefront.Interval, c.shares.count)
	for share := range turns {
		turns[share] = r.turnsOf(share)
	}
	// Shares may differ in length, so a footprint takes their mean step, and is wide enough for the one that strays most.
	all := n.footprints(reaches, func(reach *launch.Reach, f *wavefront.Footprint) {
		box, slope := n.extent, reach.Slope[n.dim[outer]]
		box[outer] = 1
		turn, last := n.addresses(reach, box), len(turns)-1
		f.First, f.Step = turn, slope*turns[last].Lo/max(last, 1)
		for share, own := range turns {
			f.First = f.First.Hull(turn.Plus(slope * own.Lo).Hull(turn.Plus(slope * (own.Hi - 1))).Plus(-share * f.Step))
		}
	})
	// A later reduction may be given the same workspace and counters.
	return append(all, anywhereIn(int(uintptr(c.partials.P)), padded[A](c.shares.count), true), anywhereIn(int(uintptr(c.done.P)), cacheLine, true))
}

// turnsOf returns the offsets along the outermost loop at which a share has points.
func (r *reduction[A]) turnsOf(share int) wavefront.Interval {
	n, outer := &r.nest, r.nest.depth-1
	firstPiece, endPiece := share, share+1
	if r.combiner.rounds {
		firstPiece, endPiece = part(r.combiner.pieces, r.combiner.shares.count, share)
	}
	firstTile, _ := part(n.tiles, n.shares, firstPiece)
	_, endTile := part(n.tiles, n.shares, endPiece-1)
	layer := n.tiles / ceilDiv(n.extent[outer], n.tile[outer]) // the tiles that have the same offsets
	return wavefront.Interval{Lo: firstTile / layer * n.tile[outer], Hi: min(ceilDiv(endTile, layer)*n.tile[outer], n.extent[outer])}
}
