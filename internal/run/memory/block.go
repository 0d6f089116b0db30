// Package memory keeps track of the allocations behind views: whose they are, and whether they are still there.
//
// Host memory is Go's, so a pointer into it stays valid whatever happens to its block: freeing the block only
// makes its views fail. A device's memory goes back when its block is freed or collected, or its arena is closed.
package memory

import (
	"fmt"
	"sync/atomic"

	"github.com/grainhpc/grain/internal/run/fault"
	"github.com/grainhpc/grain/internal/run/ledger"
)

// A Block is one allocation, shared by every view of it.
type Block struct {
	Label string
	Arena *Arena // nil for memory that the caller wrapped
	Host  bool   // host code may touch it
	freed atomic.Bool
	freer atomic.Pointer[fault.Place] // on a strict target

	Owner Owner // the space that made the block, if any did
	Left  bool  // its first index is the fastest

	// Proxy is nil unless the block stands in for other memory.
	Proxy Proxy
	// Marks say which parts failed work has spoiled, or queued work may.
	Marks ledger.Marks
	// OnFree, if it is set, is called by Free and by Discard.
	OnFree func()

	allocation *allocation // nil if the collector alone looks after the memory

	displacement uintptr // from the host's address of pinned memory to the device's
}

// An Owner is a space, as its blocks know it. A block keeps its owner from the collector.
type Owner interface {
	Name() string
	Fence() error
}

// Check returns an error, with the label and both spaces, unless kernels on a may touch b.
// A nil arena stands for host code. A nil block is that of a zero view or of scratch, and passes.
func (b *Block) Check(a *Arena) error {
	if b == nil || b.live() && (b.Arena == a || b.Host && (a == nil || a.host)) {
		return nil
	}
	return b.refusal(a)
}

// OnHost reports whether Check(nil) passes. It is small enough to be inlined.
func (b *Block) OnHost() bool { return b == nil || b.Host && b.live() }

func (b *Block) live() bool { return !b.freed.Load() && (b.Arena == nil || !b.Arena.closed.Load()) }

// refusal says why a may not touch b.
func (b *Block) refusal(a *Arena) error {
	home, user := "the host", "host code"
	if b.Arena != nil {
		home = b.Arena.name
	}
	if a != nil {
		user = a.name
	}
	var reason string
	switch {
	case b.freed.Load():
		reason = "used after Free"
	case !b.live():
		reason = fmt.Sprintf("used after its space, %s, was closed", home)
	case a == nil:
		reason = fmt.Sprintf("host code cannot touch the memory of %s: use Download, Mirror or Copy", home)
	case home == user:
		reason = fmt.Sprintf("%s cannot touch the memory of a %s that was opened separately: use Stream or Copy", user, home)
	default:
		reason = fmt.Sprintf("%s cannot touch the memory of %s: use Copy", user, home)
	}
	if b.Label == "" {
		reason = "a view with no label: " + reason
	}
	e := &fault.Report{View: b.Label, Reason: reason}
	if at := b.freer.Load(); at != nil {
		e.Other, e.Reason = *at, fmt.Sprintf("%s at %v", reason, at)
	}
	return e.Err()
}

// Name returns the label of b, which may be nil.
func (b *Block) Name() string {
	if b == nil {
		return ""
	}
	return b.Label
}

// Pinned reports whether b is host memory that a device's kernels can address too.
func (b *Block) Pinned() bool { return b != nil && b.Host && b.Arena != nil && !b.Arena.host }

// Free makes every view of b fail from now on, and gives the memory back once queued work is done with it.
// It does not wait, and does nothing if b is nil or already freed.
func (b *Block) Free() {
	if b == nil || b.freed.Swap(true) {
		return
	}
	if b.OnFree != nil {
		b.OnFree()
	}
	if b.allocation != nil && b.Arena.Device.Info().Target.Strict {
		b.freer.Store(new(fault.Caller()))
	}
	// A claim that starts from here on finds b freed.
	if b.allocation != nil && !b.Arena.claims.delay(b.allocation) {
		b.allocation.giveBack()
	}
}

// Discard is Free for a temporary that no other goroutine has seen. No claim delays its memory.
func (b *Block) Discard() {
	if !b.freed.Swap(true) && b.OnFree != nil {
		b.OnFree()
	}
	if b.allocation != nil {
		b.allocation.giveBack()
	}
}
