//go:build amd64 || arm64

package native

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const mapStack = unix.MAP_STACK // which keeps huge pages away

// These are operations of futex, on a word that no other process shares.
const (
	futexWait = 128
	futexWake = 129
)

// sleep waits to be woken, unless *p is not v. It may return early.
//
//go:nosplit
//go:norace
func (*thread) sleep(p *uint32, v uint32) {
	syscall.RawSyscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(p)), futexWait, uintptr(v), 0, 0, 0)
}

// wake wakes the thread that sleeps on p, if any.
//
//go:nosplit
//go:norace
func (*thread) wake(p *uint32) {
	syscall.RawSyscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(p)), futexWake, 1, 0, 0, 0)
}
