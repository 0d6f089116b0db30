package stream

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/memory"
)

// counters is the memory behind [Dispatcher.Counters].
//
// A kernel that fails leaves its counters as they were, and the next pattern may be queued before the host knows.
// So that gets counters further on, until a wait shows that all are zero again.
type counters struct {
	memory.Buffer
	start, used int // the part that the current pattern has
	next        int // where that of the next one starts
}

// Counters returns n bytes of the device's memory that are zero, and that a kernel that does not fail leaves zero.
// Within a pattern, calls for the same n give the same bytes. Planned is as for [Dispatcher.Workspace].
func (d *Dispatcher) Counters(n int, planned bool) (_ machine.Address, err error) {
	c := &d.counters
	if c.used == 0 {
		c.start = c.next
	}
	if end := c.start + n; end > c.Size {
		c.start, c.next = 0, 0
		if _, err = d.grow(&c.Buffer, max(end, 2*c.Size), planned); err == nil {
			err = d.stream.Queue.Zero(c.P, c.Size)
		}
	}
	c.used = max(c.used, n)
	if err != nil {
		return machine.Address{}, err
	}
	return machine.Address{P: unsafe.Add(c.P, c.start)}, nil
}

// retire keeps the counters of the current pattern, which may fail, from later ones.
func (c *counters) retire() {
	if c.used > 0 {
		c.next = c.start + c.used
	}
}

// reset is called when q is empty, and is told whether any of its work failed.
func (c *counters) reset(q backend.Queue, failed bool) error {
	if c.next = 0; failed && c.P != nil {
		return q.Zero(c.P, c.Size)
	}
	return nil
}

// ClearCounters is called after a kernel has run as plain Go, since a failure leaves them as they were.
func (d *Dispatcher) ClearCounters() { clear(unsafe.Slice((*byte)(d.counters.P), d.counters.Size)) }
