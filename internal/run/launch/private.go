package launch

import (
	"slices"

	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/fault"
	"github.com/grainhpc/grain/internal/run/ledger"
	"github.com/grainhpc/grain/internal/run/memory"
	"github.com/grainhpc/grain/internal/run/plan"
	"github.com/grainhpc/grain/internal/run/stream"
)

// PrivateCopies describes host memory in which each worker leaves its updates of a view, the target, as a scatter's workers do.
// The pattern that made the updates ends by merging them, so the target is current whenever anything else can see it.
type PrivateCopies struct {
	Target strided.Window
	// Merge plans the launch that moves the updates to the target.
	Merge func(*Batch) error
	// Clear drops the updates, after a failure.
	Clear func()
	// Refusal is why the work of another stream fails. So no two kernels make updates at once.
	Refusal string
}

// privateCopies is the [memory.Proxy] of their block.
type privateCopies struct {
	PrivateCopies
	stream *stream.Stream
	target stream.Use
}

// Privatize makes b, a new block, the memory of the copies, for the kernels of s.
func Privatize(s *stream.Stream, b *memory.Block, copies PrivateCopies) {
	target := stream.Writing(copies.Target)
	target.Reads = true
	b.Proxy = &privateCopies{copies, s, target}
}

func (p *privateCopies) Touch(by memory.Stream, b *memory.Block, _ bool) error {
	if by != memory.Stream(p.stream) {
		return (&fault.Report{View: b.Label, Reason: p.Refusal}).Err()
	}
	return p.Target.Block.Check(p.stream.Arena)
}

// Account counts any use of the copies as an update of the whole target.
func (p *privateCopies) Account(_ *memory.Block, a ledger.Access) ledger.Access {
	if target, ok := p.target.Access(false); ok {
		return target
	}
	return a
}

// Discard is also what a recording calls after a failed replay.
func (p *privateCopies) Discard() { p.Clear() }

// notePrivate adds the copies that a launch writes to those that its pattern has to merge.
func (b *Batch) notePrivate(launch *plan.Binding) {
	for i := range launch.Regions {
		if r := &launch.Regions[i]; r.Block != nil && r.Block.Proxy != nil && r.Writes() {
			if p, ok := r.Block.Proxy.(*privateCopies); ok && !slices.Contains(b.private, p) {
				b.private = append(b.private, p)
			}
		}
	}
}

// discardPrivate drops the updates that a failed pattern has not merged.
func (b *Batch) discardPrivate() {
	for _, p := range b.private {
		if p.stream == b.launcher.stream {
			p.Discard()
		}
	}
}
