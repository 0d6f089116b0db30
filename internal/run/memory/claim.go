package memory

import (
	"errors"
	"slices"
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
)

// A Claim lasts from the moment that work checks its blocks until it is queued. The memory of a block that is freed
// meanwhile goes back only when the claim ends, so neither the work nor Free waits for the other.
type Claim struct {
	arena  *Arena
	serial uint64 // 0 on the host, whose memory the collector keeps
}

// claims orders an arena's claims and frees.
type claims struct {
	mu      sync.Mutex
	ended   sync.Cond
	latest  uint64
	open    []uint64 // in ascending order
	delayed []delay  // in the order freed
}

// A delay is a freed allocation, which the claims up to a serial number may still use.
type delay struct {
	allocation *allocation
	upTo       uint64
}

// Claim starts a claim on a. It does not wait.
func (a *Arena) Claim() Claim {
	if a.host {
		return Claim{arena: a}
	}
	all := &a.claims
	all.mu.Lock()
	defer all.mu.Unlock()
	all.latest++
	all.open = append(all.open, all.latest)
	return Claim{a, all.latest}
}

// End ends c, and gives back the memory that waited only for it.
func (c Claim) End() {
	if c.serial == 0 {
		return
	}
	for _, l := range c.arena.claims.end(c.serial) {
		l.giveBack()
	}
}

func (all *claims) end(serial uint64) (due []*allocation) {
	all.mu.Lock()
	defer all.mu.Unlock()
	i := slices.Index(all.open, serial)
	all.open = slices.Delete(all.open, i, i+1)
	for _, d := range all.delayed {
		if len(all.open) > 0 && all.open[0] <= d.upTo {
			break
		}
		d.allocation.due.Store(true)
		due = append(due, d.allocation)
	}
	if len(due) > 0 {
		all.delayed = slices.Delete(all.delayed, 0, len(due))
		all.ended.Broadcast()
	}
	return due
}

// delay keeps l until the claims that are open now have ended, and reports whether there are any.
func (all *claims) delay(l *allocation) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	if len(all.open) > 0 {
		all.delayed = append(all.delayed, delay{l, all.latest})
	}
	return len(all.open) > 0
}

// await returns when all that was freed before a claim started is due.
// A claim so waits only for older ones, and no two wait for each other.
func (all *claims) await(serial uint64) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for len(all.delayed) > 0 && all.delayed[0].upTo < serial {
		all.ended.Wait()
	}
}

// Obtain returns what alloc gives for n bytes. If they do not fit, it gets back
// the memory that was freed or has become unreachable, and tries once more.
func (c Claim) Obtain(alloc func(n int) (unsafe.Pointer, error), n int) (unsafe.Pointer, error) {
	p, err := alloc(n)
	if errors.Is(err, backend.ErrOutOfMemory) {
		c.arena.claims.await(c.serial)
		c.arena.reclaim()
		p, err = alloc(n)
	}
	return p, err
}
