package memory

import (
	"runtime/metrics"
	"sync"
	"sync/atomic"

	"github.com/grainhpc/grain/internal/backend"
)

// A pacer decides when an arena looks for the views that the program has dropped.
//
// Go's collector sees a view of a device as a few words, and so would let any number pile up. The arena does as Go
// does for its own heap: it collects when the allocated bytes have doubled since the last time. Views that are freed
// leave the count at once, so a program that frees its own causes few collections.
type pacer struct {
	allocated, peak atomic.Int64 // bytes now, and at most; changed under the arena's mu

	turn     sync.Mutex
	goal     int // the allocated bytes from which the next allocation collects
	untested int // bytes allocated since the last look at the device's pool
}

// count adds an allocation of n bytes, or takes one away if n is negative.
func (p *pacer) count(n int) { p.peak.Store(max(p.peak.Load(), p.allocated.Add(int64(n)))) }

// leastGrowth keeps a collection, which takes about a millisecond, rare beside the work on that much new memory.
const leastGrowth = 128 << 20

// leastSpare is the freed memory that a device may keep, however little the program has used at once.
const leastSpare = 16 << 20

// makeRoom is called before an allocation of n bytes on a device.
func (a *Arena) makeRoom(n int) {
	p := &a.pacer
	p.turn.Lock() // other allocations wait, or they would outrun the collection
	defer p.turn.Unlock()
	if int(p.allocated.Load()) > max(p.goal, leastGrowth) {
		a.collect()
		live := int(p.allocated.Load())
		p.goal = live + max(live, leastGrowth, scannedBytes())
	}

	// A pool keeps freed blocks for allocations of their size, which never come if the sizes keep changing.
	most := 2*int(p.peak.Load()) + leastSpare
	if p.untested += min(n, most); p.untested < most/16 {
		return
	}
	p.untested = 0
	if pool, ok := a.Device.(backend.Pool); ok {
		if _, held := pool.Held(); held > most {
			pool.Trim()
		}
	}
}

// scannedBytes returns the part of Go's heap that a collection reads, and so measures its cost.
func scannedBytes() int {
	s := []metrics.Sample{{Name: "/gc/scan/heap:bytes"}}
	metrics.Read(s)
	return int(s[0].Value.Uint64())
}
