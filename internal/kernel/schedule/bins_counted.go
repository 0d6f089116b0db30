package schedule

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/machine"
)

// Counted bins keep their chains short however the contributions fall, by counting those to each bin.
// A piece that is full moves into its bin's run, and a run that is full into the total.
const (
	totalLevel = iota
	runLevel
	pieceLevel
	countLevel // holds a uint32, which may start anywhere
	countedLevels
)

// countable reports whether bins can be counted, and need to be: they hold float32, which could not be widened since
// the join is not known. Only a compiled kernel can intercept contributions, and only those that are single numbers.
func countable[A any](info *backend.Info, held *Reducer[A]) bool {
	return info.Target.Compiled() && machine.IsWord[A]() && held.roundingSize() == 4
}

// runCounted is Run for counted bins.
func (b *Bins[T, A]) runCounted(t machine.Thread, visit func(piece int, into cells)) {
	switch machine.Const(b.placement) {
	case perShare:
		b.shares.Each(t, func(share int) {
			first := share * countedLevels
			for i := range countedLevels * b.stride {
				*b.cell(first, i) = b.held.Identity
			}
			visit(share, b.copy(first))
			b.drain(first + pieceLevel)
			b.drain(first + runLevel)
		})
	case perGrid:
		visit(t.Group, b.copy(0))
	case perGroup: // each bin has a piece and a count on chip, and the grid's bins take the pieces as contributions
		own, identity := machine.Shared(), b.held.Identity
		for i := t.Rank; i < 2*b.length; i += t.Size {
			*machine.At[A](own, i) = identity
		}
		machine.Barrier()
		visit(t.Group, cells{own: own, grid: b.memory})
		machine.Barrier()
		for i := t.Rank; i < b.length; i += t.Size {
			if v := *machine.At[A](own, i); bitsOf(v) != bitsOf(identity) {
				b.countInGrid(b.memory, i, v)
			}
		}
	}
}

// joinCounted joins v into bin i.
func (b *binning[T, A]) joinCounted(into cells, i int, v A) {
	switch machine.Const(b.placement) {
	case perShare:
		b.countInShare(into.own, i, v)
	case perGrid:
		b.countInGrid(into.own, i, v)
	case perGroup:
		piece := machine.At[A](into.own, i)
		b.held.joinAtomically(piece, v)
		if machine.Fetch(machine.Add, machine.At[uint32](into.own, b.length+i), 1)%chain32 == chain32-1 {
			b.countInGrid(into.grid, i, machine.Fetch(machine.Swap, piece, b.held.Identity))
		}
	}
}

// countInShare joins v into bin i of the levels of one of the host's shares.
func (b *binning[T, A]) countInShare(levels machine.Address, i int, v A) {
	piece, count := b.level(levels, pieceLevel, i), b.count(levels, i)
	*piece = b.held.Op.Join(*piece, v)
	*count++
	carryFull(*count, func(level int) {
		to, from := b.level(levels, level-1, i), b.level(levels, level, i)
		*to, *from = b.held.Op.Join(*to, *from), b.held.Identity
	})
}

// countInGrid joins v into bin i of a device. Others may join theirs before a full piece moves, which only lengthens it a little.
func (b *binning[T, A]) countInGrid(levels machine.Address, i int, v A) {
	b.held.joinAtomically(b.level(levels, pieceLevel, i), v)
	carryFull(machine.Fetch(machine.Add, b.count(levels, i), 1)+1, func(level int) {
		b.held.joinAtomically(b.level(levels, level-1, i), machine.Fetch(machine.Swap, b.level(levels, level, i), b.held.Identity))
	})
}

// carryFull calls carry for each level that a bin's count has just filled.
func carryFull(count uint32, carry func(level int)) {
	if count%chain32 == 0 {
		carry(pieceLevel)
		if count%(chain32*chain32) == 0 {
			carry(runLevel)
		}
	}
}

func (b *binning[T, A]) level(levels machine.Address, level, i int) *A {
	return machine.At[A](levels, level*b.stride+i)
}

func (b *binning[T, A]) count(levels machine.Address, i int) *uint32 {
	return machine.At[uint32](levels, countLevel*b.stride+i)
}
