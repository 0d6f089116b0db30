package schedule

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/launch"
)

// Finish queues the merging of the copies into result. Without a Start there are none, and it stores the identity.
func (b *Bins[T, A]) Finish(s *launch.Batch, label string, result strided.Array[T, [1]int]) error {
	if b.length == 0 {
		return nil
	}
	stride := b.levels * b.stride
	k := mergeKernel[T, A]{reducer: b.reducer, held: b.held, memory: b.memory, stride: stride, end: b.copies * stride, result: result}
	if b.counted && b.placement != perShare && b.copies > 0 { // a device leaves its levels apart
		k.stride, k.end = b.stride, pieceLevels*b.stride
	}
	if (b.placement == perThread || b.placement == perColumn) && b.copies > 0 { // too many for one thread to each element
		first := k
		first.stride, first.inPlace = runLength(b.copies)*stride, true
		if err := first.launch(s, label, first.stride); err != nil {
			return err
		}
		k.end = first.stride
	}
	return k.launch(s, label, b.length)
}

// planLine plans a sweep of grain's own over [0, n), with that many loads or stores for each point.
func (w *sweep) planLine(s *launch.Batch, n, accesses int) (backend.Grid, error) {
	// So many bytes rule out steps, and with them a second variant of the kernel.
	return w.plan(s, &Loop{Rank: 1, Hi: Point{n}}, &launch.Profile{Cost: 4 * accesses, Bytes: bytesInFlight}, n)
}

// eachIndex visits the line.
func (w *sweep) eachIndex(t machine.Thread, f func(i int)) {
	w.each(t, func(p Point) { f(w.nest.coordinates(p)[0]) })
}

type clearKernel[T any] struct {
	sweep
	identity T
	memory   machine.Address
}

func (k clearKernel[T]) Run(t machine.Thread) {
	k.eachIndex(t, func(i int) { *machine.At[T](k.memory, i) = k.identity })
}

// A mergeKernel joins, for each i, the elements i, i+stride, … before end: into the result, or else into the first.
type mergeKernel[T, A any] struct {
	sweep
	reducer     Reducer[T]
	held        Reducer[A]
	memory      machine.Address
	stride, end int
	inPlace     bool
	result      strided.Array[T, [1]int]
}

func (k *mergeKernel[T, A]) launch(s *launch.Batch, label string, n int) error {
	grid, err := k.planLine(s, n, 1+k.end/k.stride)
	if err != nil {
		return err
	}
	return launch.Run(s, label, nil, k, grid)
}

func (k mergeKernel[T, A]) Run(t machine.Thread) {
	k.eachIndex(t, func(i int) {
		v := k.held.Identity
		for base := 0; base < k.end; base += k.stride {
			// Only a pass in place can end part of the way through a stride.
			if !machine.Const(k.inPlace) || base+i < k.end {
				v = k.held.join(v, *machine.At[A](k.memory, base+i), commutative)
			}
		}
		if machine.Const(k.inPlace) {
			*machine.At[A](k.memory, i) = v
		} else {
			*k.result.Ptr([1]int{i}) = k.reducer.finish(narrow[T](v))
		}
	})
}

// narrow returns what a bin holds as a T. The two types are the same, or else a float32 and float64.
func narrow[T, A any](v A) T {
	if sizeOf[A]() == sizeOf[T]() {
		return *(*T)(unsafe.Pointer(&v))
	}
	x := float32(*(*float64)(unsafe.Pointer(&v)))
	return *(*T)(unsafe.Pointer(&x))
}
