package vulkan

import (
	"runtime/metrics"
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend/ffi"
)

// A device's addresses travel through Go as pointers, but belong to an address space of its own. The collector ends the program if it
// finds one that points into an unused part of Go's heap. So the same addresses are reserved on the host, where the heap cannot then grow.

// arenaBytes is the step by which Go's heap takes addresses, or a multiple of that.
const arenaBytes = 64 << 20

// reserved has the arenas that are kept from the heap. None is given back, since a pointer may outlast its memory and its device.
var reserved = struct {
	sync.Mutex
	arenas map[uintptr]bool
}{arenas: map[uintptr]bool{}}

// keepFromHeap reserves some addresses on the host, and reports false if Go's heap has any of them already.
// Those that the host lacks, or has given to a library, are no danger.
func keepFromHeap(address uintptr, size int) bool {
	reserved.Lock()
	defer reserved.Unlock()
	for arena := address / arenaBytes; arena <= (address+uintptr(size-1))/arenaBytes; arena++ {
		if !reserved.arenas[arena] && !reserve(arena*arenaBytes, arenaBytes) && nearHeap(arena*arenaBytes) {
			return false
		}
		reserved.arenas[arena] = true
	}
	return true
}

// nearHeap reports whether an address may be the heap's. Go does not tell, but it grows the heap in one piece while it can.
func nearHeap(address uintptr) bool {
	total := &metrics.Sample{Name: "/memory/classes/total:bytes"}
	ffi.Escape(unsafe.Pointer(total))
	metrics.Read(unsafe.Slice(total, 1))
	inside := uintptr(unsafe.Pointer(total))
	return uint64(max(address, inside)-min(address, inside)) <= total.Value.Uint64()+arenaBytes
}
