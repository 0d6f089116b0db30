package memory

// A Hold keeps the memory of a block for work that no queue of its device knows of, such as a message that MPI is moving.
// The block may be freed or collected meanwhile, and its arena closed: only the return of the memory waits.
// Unlike a [Claim], it delays no other block, and so may last for any time. The zero Hold keeps nothing.
type Hold struct{ allocation *allocation }

// Hold starts a hold on b, which may be nil. It keeps the memory if b passes its check afterwards.
func (b *Block) Hold() Hold {
	if b == nil || b.allocation == nil {
		return Hold{}
	}
	a := b.Arena
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, live := a.allocations[b.allocation]; !live {
		return Hold{}
	}
	b.allocation.holds++
	return Hold{b.allocation}
}

// End ends h, and is called once. If h was the last hold on a closed arena, it returns the error of closing the device.
func (h Hold) End() error {
	l := h.allocation
	if l == nil {
		return nil
	}
	a := l.arena
	a.mu.Lock()
	defer a.mu.Unlock()
	if l.holds--; l.holds > 0 || !l.postponed {
		return nil
	}
	a.release(l)
	if a.closed.Load() {
		return a.closeDevice()
	}
	return nil
}
