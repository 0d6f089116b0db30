package native

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A thread is what a goroutine needs to run machine code. On Windows that is nothing, since the code runs on the stack that
// the system gave the thread: its exceptions and Go's profiler both fail on any other. All its methods but free run outside Go.
type thread struct{ _ byte }

// These are set before the first thread is made.
var (
	switchToThread, waitOnAddress, wakeByAddress, queryCounter, queryFrequency uintptr

	nanosPerCount float64
)

var findFunctions = sync.OnceValue(func() error {
	const kernel, synch = "kernel32.dll", "api-ms-win-core-synch-l1-2-0.dll"
	for _, f := range []struct {
		entry         *uintptr
		library, name string
	}{
		{&switchToThread, kernel, "SwitchToThread"},
		{&queryCounter, kernel, "QueryPerformanceCounter"},
		{&queryFrequency, kernel, "QueryPerformanceFrequency"},
		{&waitOnAddress, synch, "WaitOnAddress"},
		{&wakeByAddress, synch, "WakeByAddressSingle"},
	} {
		proc := windows.NewLazySystemDLL(f.library).NewProc(f.name)
		if err := proc.Find(); err != nil {
			return err
		}
		*f.entry = proc.Addr()
	}
	nanosPerCount = 1e9 / float64(query(queryFrequency))
	return nil
})

func newThread() (*thread, error) { return new(thread), findFunctions() }

func (*thread) free() error { return nil }

// A frame is a call for one of two routines to make.
type frame struct{ f, a, b, c, d uintptr }

// These are the addresses of those routines. callKernel calls f(a, b, c, yield) as a kernel that needs d bytes of stack,
// and callSystem calls f(a, b, c, d) by the convention of Windows.
var callKernel, callSystem uintptr

// onSystemStack calls routine with fr on the thread's own stack.
//
//go:noescape
func onSystemStack(routine uintptr, fr *frame) int32

//go:nosplit
//go:norace
func (*thread) call(k *Kernel, args uintptr, group, groups int) {
	onSystemStack(callKernel, &frame{k.entry, args, uintptr(group), uintptr(groups), k.stack})
}

//go:nosplit
//go:norace
func (*thread) yield() { onSystemStack(callSystem, &frame{f: switchToThread}) }

// sleep waits to be woken, unless *p is not v. It may return early.
//
//go:nosplit
//go:norace
func (*thread) sleep(p *uint32, v uint32) {
	onSystemStack(callSystem, &frame{waitOnAddress, uintptr(unsafe.Pointer(p)), uintptr(unsafe.Pointer(&v)), 4, windows.INFINITE})
}

// wake wakes the thread that sleeps on p, if any.
//
//go:nosplit
//go:norace
func (*thread) wake(p *uint32) {
	onSystemStack(callSystem, &frame{f: wakeByAddress, a: uintptr(unsafe.Pointer(p))})
}

// now returns a time in nanoseconds. The runtime's clock moves only every millisecond or so.
//
//go:nosplit
//go:norace
func now() int64 { return int64(float64(query(queryCounter)) * nanosPerCount) }

//go:nosplit
//go:norace
func query(f uintptr) (n int64) {
	onSystemStack(callSystem, &frame{f: f, a: uintptr(unsafe.Pointer(&n))})
	return n
}

// mapCode returns an executable copy of text.
func mapCode(text string) ([]byte, error) {
	size := uintptr(len(text))
	at, err := windows.VirtualAlloc(0, size, windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, fmt.Errorf("mapping %d bytes of code: %w", size, err)
	}
	b := unsafe.Slice((*byte)(pointer(&at)), size)
	copy(b, text)
	switch err = windows.VirtualProtect(at, size, windows.PAGE_EXECUTE_READ, new(uint32)); err {
	case nil:
		return b, nil
	case windows.ERROR_DYNAMIC_CODE_BLOCKED, windows.ERROR_ACCESS_DENIED:
		err = denied(err)
	default:
		err = os.NewSyscallError("VirtualProtect", err)
	}
	return nil, errors.Join(err, unmap(b))
}

func unmap(b []byte) error {
	return os.NewSyscallError("VirtualFree", windows.VirtualFree(address(b), 0, windows.MEM_RELEASE))
}
