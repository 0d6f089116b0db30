package schedule

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/compile/target"
	"github.com/grainhpc/grain/internal/kernel/machine"
)

// A binning is the part of [Bins] that a body is compiled for: how a contribution gets into a bin.
type binning[T, A any] struct {
	reducer   Reducer[T]
	held      Reducer[A]
	placement placement
	counted   bool // see [countable]
	length    int
	stride    int // in elements
}

// cells are the bins that a kernel has one call of its body contribute to.
type cells struct {
	own             machine.Address
	grid            machine.Address // where the counted bins of a group overflow
	column, columns int             // of a table
}

// contribute calls the user's code with an acc whose elements stand for some cells.
func (b *binning[T, A]) contribute(into cells, code func(acc []T)) {
	acc := unsafe.Slice(machine.At[T](into.own, 0), b.length) // unless A is T, it serves only for its length
	switch placement := machine.Const(b.placement); {
	case placement == perThread:
		machine.OneCopy(acc, code)
	case placement == perShare && !machine.Const(b.counted) && sizeOf[A]() == sizeOf[T]():
		code(acc)
	default:
		machine.Accumulators(acc, b.reducer.Identity, func(i int, v A) { b.join(into, i, v) }, code)
	}
}

func (b *binning[T, A]) join(into cells, i int, v A) {
	switch placement := machine.Const(b.placement); {
	case machine.Const(b.counted):
		b.joinCounted(into, i, v)
	case placement == perShare:
		cell := machine.At[A](into.own, i)
		*cell = b.held.Op.Join(*cell, v)
	case placement == perColumn: // the join is atomic because machine.Batched interleaves the statements of a thread's points
		b.held.joinAtomically(machine.At[A](into.own, i*into.columns+into.column), v)
	default:
		b.held.joinAtomically(machine.At[A](into.own, i), v)
	}
}

// requireJoins refuses the launch if the user's code does more with acc than join into it.
func (b *binning[T, A]) requireJoins(code func(acc []T)) {
	machine.RequireJoins(b.reducer.Identity, func(acc []T) { acc[0] = b.reducer.Op.Join(acc[0], acc[1]) }, code)
}

// addsIntegers reports whether r, whose T is a word, is a sum of integers.
func (r *Reducer[T]) addsIntegers() bool {
	return r.Native && r.Atomic == machine.Add && r.roundingSize() == 0
}

// addInHalves adds v to an integer of 64 bits, which is right once all additions have ended.
func addInHalves(halves *[2]uint32, v uint64) {
	low, high := uint32(v), uint32(v>>32)
	if machine.Fetch(machine.Add, &halves[0], low)+low < low {
		high++
	}
	if high != 0 {
		machine.Fetch(machine.Add, &halves[1], high)
	}
}

// joinAtomically joins v into *p. T is a word, and one that the target has atomics for unless r adds integers.
func (r *Reducer[T]) joinAtomically(p *T, v T) {
	if sizeOf[T]() == 8 && !machine.Has(target.WideAtomics) {
		addInHalves((*[2]uint32)(unsafe.Pointer(p)), bitsOf(v))
		return
	}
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
