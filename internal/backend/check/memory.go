package check

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
)

// An allocation is whole pages of Go's memory, which only the device's map keeps alive once its views are gone.
type allocation struct {
	data  unsafe.Pointer
	bytes int
	view  backend.Array // if it has been named
}

type allocations map[uintptr]*allocation

// holding returns the allocation that an address is in, or nil. It is slow.
func (all allocations) holding(at uintptr) *allocation {
	for start, a := range all {
		if at-start < uintptr(a.bytes) {
			return a
		}
	}
	return nil
}

func (d *device) alloc(n int, to owner) (p unsafe.Pointer, err error) {
	if n > 1<<62 {
		return nil, fmt.Errorf("%w: %d bytes are wanted", backend.ErrOutOfMemory, n)
	}
	bytes := (n + pageBytes - 1) &^ (pageBytes - 1)
	err = d.now(func() error {
		raw, err := d.heap.Alloc(bytes + pageBytes)
		if err != nil {
			return err
		}
		start := unsafe.Add(raw, -uintptr(raw)%pageBytes)
		d.allocations[uintptr(start)] = &allocation{data: start, bytes: bytes}
		if !d.checker.give(uintptr(start), bytes, to) {
			d.release(uintptr(start))
			return fmt.Errorf("%w: there is none left to watch %d bytes with", backend.ErrOutOfMemory, n)
		}
		p = start
		return nil
	})
	return p, err
}

func (d *device) release(at uintptr) {
	if a := d.allocations[at]; a != nil {
		d.checker.give(at, a.bytes, nobody)
		delete(d.allocations, at)
	}
}

func (d *device) Alloc(n int) (unsafe.Pointer, error)       { return d.alloc(n, ofDevice) }
func (d *device) AllocPinned(n int) (unsafe.Pointer, error) { return d.alloc(n, ofHost) }
func (d *device) Pin(n int) (unsafe.Pointer, error)         { return d.alloc(n, ofHost) }
func (d *device) Unpin(p unsafe.Pointer)                    { d.Free(p) }

func (d *device) Free(p unsafe.Pointer) {
	d.later(func() { d.release(uintptr(p)) })
}

// indexIn returns the index of the element of a that holds an address.
func indexIn(a backend.Array, at uintptr) (index []int, ok bool) {
	dims, length := make([]int, len(a.Shape)), 1
	for d := range dims {
		dims[d], length = d, length*a.Shape[d]
	}
	if at-a.At >= uintptr(length*a.Size) {
		return nil, false
	}
	slices.SortFunc(dims, func(d, e int) int { return cmp.Compare(a.Stride[e], a.Stride[d]) })
	index, offset := make([]int, len(dims)), int(at-a.At)/a.Size
	for _, d := range dims {
		if a.Shape[d] > 1 {
			index[d], offset = offset/a.Stride[d], offset%a.Stride[d]
		}
	}
	return index, true
}

// pinned reports whether p, which is in the host's memory, is in some that the device may read later.
func (d *device) pinned(p unsafe.Pointer) bool {
	d.running.Lock()
	defer d.running.Unlock()
	return d.checker != nil && d.checker.ownerOf(uintptr(p)) == ofHost
}
