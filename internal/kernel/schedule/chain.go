package schedule

import (
	"math/bits"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/launch"
)

// A chain is values that are joined one after another. The error of a sum of floats grows with the length of its chain,
// and a float32 stops counting ones at 2²⁴. So a reduction that rounds keeps its chains short, whatever its range:
// the host cuts each share into pieces, and a device takes more groups. Scans and nested ranges are cut into pieces too.

const (
	// The longest chains of float32 and float64. Equal values, the worst case, then lose a few parts in 10⁵ and in 10¹².
	// Each of the host's lanes has its own chain, so its pieces can be longer.
	chain32, hostChain32, chain64 = 1 << 11, 1 << 13, 1 << 16
	// pieceWork is the instructions that pay for starting and ending a piece.
	pieceWork = 1 << 15
	// shortestPiece is where a piece's own error falls to that of joining the pieces.
	shortestPiece = 256
	// mostPieces keeps the products in [part] from overflowing.
	mostPieces = 1 << 30
	// maxChained is the size of the largest value of which a kernel has room for two more.
	maxChained = 16 << 10
)

// unlimited is the longest chain of a reducer that does not round.
const unlimited = maxPoints

// longestChain returns the most points, of the given profile, whose values should be joined one after another.
func (r *Reducer[T]) longestChain(info *backend.Info, p *launch.Profile) int {
	switch size := r.roundingSize(); {
	case size == 0 || sizeOf[T]() > maxChained:
		return unlimited
	case size == 8:
		return chain64
	case info.Target.HasWorkers():
		return clamp(pieceWork/max(p.Cost, 1), shortestPiece, hostChain32)
	}
	return chain32
}

// roundingSize returns the size of the narrowest float that the join may round, or 0.
func (r *Reducer[T]) roundingSize() int {
	if r.Exact != nil || r.Native && r.Atomic != machine.Add {
		return 0
	}
	return machine.FloatSize[T]()
}

// chainInKernel is longestChain as a kernel's constant. A kernel cannot look for floats in a type,
// so it takes any that it does not know to have a float32.
func (r *Reducer[T]) chainInKernel() int {
	if size := sizeOf[T](); size < 4 || size > maxChained || machine.Const(r.Native) && machine.Const(r.Atomic) != machine.Add {
		return unlimited
	}
	switch any((*T)(nil)).(type) {
	case *int, *int32, *int64, *uint, *uint32, *uint64:
		return unlimited
	case *float64, *complex128:
		return chain64
	}
	return chain32
}

// piecesFor returns the least multiple of shares that cuts n > 0 values into chains of at most the given length.
func piecesFor(n, shares, chain int) int { return roundUp(min(ceilDiv(n, chain), mostPieces), shares) }

// cutPieces is [nest.cutFixed] for shares that are runs of the nest's own, which are the pieces. It returns their number.
func (n *nest) cutPieces(info *backend.Info, l *Loop, p *launch.Profile, points, shares, chain int) (backend.Grid, int) {
	grid := n.cutFixed(info, l, p, points, piecesFor(points, shares, chain))
	tile := 1
	for j := range n.depth {
		tile *= n.tile[j]
	}
	if tile/2 > chain && (l.Chunk > 0 || l.Tile != Point{}) { // a piece is at least a tile
		free := *l
		free.Chunk, free.Tile, *n = 0, Point{}, nest{}
		grid = n.cutFixed(info, &free, p, points, piecesFor(points, shares, chain))
	}
	shares = min(shares, n.shares)
	grid.Groups = min(grid.Groups, shares)
	return grid, shares
}

// cutPieces is [nest.cutPieces] for a league.
func (p *teamPlan) cutPieces(shares, chain int) (backend.Grid, int) {
	clusters := max(1, chain/(p.kernel.size*p.Cluster)) // in a piece
	if p.Chunk > clusters {
		shorter := *p.League
		shorter.Chunk, p.League = clusters, &shorter
	}
	grid := p.cutForHost(piecesFor(p.Teams/p.Cluster, shares, clusters))
	shares = min(shares, p.kernel.shares)
	grid.Groups = min(grid.Groups, shares)
	return grid, shares
}

// runLength returns a power of two near the square root of n > 0, and at most n.
// Joining n values in runs of that length, and then the runs, makes both chains short.
func runLength(n int) int { return 1 << (uint(bits.Len(uint(n))) / 2 & 63) }

// A cascade joins any number of values in order, in runs that lengthen as the square root of that number.
type cascade[T any] struct {
	runs, run T // the join of the runs that are complete, and of the values after them
	count     int
}

func newCascade[T any](r *Reducer[T]) cascade[T] {
	return cascade[T]{runs: r.Identity, run: r.Identity}
}

func (c *cascade[T]) add(r *Reducer[T], v T) {
	c.run = r.Op.Join(c.run, v)
	if c.count++; c.count&(runLength(c.count)-1) == 0 {
		c.runs, c.run = c.total(r), r.Identity
	}
}

func (c *cascade[T]) total(r *Reducer[T]) T { return r.Op.Join(c.runs, c.run) }

// A cutter cuts a running join into pieces of that many turns, which are a constant, and passes them to a cascade.
// If the turns are unlimited it has no cascade, so a kernel needs no room for one.
type cutter[T any] struct {
	turns, left int
	ended       *cascade[T]
}

func newCutter[T any](r *Reducer[T], turns int) cutter[T] {
	if turns == unlimited {
		return cutter[T]{turns: turns}
	}
	ended := newCascade(r)
	return cutter[T]{turns, turns, &ended}
}

// turn is called after each join into piece.
func (c *cutter[T]) turn(r *Reducer[T], piece *T) {
	if c.turns == unlimited {
		return
	}
	if c.left--; c.left == 0 {
		c.cut(r, piece)
	}
}

func (c *cutter[T]) cut(r *Reducer[T], piece *T) {
	c.ended.add(r, *piece)
	*piece, c.left = r.Identity, c.turns
}

// prepend returns the join of the pieces that have ended, and then v.
func (c *cutter[T]) prepend(r *Reducer[T], v T) T {
	if c.turns == unlimited {
		return v
	}
	return r.Op.Join(c.ended.total(r), v)
}

// joinInRuns joins at(0) to at(n-1), in order, for n > 0.
func joinInRuns[T any](op Op[T], n int, at func(i int) T) (total T) {
	var run T
	for i, last := 0, runLength(n)-1; i < n; i++ {
		if v := at(i); i&last == 0 {
			run = v
		} else {
			run = op.Join(run, v)
		}
		switch {
		case i&last != last && i != n-1:
		case i <= last:
			total = run
		default:
			total = op.Join(total, run)
		}
	}
	return total
}
