package memory

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/grainhpc/grain/internal/backend"
)

// An Arena is the memory of one opened device, which all its streams share.
type Arena struct {
	Device backend.Device

	claims claims
	closed atomic.Bool

	name string
	host bool

	// The collector gives back allocations whatever claims are open: an unreachable block is in nobody's use.
	mu          sync.Mutex
	allocations map[*allocation]weak.Pointer[Block]
	pacer       pacer

	unpinning sync.WaitGroup // added to under mu
}

// A Pinner is a device that can address Go's memory. Pinned views need one. The device's own pinned memory will not do,
// since nothing could tell when the last slice or pointer into it has gone, so that it may be reused or unmapped.
type Pinner interface {
	// Pin returns n > 0 bytes of new Go memory, aligned to 256, that the device's kernels can address: as it is, or as a [Mapper] says.
	Pin(n int) (unsafe.Pointer, error)
	// Unpin waits for the work that is on the device's queues now, and makes p ordinary memory again.
	Unpin(p unsafe.Pointer)
}

// An allocation is memory that has to be given back to the device. It does not keep its block alive.
type allocation struct {
	arena  *Arena
	p      unsafe.Pointer
	size   int
	pinned bool
	due    atomic.Bool // it was freed, and the claims that delayed it have ended

	// Guarded by the arena's mu.
	holds     int
	postponed bool // it would have gone back, but for its holds
}

// NewArena returns the arena of d, which it will close.
func NewArena(d backend.Device) *Arena {
	info := d.Info()
	a := &Arena{Device: d, name: info.Name, host: info.Host, allocations: make(map[*allocation]weak.Pointer[Block])}
	a.claims.ended.L = &a.claims.mu
	return a
}

// Alloc returns a block of n bytes, with undefined contents, and its address, as [Claim.Obtain] does.
// The arena is open.
func (c Claim) Alloc(label string, n int, pinned bool) (*Block, unsafe.Pointer, error) {
	a := c.arena
	alloc := a.Device.Alloc
	if pinned && !a.host {
		pinner, ok := a.Device.(Pinner)
		if !ok {
			return nil, nil, fmt.Errorf("%s cannot pin host memory", a.name)
		}
		alloc = pinner.Pin
	}
	if !a.host {
		a.makeRoom(n)
	}
	p, err := c.Obtain(alloc, max(n, 1))
	if err != nil {
		return nil, nil, err
	}
	b := &Block{Label: label, Arena: a, Host: a.host || pinned}
	if m, ok := a.Device.(Mapper); ok && pinned {
		b.displacement = m.Mapped(p) - uintptr(p)
	}
	if !a.host {
		b.allocation = &allocation{arena: a, p: p, size: n, pinned: pinned}
		a.mu.Lock()
		a.allocations[b.allocation] = weak.Make(b)
		a.pacer.count(n)
		a.mu.Unlock()
		runtime.AddCleanup(b, (*allocation).giveBack, b.allocation)
	}
	return b, p, nil
}

// Unowned returns a block of n bytes from d, a host device, that belongs to no arena, and its address.
func Unowned(d backend.Device, label string, n int) (*Block, unsafe.Pointer, error) {
	b, p, err := (&Arena{Device: d, host: true}).Claim().Alloc(label, n, false)
	if err == nil {
		b.Arena = nil
	}
	return b, p, err
}

// collect frees every block that is unreachable or due now. Others would only do so some time later.
func (a *Arena) collect() {
	runtime.GC()
	a.mu.Lock()
	defer a.mu.Unlock()
	for l, block := range a.allocations {
		if block.Value() == nil || l.due.Load() {
			a.release(l)
		}
	}
}

// reclaim is collect for an allocation that does not fit. It also waits for pinned memory to go back.
func (a *Arena) reclaim() {
	a.collect()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.unpinning.Wait()
}

// giveBack gives l's memory back, unless that has been done.
func (l *allocation) giveBack() {
	a := l.arena
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, live := a.allocations[l]; live {
		a.release(l)
	}
}

func (a *Arena) release(l *allocation) {
	if l.holds > 0 {
		l.postponed = true
		return
	}
	delete(a.allocations, l)
	a.pacer.count(-l.size)
	if l.pinned {
		a.unpinning.Go(func() { a.Device.(Pinner).Unpin(l.p) })
	} else {
		a.Device.Free(l.p)
	}
}

// Close makes every view of a fail from now on, and closes the device, whose queues have been closed
// and whose claims have ended. Closing it again does nothing.
func (a *Arena) Close() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed.Swap(true) {
		return nil
	}
	for l := range a.allocations {
		a.release(l)
	}
	return a.closeDevice()
}

// closeDevice closes the device, unless a [Hold] still keeps some of its memory. The caller holds a.mu.
func (a *Arena) closeDevice() error {
	if len(a.allocations) > 0 {
		return nil
	}
	a.unpinning.Wait()
	return a.Device.Close()
}
