package schedule

import (
	"github.com/grainhpc/grain/internal/compile/target"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/launch"
)

// directBytes bounds the bins that are delivered by one group, and that each queued launch may keep of the stream's counters.
const directBytes = 16 << 10

// A delivery makes one launch of an array reduction whose groups have bins on chip, in place of three. The grid's bins are among the
// stream's counters, which start at zero, and the last group to finish moves them to the result.
// On an H100, the launches that clear and merge would add a quarter to a histogram of 2²⁶ keys.
type delivery[T, A any] struct {
	direct bool // it is not compiled into the kernel, which therefore serves any length
	done   machine.Address
	result strided.Array[T, [1]int]
}

// start is [Bins.Start], and settles whether the launch delivers its own result.
func (d *delivery[T, A]) start(s *launch.Batch, b *Bins[T, A], label string, dynamic bool) error {
	d.direct = b.placement == perGroup && !b.counted && 0 < b.length && b.copiesBytes() <= directBytes && bitsOf(b.held.Identity) == 0 &&
		(sizeOf[A]() == 4 || s.Info().Target.Has(target.WideAtomics))
	if !d.direct {
		err := b.Start(s, label, dynamic)
		d.done = b.memory // which is not touched, but has to be an address
		return err
	}
	counters, err := s.Counters(cacheLine + b.copiesBytes())
	if err != nil {
		return err
	}
	d.done, b.memory = counters, offset(counters, cacheLine)
	return nil
}

// deliver is called by every thread after [Bins.Run].
func (d *delivery[T, A]) deliver(t machine.Thread, b *Bins[T, A]) {
	if machine.Const(b.placement) != perGroup || machine.Const(b.counted) || sizeOf[A]() == 8 && !machine.Has(target.WideAtomics) || !d.direct {
		return
	}
	machine.Barrier()
	last := machine.At[bool](machine.Shared(), 0) // where the group's bins were
	if t.Rank == 0 {
		*last = arrive(t, d.done)
	}
	machine.Barrier()
	for i := t.Rank; i < b.length && *last; i += t.Size {
		v := machine.Fetch(machine.Swap, b.cell(0, i), b.held.Identity)
		*d.result.Ptr([1]int{i}) = b.reducer.finish(narrow[T](v))
	}
}
