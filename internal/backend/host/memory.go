package host

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/sysinfo"
)

const (
	alignment = 256

	// Addresses that are equal modulo 4 KiB share a set of the L1 cache, and a load waits for a store that it
	// only resembles in those bits. Blocks from staggerFrom up start at different offsets within that period.
	aliasPeriod = 4096
	staggerFrom = 4 * aliasPeriod
	staggerStep = 5 * alignment // visits every offset, and keeps neighbours far apart

	hugeFrom   = 4 << 20  // such a block holds at least one whole huge page
	checkEvery = 16 << 20 // bytes allocated between looks at what is left, which read several files
)

// These are the process's, as its memory is.
var (
	staggered atomic.Uintptr
	unchecked atomic.Int64
	checking  sync.Mutex // held from a check until the allocation that it allowed
)

// Alloc returns Go memory that holds no pointers. It is zero, and pages that are new to the process are left for the
// workers to touch first.
func (d *device) Alloc(n int) (unsafe.Pointer, error) {
	if d.closed.Load() {
		return nil, errClosed
	}
	if n <= 0 {
		return nil, fmt.Errorf("an allocation of %d bytes", n)
	}
	if unchecked.Add(int64(min(n, checkEvery))) >= checkEvery {
		checking.Lock()
		defer checking.Unlock()
		if fits(n) != nil {
			runtime.GC()
			if err := fits(n); err != nil {
				return nil, err
			}
		}
		unchecked.Store(0)
	}
	period, offset := uintptr(alignment), uintptr(0)
	if n >= staggerFrom {
		period, offset = aliasPeriod, staggered.Add(staggerStep)
	}
	b := make([]byte, n+int(period))
	if n >= hugeFrom {
		adviseHuge(b)
	}
	return unsafe.Pointer(&b[(offset-uintptr(unsafe.Pointer(&b[0])))%period]), nil
}

// fits asks before make does, since Go cannot recover from an allocation that fails.
func fits(n int) error {
	if room := sysinfo.Room(); n > room-checkEvery {
		return fmt.Errorf("%w: %d bytes are wanted, and the host has %d left", backend.ErrOutOfMemory, n, max(room-checkEvery, 0))
	}
	if err := canMap(n); err != nil && !heapHasRoom(n) {
		return fmt.Errorf("%w: %d bytes are wanted, and the system will not map them: %v", backend.ErrOutOfMemory, n, err)
	}
	return nil
}

// heapHasRoom reports whether n bytes will fit in what Go has mapped already, and never unmaps.
// Nothing tells how that is broken up, so it vouches only for a small block.
func heapHasRoom(n int) bool {
	const small, plenty = 1 << 20, 64 << 20
	s := []metrics.Sample{{Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(s)
	return n <= small && s[0].Value.Uint64()+s[1].Value.Uint64() >= plenty
}

func (d *device) AllocPinned(n int) (unsafe.Pointer, error) { return d.Alloc(n) }

// Free leaves the memory to the collector.
func (d *device) Free(unsafe.Pointer) {}
