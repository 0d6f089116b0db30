package schedule

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/run/launch"
)

// cutForDevice gives the range the shape of the model, with some of [boxChanges].
func (w *sweep) cutForDevice(info *backend.Info, l *Loop, p *launch.Profile, points int, changes launch.Changes) backend.Grid {
	w.nest.arrange(l, p)
	b := w.nest.boxFor(info, l, p, points)
	for i, change := range boxChanges {
		if changes.Has(i) {
			b = change(b, p.Cost)
		}
	}
	return w.cutInto(info, l, &b)
}

// cutInto gives each tile a group, as far as a grid can.
func (w *sweep) cutInto(info *backend.Info, l *Loop, b *box) backend.Grid {
	n := &w.nest
	threads := n.cutForDevice(info, l, b)
	w.resident, n.single = b.resident, n.tiles <= info.MaxGroups
	return backend.Grid{Groups: min(n.tiles, info.MaxGroups), Threads: threads}
}

// boxFor is the model by which a For gets its shape.
func (n *nest) boxFor(info *backend.Info, l *Loop, p *launch.Profile, points int) box {
	threads := min(groupThreads, info.MaxThreads)
	if block := n.chooseBlock(info, p, points); block[0] > 0 && l.Tile == (Point{}) {
		b := box{threads: min(groupThreads/2, threads), steps: 1, block: block, resident: blockGroups}
		if r := &p.Reuse[n.dim[0]]; n.depth > 1 && r.SharedLoads == r.Loads {
			b.widths = Point{8, 4} // there is nothing to coalesce, and points that are near each other branch alike
		} else if n.depth > 1 {
			b.widths[0] = warpSize
		}
		return b
	}
	steps := forStepsFor(p)
	spare := spareRegisters(info, p, points)
	// Small groups spread a short range over all multiprocessors, and let those with a heavy body retire sooner.
	// But the points of a large one find more of their neighbors in the cache: 3% of a loop over neighbor lists on an H100.
	if heavy := steps == 1 || steps*p.Cost > unrolledCost/2; heavy && !(p.Loops && p.Neighbors) && threads > fewestThreads {
		threads /= 2
	}
	for threads > fewestThreads && points/threads < 2*info.Units {
		threads, steps = threads/2, 1
	}
	b := n.usualBox(info, p, points, threads, steps)
	if spare {
		b.resident = 1
	}
	return b
}

// boxChanges are what the model cannot foresee the worth of, the likeliest first. Each is given the cost of a point.
// On an H100, room for 8 groups makes a loop over neighbor lists 12% faster and a search in tables 45% slower,
// and room for 4 makes a flux 7% faster.
var boxChanges = [...]func(b box, cost int) box{
	func(b box, _ int) box { b.resident = groupsPerUnit; return b },
	func(b box, _ int) box { b.resident = groupsPerUnit / 2; return b },
	func(b box, _ int) box {
		b.threads = max(b.threads/2, min(b.threads, fewestThreads))
		return b
	},
	func(b box, _ int) box { b.threads = min(2*b.threads, groupThreads); return b },
	func(b box, cost int) box {
		if b.block[0] == 0 && b.steps*cost <= unrolledCost {
			b.steps *= 2
		}
		return b
	},
	func(b box, _ int) box { b.steps, b.block = max(b.steps/2, 1), Point{}; return b },
}

// changesFor returns those of boxChanges that timing has chosen for a launch, or wants to try.
// It leaves alone a launch too small to fill the device, and a tile that the user gave.
func changesFor(s *launch.Batch, l *Loop, body *launch.Body, points int) launch.Changes {
	if info := s.Info(); points < info.Concurrency || l.Tile != (Point{}) || info.MaxThreads < groupThreads {
		return 0
	}
	return launch.Tune(s, body, points, len(boxChanges))
}
