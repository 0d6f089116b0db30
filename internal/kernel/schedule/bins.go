package schedule

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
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
	reducer   Reducer[T]
	held      Reducer[A]
	placement placement
	rounds    bool
	counted   bool // see [countable]
	length    int
	stride    int // in elements
	copies    int // that are merged
	memory    machine.Address
	shares    Shares

	// On the host, each share is a run of the pieces, and has that many levels of copies.
	pieces, levels int

	// The groups' tables of columns. They are spilled to the device's memory if one takes more than mostOnChip.
	mostOnChip, tableBytes int
	spilled                bool
	tables                 machine.Address
}

// widens reports whether r's sums should be held in float64. A chain of float32 is too short for bins:
// one may get every contribution, from every thread that shares it and from loops in the body.
func widens[T any](s *launch.Batch, r *Reducer[T]) bool {
	return s.Compiled() && r.Native && sizeOf[T]() == 4 && r.roundingSize() == 4
}

// wideSum is the reducer of bins that are widened.
var wideSum = Reducer[float64]{Op: wideAdd{}, Native: true, Atomic: machine.Add}

type wideAdd struct{}

// Join returns a + b.
func (wideAdd) Join(a, b float64) float64 { return a + b }

// NewBins returns accumulators for a result of the given length.
func NewBins[T, A any](info *backend.Info, r *Reducer[T], held *Reducer[A], length int) Bins[T, A] {
	b := Bins[T, A]{reducer: *r, held: *held, rounds: r.roundingSize() > 0, length: length, stride: length, levels: 1}
	b.counted = countable(info, held)
	switch size := sizeOf[A](); {
	case info.Target.HasWorkers():
		b.placement = perShare
		b.stride += ceilDiv(cacheLine, max(size, 1)) // no two workers write to one line
	case !machine.IsWord[T]():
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
		if err := launch.Run(s, label, &k, grid); err != nil {
			return err
		}
	}
	return b.shares.Plan(s, b.shares.count, dealing(dynamic))
}

// Run is called by every thread. Visit joins into acc the thread's contributions in a piece, or on a device in its group's share.
func (b *Bins[T, A]) Run(t machine.Thread, visit func(piece int, acc []T)) {
	if machine.Const(b.counted) {
		b.runCounted(t, visit)
		return
	}
	switch machine.Const(b.placement) {
	case perShare:
		b.shares.Each(t, func(share int) { b.runShare(share, visit) })
	case perThread:
		machine.OneCopy(b.acc(t.Group*t.Size+t.Rank), func(acc []T) { visit(t.Group, acc) })
	case perColumn:
		b.runColumns(t, visit)
	case perGrid:
		b.redirect(t.Group, visit, func(i int, v A) { b.held.joinAtomically(b.cell(0, i), v) })
	case perGroup:
		own, identity := machine.Shared(), b.held.Identity
		for i := t.Rank; i < b.length; i += t.Size {
			*machine.At[A](own, i) = identity
		}
		machine.Barrier()
		b.redirect(t.Group, visit, func(i int, v A) { b.held.joinAtomically(machine.At[A](own, i), v) })
		machine.Barrier()
		for i := t.Rank; i < b.length; i += t.Size {
			if v := *machine.At[A](own, i); bitsOf(v) != bitsOf(identity) {
				b.held.joinAtomically(b.cell(0, i), v)
			}
		}
	}
}

func (b *Bins[T, A]) runShare(share int, visit func(piece int, acc []T)) {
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
		if sizeOf[A]() == sizeOf[T]() {
			visit(piece, b.acc(own))
		} else {
			b.redirect(piece, visit, func(i int, v A) { *b.cell(own, i) = b.held.Op.Join(*b.cell(own, i), v) })
		}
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
func (b *Bins[T, A]) runColumns(t machine.Thread, visit func(piece int, acc []T)) {
	table := machine.Shared()
	if machine.Const(b.spilled) {
		table = offset(b.tables, t.Group*b.tableBytes)
	}
	cell := func(row, column int) *A { return machine.At[A](table, row*t.Size+column) }
	for i := range b.length {
		*cell(i, t.Rank) = b.held.Identity
	}
	// The join is atomic because machine.Batched interleaves the statements of a thread's points.
	b.redirect(t.Group, visit, func(i int, v A) { b.held.joinAtomically(cell(i, t.Rank), v) })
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

// redirect visits a piece with an acc whose contributions go to join.
func (b *Bins[T, A]) redirect(piece int, visit func(piece int, acc []T), join func(i int, v A)) {
	machine.Accumulators(b.acc(0), b.reducer.Identity, join, func(acc []T) { visit(piece, acc) })
}

func (b *Bins[T, A]) cell(copy, i int) *A { return machine.At[A](b.memory, copy*b.stride+i) }

// acc returns a copy as the body's acc. Unless A is T, it serves only for its length.
func (b *Bins[T, A]) acc(copy int) []T {
	return unsafe.Slice(machine.At[T](b.memory, copy*b.stride), b.length)
}

// joinAtomically joins v into *p. T is a word.
func (r *Reducer[T]) joinAtomically(p *T, v T) {
	if machine.Const(r.Native) {
		machine.Fetch(machine.Const(r.Atomic), p, v)
		return
	}
	for old := machine.Load(p, machine.Relaxed); ; {
		found := machine.CompareAndSwap(p, old, r.Op.Join(old, v))
		if bitsOf(found) == bitsOf(old) {
			return
		}
		old = found
	}
}

// bitsOf returns the bytes of a value that has at most 8.
func bitsOf[T any](v T) uint64 {
	if sizeOf[T]() == 4 {
		var word uint32
		*(*T)(unsafe.Pointer(&word)) = v
		return uint64(word)
	}
	var word uint64
	*(*T)(unsafe.Pointer(&word)) = v
	return word
}

// fromBits undoes bitsOf.
func fromBits[T any](word uint64) T {
	if sizeOf[T]() == 4 {
		low := uint32(word)
		return *(*T)(unsafe.Pointer(&low))
	}
	return *(*T)(unsafe.Pointer(&word))
}
