package schedule

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/run/launch"
)

const (
	// A thread jams four rows if a turn of the body's loop is this light and carries this few bytes, and two up to three times that.
	// With two vectors to a row, four rows of a matrix product fill the 16 registers of AVX2.
	lightTurn, lightCarried = 16, 8
	// largestJammed bounds the size of a body of which the kernel has ten copies.
	largestJammed = 400
	// panelBytes is what the rows of a tile may share: half the smallest L2.
	panelBytes = 256 << 10
	// Rows are aligned to their output if they have this many points, or if it has this many bytes and so may be streamed.
	veryLongRow, streamedBytes = 1024, 8 << 20
	// narrowestPanel is two of the widest vectors.
	narrowestPanel = 32
)

func (w *sweep) cutForHost(info *backend.Info, l *Loop, p *launch.Profile, points int) (backend.Grid, Dealing) {
	n := &w.nest
	n.arrange(l, p)
	groups := workers(info, l, points, p)
	tiles, shares, how := groups, groups, dealingFor(l, points, p, groups)
	if groups > 1 && (n.depth > 1 || l.Dynamic) {
		tiles *= tilesPerWorker
	}
	switch how {
	case inTurn:
		shares = 0
	case byStealing:
		shares *= stealable(points, p, groups)
		tiles = max(tiles, shares)
	}
	if info.Units > 1 { // a single worker promises that its points run in some order, whatever they touch
		n.chooseRows(p)
	}
	if n.cutForHost(l, p, tiles, shares); n.panel > 0 || n.extent[0] < veryLongRow && points < streamedBytes/max(p.Output.Size, 1) {
		n.phase = phase{} // a masked vector would cost more than a whole one, in every row
	} else {
		n.alignToOutput(l, p)
	}
	return backend.Grid{Groups: min(groups, n.shares), Threads: 1, MayRunSerially: how == notStealing}, how
}

// chooseRows finds an outer loop whose points share what the body's own loops load. It is tiling for registers, in that a few of its
// rows are jammed, and for the cache, in that tiles are narrow enough for what they share to stay there.
func (n *nest) chooseRows(p *launch.Profile) {
	for j := 1; j < n.depth; j++ {
		r := &p.Reuse[n.dim[j]]
		if r.SharedLoads == 0 {
			continue
		}
		n.along, n.panel = j, max(floorPow2(panelBytes/max(r.SharedBytes, 1)), narrowestPanel)
		switch own := r.Loads + r.Cost - r.SharedLoads - r.SharedCost; {
		case r.Size > largestJammed:
		case own <= lightTurn && r.Carried <= lightCarried:
			n.steps = 4
		case own <= 3*lightTurn && r.Carried <= 3*lightCarried:
			n.steps = 2
		}
		return
	}
}
