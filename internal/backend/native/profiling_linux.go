package native

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// profiling reports whether a CPU profile is being taken, by the timer that the runtime sets for one. It runs outside Go.
//
//go:nosplit
//go:norace
func profiling() bool {
	var timer unix.Itimerval
	syscall.RawSyscall6(unix.SYS_GETITIMER, uintptr(unix.ItimerProf), uintptr(unsafe.Pointer(&timer)), 0, 0, 0, 0)
	return timer.Interval.Sec|timer.Interval.Usec != 0
}
