//go:build (linux || darwin) && (amd64 || arm64)

package native

import (
	"runtime"
	_ "unsafe" // for go:linkname
)

// leaveGo does a task outside Go, on the goroutine's stack. The collector reads this function's frame meanwhile,
// so between leaving and coming back it does nothing but make one call.
//
//go:norace
//go:noinline
func (t *thread) leaveGo(work task, s stay) {
	reserveStack()
	if s == lasting {
		entersyscallblock()
	} else {
		entersyscall()
	}
	work.do(t)
	exitsyscall()
	runtime.KeepAlive(work)
	runtime.KeepAlive(t)
}

// reserveStack grows the goroutine's stack until 8 KiB are free, which is ten times what the linker allows a chain of nosplit
// functions. The stack shrinks only in a call of a function that is not one, and never outside Go.
func reserveStack()

// The runtime promises to keep these three.

//go:linkname entersyscall runtime.entersyscall
func entersyscall()

//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()
