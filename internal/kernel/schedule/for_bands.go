package schedule

import (
	"slices"

	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/launch"
	"github.com/grainhpc/grain/internal/run/wavefront"
)

// offerBands gives a recording a second way to run the launch that has just been added: with a group for each band of its outermost loop,
// or for each strip of a band that is a large plane. The kernel is the same, with other tiles.
func (k *forKernel) offerBands(s *launch.Batch, l *Loop, body *launch.Body, points int) error {
	n, host := &k.nest, wavefront.MachineOf(s.Info())
	outer := n.depth - 1
	reaches, obstacle := n.survey(s, l, body)
	switch {
	case obstacle != "":
	case body.Profile.Transposes && outer > 0 && min(n.extent[0], n.extent[1]) > transposeEdge:
		obstacle = "it transposes, in tiles of its own"
	case host.Workers == 1 && !slices.Equal(n.tile[:outer], n.extent[:outer]):
		obstacle = "a single thread keeps the order of its tiles"
	}
	if obstacle != "" {
		s.DeclineBands(obstacle)
		return nil
	}
	widest := n.widestMove(reaches, outer)
	turns := ceilDiv(host.BandBytes(), widest)
	if outer == 0 && turns > machine.MaxLanes {
		turns = roundUp(turns, machine.MaxLanes)
	}
	n.tile = n.extent
	n.tile[outer] = min(turns, n.extent[outer])
	cut := wavefront.Launch{Bands: ceilDiv(n.extent[outer], n.tile[outer]), Work: work(points, &body.Profile)}
	// A face of a cube moves by a plane too, but covers little of that.
	if next := outer - 1; next > 0 {
		if strips := host.Strips(min(widest, n.widestMove(reaches, next)*n.extent[next])); strips > 0 && n.extent[next] >= strips {
			n.tile[next] = ceilDiv(n.extent[next], strips)
			cut.Strips = ceilDiv(n.extent[next], n.tile[next])
		}
	}
	n.number()
	n.shares, k.shares.count = n.tiles, n.tiles
	cut.Footprints = n.footprints(reaches, func(r *launch.Reach, f *wavefront.Footprint) {
		band := n.extent
		band[outer] = n.tile[outer]
		f.First, f.Step = n.addresses(r, band), r.Slope[n.dim[outer]]*n.tile[outer]
		if cut.Strips > 0 {
			f.Strip, f.Across = n.addresses(r, n.tile), r.Slope[n.dim[outer-1]]*n.tile[outer-1]
		}
	})
	return launch.RunInBands(s, l.Label, body, k, cut)
}

// widestMove returns the most bytes that a turn of loop j moves any address by.
func (n *nest) widestMove(reaches []launch.Reach, j int) int {
	widest := 1
	for i := range reaches {
		if r := &reaches[i]; r.Affine {
			widest = max(widest, min(magnitude(r.Slope[n.dim[j]]), r.View.Bytes/n.extent[j])) // which is less if only a few turns make the access
		}
	}
	return widest
}
