package launch

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/kernel/machine"
)

// counters is the memory behind [Stream.Counters].
//
// A kernel that fails leaves its counters as they were, and the next pattern may be queued before the host knows.
// So that gets counters further on, until a wait shows that all are zero again.
type counters struct {
	buffer
	start, used int // the part that the pattern in hand has
	next        int // where that of the next one starts
}

// Counters returns n bytes of the device's memory that are zero, and that a kernel that does not fail leaves zero.
// Within a pattern, calls for the same n give the same bytes.
func (s *Stream) Counters(n int) (_ machine.Address, err error) {
	if s.tape != nil {
		return s.tape.zeroed(s, n)
	}
	c := &s.counters
	if c.used == 0 {
		c.start = c.next
	}
	if end := c.start + n; end > c.size {
		c.start, c.next = 0, 0
		if _, err = s.grow(&c.buffer, max(end, 2*c.size)); err == nil {
			err = s.queue.Zero(c.p, c.size)
		}
	}
	c.used = max(c.used, n)
	if err != nil {
		return machine.Address{}, err
	}
	return machine.Address{P: unsafe.Add(c.p, c.start)}, nil
}

// retire keeps the counters of the pattern in hand, which may fail, from later ones.
func (c *counters) retire() {
	if c.used > 0 {
		c.next = c.start + c.used
	}
}

// resetCounters is called when the queue is empty, and is told whether any of its work failed.
func (s *Stream) resetCounters(failed bool) error {
	c := &s.counters
	if c.next = 0; failed && c.p != nil {
		return s.queue.Zero(c.p, c.size)
	}
	return nil
}
