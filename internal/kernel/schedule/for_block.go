package schedule

import (
	"math/bits"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/run/launch"
)

// This file is register tiling for a device. Where the body's loops load or compute the same for the points along a coordinate,
// a thread jams a block of them, along one loop of the range or two.

const (
	// loadCost is in simple instructions. An H100's multiprocessor issues four of those in a cycle, and a load in two.
	loadCost = 8
	// The most that a block's points may carry round a loop, in bytes, and the most that they may cost in a turn and hold in all.
	blockBytes, blockCost, blockSize = 160, 320, 4096
	// blockGroups leaves a thread 128 registers. A compiler that is left to itself takes fewer, and then waits for each load in turn.
	// On an H100, a matrix product takes 1.3 ms with that and blocks of 4 × 4, 2.9 ms without, and 5.7 ms with no blocks.
	blockGroups = 2
	// blockGain is the part of the time that twice the points must save, to pay for their registers.
	blockGain = 0.1
	// longestEdge is the most points along one loop.
	longestEdge = 8
)

// A pair is two of the nest's loops, which may be the same, with the work in a turn of the body's loops by who shares it.
type pair struct {
	loops                       [2]int
	neither, first, second, all float64
}

func (n *nest) pairOf(p *launch.Profile, j, k int) pair {
	a, b := &p.Reuse[n.dim[j]], &p.Reuse[n.dim[k]]
	both := bits.OnesCount64(a.Shared & b.Shared)
	common := min(a.SharedCost, b.SharedCost)
	all := loadCost*both + common
	first, second := loadCost*a.SharedLoads+a.SharedCost-all, loadCost*b.SharedLoads+b.SharedCost-all
	return pair{[2]int{j, k}, float64(loadCost*a.Loads + a.Cost - first - second - all), float64(first), float64(second), float64(all)}
}

// chooseBlock returns the block that leaves the least work for each point, or zero.
// Blocks leave fewer threads to hide latency. One that halves the work may leave a multiprocessor two warps, and any other must fill its registers.
func (n *nest) chooseBlock(info *backend.Info, p *launch.Profile, points int) (block Point) {
	if !p.Repeatable || points < 2*fewestThreads*info.Units {
		return block
	}
	least, count := 1.0, 1
	for k := n.depth - 1; k >= 0; k-- { // the outer loops first: the loads that they add are the same for a whole warp
		for j := k; j >= 0; j-- {
			a, b := &p.Reuse[n.dim[j]], &p.Reuse[n.dim[k]]
			if a.SharedLoads == 0 || b.SharedLoads == 0 || a.Rereads || b.Rereads {
				continue
			}
			most := min(blockBytes/max(a.Carried, b.Carried, 1), blockSize/a.Size,
				blockCost/max(a.Cost-a.SharedCost, b.Cost-b.SharedCost, 1))
			if edges, work := n.bestEdges(n.pairOf(p, j, k), most); work < least {
				block, least, count = Point{}, work, edges[0]*edges[1]
				for i := range n.depth {
					block[i] = 1
				}
				block[j] = edges[0]
				block[k] = edges[1]
			}
		}
	}
	threads := blockGroups * groupThreads
	if least < 0.5 {
		threads = fewestThreads
	}
	if points/count < threads*info.Units {
		return Point{}
	}
	return block
}

// bestEdges returns the edges of the best block of at most that many points, and its work over that of single points.
// The work is charged for the registers, and for the points by which the last block overhangs the range.
func (n *nest) bestEdges(w pair, most int) (edges [2]int, least float64) {
	edges, least = [2]int{1, 1}, 1
	single := w.neither + w.first + w.second + w.all
	for y := longestEdge; y > 1; y-- {
		outer := n.coverage(w.loops[1], y)
		for x := 1; x <= longestEdge && x*y <= most && outer > 0 && (x == 1 || w.loops[0] != w.loops[1]); x++ {
			work := (w.neither + w.first/float64(x) + w.second/float64(y) + w.all/float64(x*y)) / single
			work *= outer * n.coverage(w.loops[0], x) * (1 + blockGain*float64(bits.Len(uint(x*y-1))))
			if 0 < work && work < least {
				edges, least = [2]int{x, y}, work
			}
		}
	}
	return edges, least
}

// coverage returns the points that blocks with an edge along loop j have for each of the loop's own, or 0 if the edge is not to be used.
// That is a power of two unless it divides a short loop, so that ranges of different sizes share their kernels.
func (n *nest) coverage(j, edge int) float64 {
	const short = 8 * longestEdge
	switch extent := n.extent[j]; {
	case edge&(edge-1) != 0 && (extent > short || extent%edge != 0), j == 0 && extent < edge*warpSize && edge > 1:
		return 0
	case extent > short:
		return 1
	default:
		return float64(roundUp(extent, edge)) / float64(extent)
	}
}
