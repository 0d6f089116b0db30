package schedule

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/target"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/launch"
)

// A placement says where the accumulators of an array reduction are.
type placement int

const (
	perShare  placement = iota // the host: a copy for each share
	perThread                  // a device, for a type without atomics
	perColumn                  // a few floats: each thread has a column of its group's table, whose rows are then joined in order
	perGroup                   // on chip, atomically, and from there into the one copy of the grid
	perGrid                    // atomically, in the device's memory
)

// longestColumn is the longest array of floats whose bits repeat on a device.
// Its columns of float64 leave an H200's multiprocessor room for 448 threads.
const longestColumn = 64

// pieceLevels is the number of copies in a share that has several pieces: its total, a run of pieces, and a piece.
const pieceLevels = 3

// Bins are the accumulators of an array reduction of T: copies of the result, which are merged by a later launch.
// They hold values of A, which is T unless [widens] says otherwise.
//
// A policy calls NewBins, keeps its grid within MostCopies, and then calls Cut, Start, its own kernel around Run, and Finish.
type Bins[T, A any] struct {
	binning[T, A]
	rounds bool
	copies int // that are merged
	memory machine.Address
	shares Shares

	// On the host, each share is a run of the pieces, and has that many levels of copies.
	pieces, levels int

	// The groups' tables of columns. They are spilled to the device's memory if one takes more than mostOnChip.
	mostOnChip, tableBytes int
	spilled                bool
	tables                 machine.Address
}

// widens reports whether r's sums should be held in float64. A chain of float32 is too short for bins:
// one may get every contribution, from every thread that shares it and from loops in the body. Where a target cannot widen them, they are counted.
func widens[T any](s *launch.Batch, r *Reducer[T]) bool {
	return s.Compiled() && s.Info().Target.Has(target.Float64|target.WideAtomics) && r.Native && sizeOf[T]() == 4 && r.roundingSize() == 4
}

// wideSum is the reducer of bins that are widened.
var wideSum = Reducer[float64]{Op: wideAdd{}, Native: true, Atomic: machine.Add}

type wideAdd struct{}

// Join returns a + b.
func (wideAdd) Join(a, b float64) float64 { return a + b }

// NewBins returns accumulators for a result of the given length.
func NewBins[T, A any](info *backend.Info, r *Reducer[T], held *Reducer[A], length int) Bins[T, A] {
	b := Bins[T, A]{binning: binning[T, A]{reducer: *r, held: *held, length: length, stride: length}, rounds: r.roundingSize() > 0, levels: 1}
	b.counted = countable(info, held)
	switch size := sizeOf[A](); {
	case info.Target.HasWorkers():
		b.placement = perShare
		b.stride += ceilDiv(cacheLine, max(size, 1)) // no two workers write to one line
	case !machine.IsWord[T]() || size == 8 && !info.Target.Has(target.WideAtomics) && !held.addsIntegers():
		b.placement = perThread
	case b.rounds && length <= longestColumn:
		b.placement, b.mostOnChip, b.counted = perColumn, info.MaxShared/2, false
	case length <= (info.MaxShared-reservedShared)/b.binBytes():
		b.placement = perGroup
	default:
		b.placement = perGrid
	}
	return b
}

// fit returns how many copies the budget has room for.
func (b *Bins[T, A]) fit() int {
	bytes := b.stride * sizeOf[A]()
	if b.counted {
		bytes *= countedLevels
	}
	return binBudget / max(bytes, 1)
}

// binBytes returns the on-chip memory of one bin.
func (b *Bins[T, A]) binBytes() int {
	if b.counted {
		return sizeOf[A]() + sizeOf[uint32]()
	}
	return sizeOf[A]()
}

// MostCopies returns how many shares the host may use, or threads a device may, for about that many instructions in all.
// Each copy has to be cleared and merged, and so must be paid for.
func (b *Bins[T, A]) MostCopies(work int) int {
	paid := work / max(b.length, 1)
	switch b.placement {
	case perShare:
		return floorPow2(min(b.fit(), max(min(paid/8, 16), min(paid/256, 256))))
	case perThread:
		return max(1, min(b.fit(), max(paid, 1024)))
	case perColumn:
		return b.fit()
	}
	return maxPoints
}

// longestPiece returns the most points in a piece of one of the host's shares. They have to pay for joining its copy.
func (b *Bins[T, A]) longestPiece(info *backend.Info, p *launch.Profile, shares int) int {
	if b.counted || pieceLevels*shares > b.fit() {
		return unlimited
	}
	return max(b.held.longestChain(info, p), 32*b.length/max(p.Cost, 1))
}

// groupsFor raises a device's number of groups until the chains are short. One group would take that many turns.
func (b *Bins[T, A]) groupsFor(info *backend.Info, p *launch.Profile, turns, groups int) int {
	if b.placement == perThread || b.placement == perColumn {
		return piecesFor(turns, groups, b.held.longestChain(info, p))
	}
	return groups
}

func (b *Bins[T, A]) columnBytes(threads int) int { return roundUp(threads*b.length*b.binBytes(), 16) }

// Shared returns the bytes that a group of that many threads needs at the start of on-chip memory, which are a multiple of 16.
func (b *Bins[T, A]) Shared(threads int) int {
	switch {
	case b.placement == perGroup:
		return b.columnBytes(1)
	case b.placement == perColumn && b.columnBytes(threads) <= b.mostOnChip:
		return b.columnBytes(threads)
	}
	return 0
}

// Cut sizes the bins for shares > 0, each of that many threads. On the host they are runs of the pieces.
func (b *Bins[T, A]) Cut(shares, pieces, threads int) {
	b.shares.count, b.pieces, b.copies = shares, pieces, 1
	switch b.placement {
	case perShare:
		if b.copies = shares; pieces > shares {
			b.levels = pieceLevels
		}
	case perThread:
		b.copies = shares * threads
	case perColumn:
		b.copies, b.tableBytes = shares, b.columnBytes(threads)
		b.spilled = b.tableBytes > b.mostOnChip
	}
	if b.counted {
		b.levels = countedLevels
	}
}

func (b *Bins[T, A]) copiesBytes() int { return padded[A](b.copies * b.levels * b.stride) }

// workspace returns the bytes that Start takes from the start of the stream's workspace.
func (b *Bins[T, A]) workspace() int {
	if b.spilled {
		return b.copiesBytes() + b.copies*b.tableBytes
	}
	return b.copiesBytes()
}

// Start takes the stream's workspace, and queues what has to come before Run.
func (b *Bins[T, A]) Start(s *launch.Batch, label string, dynamic bool) (err error) {
	if b.memory, err = s.Workspace(b.workspace()); err != nil {
		return err
	}
	if b.spilled {
		b.tables = offset(b.memory, b.copiesBytes())
	}
	if b.placement != perShare && b.placement != perColumn && b.length > 0 {
		k := clearKernel[A]{identity: b.held.Identity, memory: b.memory}
		grid, err := k.planLine(s, b.copies*b.levels*b.stride, 1)
		if err != nil {
			return err
		}
		if err := launch.Run(s, label, nil, &k, grid); err != nil {
			return err
		}
	}
	return b.shares.Plan(s, b.shares.count, dealing(dynamic))
}

// Run is called by every thread. Visit has the body join into some cells the thread's contributions in a piece, or on a device in its group's share.
func (b *Bins[T, A]) Run(t machine.Thread, visit func(piece int, into cells)) {
	if machine.Const(b.counted) {
		b.runCounted(t, visit)
		return
	}
	switch machine.Const(b.placement) {
	case perShare:
		b.shares.Each(t, func(share int) { b.runShare(share, visit) })
	case perThread:
		visit(t.Group, b.copy(t.Group*t.Size+t.Rank))
	case perColumn:
		b.runColumns(t, visit)
	case perGrid:
		visit(t.Group, b.copy(0))
	case perGroup:
		own, identity := machine.Shared(), b.held.Identity
		for i := t.Rank; i < b.length; i += t.Size {
			*machine.At[A](own, i) = identity
		}
		machine.Barrier()
		visit(t.Group, cells{own: own})
		machine.Barrier()
		for i := t.Rank; i < b.length; i += t.Size {
			if v := *machine.At[A](own, i); bitsOf(v) != bitsOf(identity) {
				b.held.joinAtomically(b.cell(0, i), v)
			}
		}
	}
}

func (b *Bins[T, A]) runShare(share int, visit func(piece int, into cells)) {
	first, end, levels := share, share+1, 1
	if machine.Const(b.rounds) {
		first, end = part(b.pieces, b.shares.count, share)
		levels = b.levels
	}
	total, own := share*levels, (share+1)*levels-1
	for i := range levels * b.stride {
		*b.cell(total, i) = b.held.Identity
	}
	for piece, last := first, runLength(end-first)-1; ; {
		visit(piece, b.copy(own))
		if levels == 1 {
			return
		}
		b.drain(own)
		if piece++; (piece-first)&last == 0 || piece == end {
			b.drain(own - 1)
		}
		if piece == end {
			return
		}
	}
}

// drain joins a copy into the one before it, and leaves it empty.
func (b *Bins[T, A]) drain(copy int) {
	for i := range b.length {
		to, from := b.cell(copy-1, i), b.cell(copy, i)
		*to = b.held.Op.Join(*to, *from)
		*from = b.held.Identity
	}
}

// runColumns needs no order among threads, since no two touch one cell. Neighbors' cells are in different banks.
func (b *Bins[T, A]) runColumns(t machine.Thread, visit func(piece int, into cells)) {
	table := machine.Shared()
	if machine.Const(b.spilled) {
		table = offset(b.tables, t.Group*b.tableBytes)
	}
	cell := func(row, column int) *A { return machine.At[A](table, row*t.Size+column) }
	for i := range b.length {
		*cell(i, t.Rank) = b.held.Identity
	}
	visit(t.Group, cells{own: table, column: t.Rank, columns: t.Size})
	machine.Barrier()
	for i := t.Rank; i < b.length; i += t.Size {
		v := b.held.Identity
		for k := range t.Size {
			column := t.Rank + k // each row starts in another bank
			if column >= t.Size {
				column -= t.Size
			}
			v = b.held.Op.Join(v, *cell(i, column))
		}
		*b.cell(t.Group, i) = v
	}
}

func (b *Bins[T, A]) cell(copy, i int) *A { return machine.At[A](b.memory, copy*b.stride+i) }

func (b *Bins[T, A]) copy(n int) cells { return cells{own: offset(b.memory, n*b.stride*sizeOf[A]())} }
