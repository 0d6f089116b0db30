package memory

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
)

// A Buffer is memory of an arena that is kept from one launch to the next, and that no view refers to. The zero value is empty.
type Buffer struct {
	P      unsafe.Pointer
	Size   int
	Pinned bool // it is to be the host's memory, which kernels can address

	address uintptr // of P, as kernels have it
}

// Holds reports whether b has room for n bytes.
func (b *Buffer) Holds(n int) bool { return b.P != nil && n <= b.Size }

// Grow makes room for n bytes in b, and reports whether the memory is new. The contents are then undefined.
func (b *Buffer) Grow(c Claim, n int) (fresh bool, err error) {
	if b.Holds(n) {
		return false, nil
	}
	d := c.arena.Device
	b.Release(d)
	n = max(n+n/8, 256)
	if b.Pinned {
		b.P, err = c.Obtain(d.AllocPinned, n)
	} else {
		b.P, err = c.Obtain(d.Alloc, n)
	}
	if err != nil {
		return false, err
	}
	b.Size, b.address = n, uintptr(b.P)
	if m, ok := d.(Mapper); ok && b.Pinned {
		b.address = m.Mapped(b.P)
	}
	return true, nil
}

// Release empties b. The device takes the memory back when the work that is queued now has finished.
func (b *Buffer) Release(d backend.Device) {
	if b.P != nil {
		d.Free(b.P)
	}
	b.P, b.Size, b.address = nil, 0, 0
}
