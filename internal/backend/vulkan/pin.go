package vulkan

import (
	"fmt"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/sysinfo"
)

// Pin returns Go memory that the driver has imported, in whole pages that it shares with nothing else.
func (d *device) Pin(n int) (unsafe.Pointer, error) {
	if d.pinTo == 0 {
		return nil, fmt.Errorf("%s cannot pin host memory", d.info.Name)
	}
	if n >= 16<<20 && n > sysinfo.Room() { // Go cannot recover from a make that fails
		return nil, fmt.Errorf("pinning %d bytes: %w on the host", n, backend.ErrOutOfMemory)
	}
	page := max(d.pinTo, blockAlignment)
	size := roundUp(n, page)
	pages := make([]byte, size+page)
	p := unsafe.Pointer(&pages[-uintptr(unsafe.Pointer(&pages[0]))%uintptr(page)])
	err := d.do(func() error {
		return d.withMemory(func() error {
			c, err := d.newChunk(forPinning, size, p)
			if err == nil {
				d.enlist(c)
			}
			return err
		})
	})
	if err != nil {
		return nil, fmt.Errorf("pinning %d bytes: %w", n, err)
	}
	return p, nil
}

// Mapped returns the kernels' address of p, which Pin or AllocPinned returned. Copies take the host's.
func (d *device) Mapped(p unsafe.Pointer) uintptr {
	if at, ok := d.locate(p, 1, true); ok && !d.info.Unmapped {
		return at.onDevice()
	}
	return uintptr(p)
}

// Unpin undoes Pin, once the queued work is done. On a device that is lost, Close does.
func (d *device) Unpin(p unsafe.Pointer) {
	d.do(func() error {
		err := d.drain()
		if err == nil {
			d.discard(func(c *chunk) bool { return c.host == p })
		}
		return err
	})
}
