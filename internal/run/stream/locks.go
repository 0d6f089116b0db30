package stream

import (
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/kernel/machine"
)

// A lockTable is the memory of [machine.Locks] on a device. It is made for the first kernel that needs it.
type lockTable struct {
	mu sync.Mutex
	p  unsafe.Pointer
}

// get returns the table for a launch on s. Host spaces share memory, and so they share plain Go's table.
func (t *lockTable) get(s *Stream) (unsafe.Pointer, error) {
	if s.Info.Host {
		return machine.Locks().P, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.p == nil {
		const size = 4 * machine.LockCount
		p, err := s.Arena.Device.Alloc(size)
		if err == nil {
			err = s.Queue.Zero(p, size)
		}
		if err == nil {
			err = s.Queue.Wait() // other streams may use it at once
		}
		if err != nil {
			return nil, err
		}
		t.p = p
	}
	return t.p, nil
}
