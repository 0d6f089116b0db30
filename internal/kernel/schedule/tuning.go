package schedule

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/launch"
)

// The host. Work is counted in the instructions of [launch.Profile].
const (
	// workerWork pays for waking a worker, which takes about 1.5 µs.
	workerWork = 1 << 14
	// tilesPerWorker keeps the last, uneven tile a small part of a worker's time.
	tilesPerWorker = 32
	// stealWork is the least in a share that may be stolen: about 5 µs, if its loops run a tenth of the turns that were guessed.
	stealWork = 1 << 20
	// pollWork is what a worker does between two looks for another's failure, each of which costs about 20 instructions.
	pollWork = 1 << 20
	// longRow is the length from which a masked first vector is worth it, to align the rest.
	longRow = 128
	// stencilPlane is the number of points in a cross-section of a stencil's tile: a few planes of them stay in L2.
	stencilPlane = 1 << 13
	// stencilDepth is the number of planes over which a tile wants to spread the cost of its first two.
	stencilDepth = 16
	// transposeEdge makes the tile of a transpose fit in L1.
	transposeEdge = 32
	// scanTileBytes makes a scan's two buffers fit in L2, and a tile long beside the wait for its predecessor.
	scanTileBytes = 64 << 10
	// scanStride is the points that a scan reads, and then writes, at a turn. On Zen 4, 256 take a fifth longer.
	scanStride = 64
)

// Teams.
const (
	// teamShares is the number of partial results on the host, when the cost of a team is unknown. It keeps a few hundred workers even.
	teamShares = 1024
	// hostScratch is the level-0 scratch that the host reports: it stays in any core's L2.
	hostScratch = 256 << 10
	// poolBudget bounds the scratch of all the teams that run at once, unless one needs more.
	poolBudget = 1 << 30
)

// Extra memory, where it grows with the size of a value or the length of an array.
const (
	slotBudget = 32 << 20
	binBudget  = 256 << 20
)

// work estimates the instructions of a launch. It saturates.
func work(points int, p *launch.Profile) int { return min(points, 1<<40) * clamp(p.Cost, 1, 1<<20) }

// stretchFor returns the points of a row that a worker visits between two polls.
func stretchFor(p *launch.Profile) int {
	return roundUp(max(pollWork/max(p.Cost, 1), 1), machine.MaxLanes)
}

// workers returns how many of the host's workers a launch pays for. A body of unknown cost gets them all,
// and so does any on a strict target, which shuffles them.
func workers(info *backend.Info, l *Loop, points int, p *launch.Profile) int {
	if p.Loops || l.Dynamic || l.Chunk > 0 || !info.Target.Compiled() || info.Target.Strict {
		return min(info.Units, points)
	}
	return clamp(work(points, p)/workerWork, 1, min(info.Units, points))
}

// stealable returns the number of shares for each worker, if they steal.
func stealable(points int, p *launch.Profile, groups int) int {
	return min(work(points, p)/groups/stealWork, tilesPerWorker)
}

// dealingFor lets workers steal where a loop in the body may make some points far dearer than others.
// In the end each looks at every other's run, so the more there are, the longer the launch must be.
func dealingFor(l *Loop, points int, p *launch.Profile, groups int) Dealing {
	switch {
	case l.Dynamic || l.Chunk > 0 || !p.Loops:
		return dealing(l.Dynamic)
	case groups > 1 && stealable(points, p, groups) >= clamp(groups/4, 2, tilesPerWorker):
		return byStealing
	}
	return notStealing
}

// fixedShares returns the number of partial results of a reduction on the host. It does not look at the workers,
// and is a power of two, so that it divides evenly among most counts of them. Past 64 it grows more slowly,
// because one worker joins them all.
func fixedShares(info *backend.Info, points int, p *launch.Profile) int {
	if info.Target.Strict { // many to shuffle, each with a few values to examine the join on
		return clamp(points/4, 1, info.Units)
	}
	paid := work(points, p) / workerWork
	if p.Loops {
		paid = max(paid, 16)
	}
	return min(floorPow2(max(min(paid, 64), min(paid/8, 1024))), points)
}
