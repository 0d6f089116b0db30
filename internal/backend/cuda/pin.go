package cuda

import (
	"fmt"
	"os"
	"slices"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/ffi"
	"github.com/grainhpc/grain/internal/backend/sysinfo"
)

var (
	cuMemHostRegister         = declare("cuMemHostRegister_v2")
	cuMemHostUnregister       = declare("cuMemHostUnregister")
	cuMemHostGetDevicePointer = declare("cuMemHostGetDevicePointer_v2")
)

const (
	hostRegisterPortable  = 1
	hostRegisterDeviceMap = 2
)

// Pin returns Go memory that is registered with the driver, in whole pages that it shares with nothing else.
func (d *device) Pin(n int) (unsafe.Pointer, error) {
	if n >= 16<<20 && n > sysinfo.Room() { // Go cannot recover from a make that fails
		return nil, fmt.Errorf("pinning %d bytes: %w on the host", n, backend.ErrOutOfMemory)
	}
	page := os.Getpagesize()
	size := (n + page - 1) / page * page
	pages := make([]byte, size+page)
	p := unsafe.Pointer(&pages[-uintptr(unsafe.Pointer(&pages[0]))%uintptr(page)])
	var mapped uintptr
	err := d.do(func() error {
		if err := cuMemHostRegister.call(uintptr(p), uintptr(size), hostRegisterPortable|hostRegisterDeviceMap); err != nil {
			return err
		}
		err := cuMemHostGetDevicePointer.call(uintptr(unsafe.Pointer(&mapped)), uintptr(p), 0)
		if err != nil {
			cuMemHostUnregister.call(uintptr(p))
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("pinning %d bytes: %w", n, err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pinned.blocks[p] = &block{p: p, size: size, mapped: mapped} // it is never idle
	return p, nil
}

// Mapped returns the kernels' address of p, which Pin or AllocPinned returned. Copies take the host's.
func (d *device) Mapped(p unsafe.Pointer) uintptr {
	d.mu.Lock()
	defer d.mu.Unlock()
	if b := d.pinned.blocks[p]; b != nil && b.mapped != 0 {
		return b.mapped
	}
	return uintptr(p)
}

// Unpin undoes Pin, once the queued work is done. It is called before Close.
// Only a lost context makes the driver refuse, and then there is nothing left to undo.
func (d *device) Unpin(p unsafe.Pointer) {
	d.mu.Lock()
	delete(d.pinned.blocks, p)
	queues := slices.Clone(d.queues)
	d.mu.Unlock()
	d.do(func() error {
		for _, q := range queues {
			q.drain(new(ffi.Frame))
		}
		return cuMemHostUnregister.call(uintptr(p))
	})
}
