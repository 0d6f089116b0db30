package native

import "unsafe"

const mapStack = 0

//go:cgo_import_dynamic grain_sched_yield sched_yield "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic grain_ulock_wait __ulock_wait "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic grain_ulock_wake __ulock_wake "/usr/lib/libSystem.B.dylib"

// These are the addresses of jumps to the system's futex, which its C++ library uses too.
var ulockWait, ulockWake uintptr

const ulockOperation = 1 | 1<<24 // UL_COMPARE_AND_WAIT | ULF_NO_ERRNO

// sleep waits to be woken, unless *p is not v. It may return early.
//
//go:nosplit
//go:norace
func (t *thread) sleep(p *uint32, v uint32) {
	callOn(t.top, ulockWait, ulockOperation, uintptr(unsafe.Pointer(p)), uintptr(v), 0)
}

// wake wakes the thread that sleeps on p, if any.
//
//go:nosplit
//go:norace
func (t *thread) wake(p *uint32) {
	callOn(t.top, ulockWake, ulockOperation, uintptr(unsafe.Pointer(p)), 0, 0)
}
