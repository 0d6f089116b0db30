package record

import (
	"slices"
	"unsafe"

	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/memory"
	"github.com/grainhpc/grain/internal/run/plan"
)

// A Dispatcher takes the place of a stream's while launches are recorded. The memory that it gives belongs to the recording.
//
// Patterns take several workspaces and sets of counters in turn, so that sharing them does not put neighbours in order.
// Large workspaces are shared, to save memory.
type Dispatcher struct {
	recorder        *Recorder
	turn            int
	small, counters [8]memory.Buffer
	large           memory.Buffer
	given           []memory.Buffer // to the current pattern
}

const smallWorkspace = 1 << 20

// NewDispatcher returns a dispatcher that adds steps to r.
func (r *Recorder) NewDispatcher() *Dispatcher { return &Dispatcher{recorder: r} }

// Workspace is as that of a stream's dispatcher.
func (d *Dispatcher) Workspace(n int, _ bool) (machine.Address, error) {
	b := &d.small[d.turn]
	if n > smallWorkspace || d.large.P != nil && slices.Contains(d.given, d.large) {
		b = &d.large
	}
	_, err := d.give(b, n)
	return machine.Address{P: b.P}, err
}

// Counters is as that of a stream's dispatcher.
func (d *Dispatcher) Counters(n int, _ bool) (machine.Address, error) {
	b := &d.counters[d.turn]
	fresh, err := d.give(b, n)
	if fresh {
		d.recorder.zeros = append(d.recorder.zeros, *b)
	}
	return machine.Address{P: b.P}, err
}

// give makes room for n bytes in b, for the current pattern. The old memory stays, since earlier steps point into it.
func (d *Dispatcher) give(b *memory.Buffer, n int) (fresh bool, err error) {
	if !b.Holds(n) {
		var next memory.Buffer
		if fresh, err = next.Grow(d.recorder.stream.Claim, max(n, 2*b.Size)); err != nil {
			return false, err
		}
		*b = next
		d.recorder.own(next)
	}
	if !slices.Contains(d.given, *b) {
		d.given = append(d.given, *b)
	}
	return fresh, nil
}

// Zero adds the clearing of n bytes of the workspace as a step.
func (d *Dispatcher) Zero(dst unsafe.Pointer, n int) error {
	d.recorder.zero(dst, n)
	return nil
}

// Launch adds a prepared launch as a step.
func (d *Dispatcher) Launch(b *plan.Binding, bands Bands, offer Offer) error {
	return d.recorder.launch(b, bands, offer, d.given)
}

// HasBands reports whether any launch so far has been cut into bands.
func (d *Dispatcher) HasBands() bool { return d.recorder.hasBands }

// EndPattern is told that the next launch belongs to another pattern.
func (d *Dispatcher) EndPattern() {
	if len(d.given) > 0 {
		d.given, d.turn = d.given[:0], (d.turn+1)%len(d.small)
	}
}

// Close does nothing, since the memory is the recording's.
func (d *Dispatcher) Close() {}
