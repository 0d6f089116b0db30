package schedule

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/launch"
	"github.com/grainhpc/grain/internal/machine"
	"github.com/grainhpc/grain/internal/strided"
)

// A placement says where the accumulators of an array reduction are.
type placement int

const (
	perShare  placement = iota // the host: a copy for each share
	perThread                  // a device, for a type without atomics
	perGroup                   // on chip, atomically, and from there into the one copy of the grid
	perGrid                    // atomically, in the device's memory
)

// Bins are the accumulators of an array reduction: copies of the result, which are merged by a later launch.
//
// A policy calls NewBins, keeps its grid within MostCopies, and then calls Start, its own kernel around Run, and Finish.
type Bins[T any] struct {
	reducer        Reducer[T]
	placement      placement
	length         int
	copies, stride int // in elements
	memory         machine.Address
	shares         Shares
}

// NewBins returns accumulators for a result of the given length.
func NewBins[T any](info *backend.Info, r *Reducer[T], length int) Bins[T] {
	b := Bins[T]{reducer: *r, length: length, stride: length}
	switch size := sizeOf[T](); {
	case info.Target.OnHost():
		b.placement = perShare
		b.stride += ceilDiv(cacheLine, max(size, 1)) // no two workers write to one line
	case !machine.IsWord[T]():
		b.placement = perThread
	case length <= (info.MaxShared-reservedShared)/size:
		b.placement = perGroup
	default:
		b.placement = perGrid
	}
	return b
}

// MostCopies returns how many shares the host may use, or threads a device may, for about that many instructions in all.
// Each copy has to be cleared and merged, and so must be paid for.
func (b *Bins[T]) MostCopies(work int) int {
	fit := binBudget / max(b.stride*sizeOf[T](), 1)
	paid := work / max(b.length, 1)
	switch b.placement {
	case perShare:
		return floorPow2(min(fit, max(min(paid/8, 16), min(paid/256, 256))))
	case perThread:
		return max(1, min(fit, max(paid, 1024)))
	}
	return maxPoints
}

// Shared returns the bytes that a group needs at the start of on-chip memory, which are a multiple of 16.
func (b *Bins[T]) Shared() int {
	if b.placement == perGroup {
		return roundUp(b.length*sizeOf[T](), 16)
	}
	return 0
}

func (b *Bins[T]) copiesFor(shares, threads int) int {
	switch b.placement {
	case perShare:
		return shares
	case perThread:
		return shares * threads
	}
	return 1
}

// workspace returns the bytes that Start takes from the start of the stream's workspace.
func (b *Bins[T]) workspace(shares, threads int) int {
	return padded[T](b.copiesFor(shares, threads) * b.stride)
}

// Start takes the stream's workspace for shares > 0, each of that many threads, and queues what has to come before Run.
func (b *Bins[T]) Start(s *launch.Stream, label string, shares, threads int, dynamic bool) (err error) {
	b.copies = b.copiesFor(shares, threads)
	if b.memory, err = s.Workspace(b.workspace(shares, threads)); err != nil {
		return err
	}
	if b.placement != perShare && b.length > 0 {
		k := clearKernel[T]{identity: b.reducer.Identity, memory: b.memory}
		grid, err := k.planLine(s, b.copies*b.stride, 1)
		if err != nil {
			return err
		}
		if err := launch.Run(s, label, &k, grid); err != nil {
			return err
		}
	}
	return b.shares.Plan(s, shares, dealing(dynamic))
}

// Run is called by every thread. Visit joins the thread's contributions in a share into acc.
func (b *Bins[T]) Run(t machine.Thread, visit func(share int, acc []T)) {
	identity := b.reducer.Identity
	join := func(p *T, v T) { b.reducer.joinAtomically(p, v) }
	switch machine.Const(b.placement) {
	case perShare:
		b.shares.Each(t, func(share int) {
			acc := b.copy(share)
			for i := range acc {
				acc[i] = identity
			}
			visit(share, acc)
		})
	case perThread:
		visit(t.Group, b.copy(t.Group*t.Size+t.Rank))
	case perGrid:
		machine.Accumulators(b.copy(0), identity, join, func(acc []T) { visit(t.Group, acc) })
	case perGroup:
		own := machine.Shared()
		for i := t.Rank; i < b.length; i += t.Size {
			*machine.At[T](own, i) = identity
		}
		machine.Barrier()
		machine.Accumulators(unsafe.Slice(machine.At[T](own, 0), b.length), identity, join, func(acc []T) { visit(t.Group, acc) })
		machine.Barrier()
		for i := t.Rank; i < b.length; i += t.Size {
			if v := *machine.At[T](own, i); bitsOf(v) != bitsOf(identity) {
				join(machine.At[T](b.memory, i), v)
			}
		}
	}
}

func (b *Bins[T]) copy(i int) []T { return unsafe.Slice(machine.At[T](b.memory, i*b.stride), b.length) }

// mergeWidth is the most copies that one thread of a device merges into the result.
const mergeWidth = 256

// Finish queues the merging of the copies into result. Without a Start there are none, and it stores the identity.
func (b *Bins[T]) Finish(s *launch.Stream, label string, result strided.Array[T, [1]int]) error {
	if b.length == 0 {
		return nil
	}
	k := mergeKernel[T]{reducer: b.reducer, memory: b.memory, stride: b.stride, end: b.copies * b.stride, result: result}
	if b.placement == perThread && b.copies > mergeWidth {
		first := k
		first.stride, first.inPlace = mergeWidth*b.stride, true
		if err := first.launch(s, label, first.stride); err != nil {
			return err
		}
		k.end = first.stride
	}
	return k.launch(s, label, b.length)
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

// planLine plans a sweep of grain's own over [0, n), with that many loads or stores for each point.
func (w *sweep) planLine(s *launch.Stream, n, accesses int) (backend.Grid, error) {
	// So many bytes rule out steps, and with them a second variant of the kernel.
	return w.plan(s, &Loop{Rank: 1, Hi: Point{n}}, &launch.Profile{Cost: 4 * accesses, Bytes: bytesInFlight}, n)
}

type clearKernel[T any] struct {
	sweep
	identity T
	memory   machine.Address
}

func (k clearKernel[T]) Run(t machine.Thread) {
	k.each(t, func(p Point) { *machine.At[T](k.memory, p[0]) = k.identity })
}

// A mergeKernel joins, for each i, the elements i, i+stride, … before end: into the result, or else into the first.
type mergeKernel[T any] struct {
	sweep
	reducer     Reducer[T]
	memory      machine.Address
	stride, end int
	inPlace     bool
	result      strided.Array[T, [1]int]
}

func (k *mergeKernel[T]) launch(s *launch.Stream, label string, n int) error {
	grid, err := k.planLine(s, n, 1+k.end/k.stride)
	if err != nil {
		return err
	}
	return launch.Run(s, label, k, grid)
}

func (k mergeKernel[T]) Run(t machine.Thread) {
	k.each(t, func(p Point) {
		i, v := p[0], k.reducer.Identity
		for base := 0; base < k.end; base += k.stride {
			// Only a pass in place can end part of the way through a stride.
			if !machine.Const(k.inPlace) || base+i < k.end {
				v = k.reducer.join(v, *machine.At[T](k.memory, base+i), commutative)
			}
		}
		if machine.Const(k.inPlace) {
			*machine.At[T](k.memory, i) = v
		} else {
			*k.result.Ptr([1]int{i}) = k.reducer.finish(v)
		}
	})
}
