package memory

import (
	"errors"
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

	// Use is held for reading from the moment that work checks its blocks until it is queued,
	// and for writing to free a block or close the arena.
	Use    sync.RWMutex
	closed atomic.Bool

	name string
	host bool

	// The collector repays loans under mu alone. An unreachable block is in nobody's use,
	// and waiting for Use would hold up every cleanup of the program behind one long kernel.
	mu    sync.Mutex
	loans map[*loan]weak.Pointer[Block]

	unpinning sync.WaitGroup // added to under mu
}

// A Pinner is a device that can address Go's memory. Pinned views need one. The device's own pinned memory will not do,
// since nothing could tell when the last slice or pointer into it has gone, so that it may be reused or unmapped.
type Pinner interface {
	// Pin returns n > 0 bytes of new Go memory, aligned to 256, that the device's kernels can address as it is.
	Pin(n int) (unsafe.Pointer, error)
	// Unpin waits for the work that is on the device's queues now, and makes p ordinary memory again.
	Unpin(p unsafe.Pointer)
}

// A loan is memory that has to be given back to the device. It does not keep its block alive.
type loan struct {
	arena  *Arena
	p      unsafe.Pointer
	pinned bool
}

// NewArena returns the arena of d, which it will close.
func NewArena(d backend.Device) *Arena {
	info := d.Info()
	return &Arena{Device: d, name: info.Name, host: info.Host, loans: make(map[*loan]weak.Pointer[Block])}
}

// Alloc returns a block of n bytes, with undefined contents, and its address. If they do not fit,
// it collects garbage and tries once more. The caller holds Use for reading, and a is open.
func (a *Arena) Alloc(label string, n int, pinned bool) (*Block, unsafe.Pointer, error) {
	alloc := a.Device.Alloc
	if pinned && !a.host {
		pinner, ok := a.Device.(Pinner)
		if !ok {
			return nil, nil, fmt.Errorf("%s cannot pin host memory", a.name)
		}
		alloc = pinner.Pin
	}
	n = max(n, 1)
	p, err := alloc(n)
	if errors.Is(err, backend.ErrOutOfMemory) {
		a.collect()
		p, err = alloc(n)
	}
	if err != nil {
		return nil, nil, err
	}
	b := &Block{Label: label, Arena: a, Host: a.host || pinned}
	if !a.host {
		b.loan = &loan{a, p, pinned}
		a.mu.Lock()
		a.loans[b.loan] = weak.Make(b)
		a.mu.Unlock()
		runtime.AddCleanup(b, (*loan).repay, b.loan)
	}
	return b, p, nil
}

// Unowned returns a block of n bytes from d, a host device, that belongs to no arena, and its address.
func Unowned(d backend.Device, label string, n int) (*Block, unsafe.Pointer, error) {
	b, p, err := (&Arena{Device: d, host: true}).Alloc(label, n, false)
	if err == nil {
		b.Arena = nil
	}
	return b, p, err
}

// collect frees every unreachable block now. Their cleanups would only do so some time later.
func (a *Arena) collect() {
	runtime.GC()
	a.mu.Lock()
	defer a.mu.Unlock()
	for l, block := range a.loans {
		if block.Value() == nil {
			a.release(l)
		}
	}
	a.unpinning.Wait()
}

// repay gives l's memory back, unless that has been done.
func (l *loan) repay() {
	a := l.arena
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, owed := a.loans[l]; owed {
		a.release(l)
	}
}

func (a *Arena) release(l *loan) {
	delete(a.loans, l)
	if l.pinned {
		a.unpinning.Go(func() { a.Device.(Pinner).Unpin(l.p) })
	} else {
		a.Device.Free(l.p)
	}
}

// Close makes every view of a fail from now on, and closes the device, whose queues have been closed.
// Closing it again does nothing.
func (a *Arena) Close() error {
	a.Use.Lock()
	defer a.Use.Unlock()
	if a.closed.Swap(true) {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for l := range a.loans {
		a.release(l)
	}
	a.unpinning.Wait()
	return a.Device.Close()
}
