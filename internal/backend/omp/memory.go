package omp

import (
	"fmt"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/sysinfo"
)

const (
	alignment = 256
	// maxSpare bounds the freed memory that is kept for allocations of the same size.
	maxSpare = 2 << 30
)

// A pool is the device's memory, by aligned address.
type pool struct {
	blocks     map[uintptr]block
	spare      map[int][]uintptr // by size
	spareBytes int
}

type block struct {
	start uintptr
	size  int
}

func newPool() pool { return pool{blocks: map[uintptr]block{}, spare: map[int][]uintptr{}} }

func (d *device) Alloc(n int) (p unsafe.Pointer, err error) {
	err = d.do(func() error {
		address, err := d.obtain(n)
		p = *(*unsafe.Pointer)(unsafe.Pointer(&address)) // it is not Go's memory
		return err
	})
	return p, err
}

// AllocPinned gives the device's own memory, as [backend.Info.Unmapped] says.
func (d *device) AllocPinned(n int) (unsafe.Pointer, error) { return d.Alloc(n) }

func (d *device) obtain(n int) (uintptr, error) {
	if n > 1<<60 {
		return 0, fmt.Errorf("%d bytes on %s: %w", n, d.info.Name, backend.ErrOutOfMemory)
	}
	size := (n + alignment - 1) &^ (alignment - 1)
	if spare := d.spare[size]; len(spare) > 0 {
		d.spare[size], d.spareBytes = spare[:len(spare)-1], d.spareBytes-size
		return spare[len(spare)-1], nil
	}
	for {
		// A CPU's allocator promises more than there is.
		if !d.info.Target.CPUThreads || size < 1<<26 || size <= sysinfo.Room() {
			if start := d.call(d.alloc, d.index, uintptr(size+alignment)); start != 0 {
				p := (start + alignment - 1) &^ (alignment - 1)
				d.blocks[p] = block{start, size}
				return p, nil
			}
		}
		if d.spareBytes == 0 {
			return 0, fmt.Errorf("%d bytes on %s: %w", n, d.info.Name, backend.ErrOutOfMemory)
		}
		d.trim()
	}
}

func (d *device) Free(p unsafe.Pointer) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.giveBack(uintptr(p))
}

func (d *device) giveBack(p uintptr) {
	b, ok := d.blocks[p]
	if !ok { // the device was closed
		return
	}
	d.spare[b.size], d.spareBytes = append(d.spare[b.size], p), d.spareBytes+b.size
	if d.spareBytes > maxSpare {
		d.trim()
	}
}

func (d *device) trim() {
	for _, spare := range d.spare {
		for _, p := range spare {
			d.release(p)
		}
	}
	clear(d.spare)
	d.spareBytes = 0
}

func (d *device) release(p uintptr) {
	d.call(d.free, d.index, d.blocks[p].start)
	delete(d.blocks, p)
}
