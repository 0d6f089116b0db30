package native

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A thread is what a goroutine needs to run machine code. On Windows that code runs on the stack that the system gave the thread,
// since its exceptions and Go's profiler both fail on any other. So does the rest of a task.
// One goroutine uses it at a time. All its methods but free and leaveGo run outside Go.
type thread struct {
	list list // of its caller, so that Run allocates nothing
	task task
	user unsafe.Pointer // the goroutine, which is not the running one on that stack
}

// These are set before the first thread is made.
var (
	switchToThread, waitOnAddress, wakeByAddress, queryCounter uintptr

	nanosPerCount float64
)

var findFunctions = sync.OnceValue(func() error {
	const kernel, synch = "kernel32.dll", "api-ms-win-core-synch-l1-2-0.dll"
	var queryFrequency uintptr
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
	var frequency int64
	syscall.SyscallN(queryFrequency, uintptr(unsafe.Pointer(&frequency))) // which never fails
	nanosPerCount = 1e9 / float64(frequency)
	return nil
})

func newThread() (*thread, error) { return new(thread), findFunctions() }

func (*thread) free() error { return nil }

// The runtime promises to keep this, and on Windows it needs no cgo. It calls fn with arg outside Go, on the system's stack.
//
//go:linkname cgocall runtime.cgocall
func cgocall(fn uintptr, arg unsafe.Pointer) int32

// taskEntry is the address of a routine that Windows could call, and that calls doTask.
var taskEntry uintptr

// leaveGo does a task outside Go.
func (t *thread) leaveGo(work task, _ stay) {
	t.task, t.user = work, goroutine()
	cgocall(taskEntry, unsafe.Pointer(t))
}

//go:nosplit
//go:norace
//lint:ignore U1000 assembly calls it
func doTask(t *thread) { t.task.do(t) }

//go:nosplit
//go:norace
func (t *thread) goroutine() unsafe.Pointer { return t.user }

// callKernel calls f(a, b, c, yield) as a kernel that needs some bytes of stack.
func callKernel(f, a, b, c, stack uintptr)

// callSystem calls f(a, b, c, d) by the convention of Windows.
func callSystem(f, a, b, c, d uintptr)

//go:nosplit
//go:norace
func (*thread) call(k *Kernel, args uintptr, group, groups int) {
	callKernel(k.entry, args, uintptr(group), uintptr(groups), k.stack)
}

//go:nosplit
//go:norace
func (*thread) yield() { callSystem(switchToThread, 0, 0, 0, 0) }

// sleep waits to be woken, unless *p is not v. It may return early.
//
//go:nosplit
//go:norace
func (*thread) sleep(p *uint32, v uint32) {
	callSystem(waitOnAddress, uintptr(unsafe.Pointer(p)), uintptr(unsafe.Pointer(&v)), 4, windows.INFINITE)
}

// wake wakes the thread that sleeps on p, if any.
//
//go:nosplit
//go:norace
func (*thread) wake(p *uint32) { callSystem(wakeByAddress, uintptr(unsafe.Pointer(p)), 0, 0, 0) }

// now returns a time in nanoseconds. The runtime's clock moves only every millisecond or so. It runs outside Go.
//
//go:nosplit
//go:norace
func now() int64 {
	var count int64
	callSystem(queryCounter, uintptr(unsafe.Pointer(&count)), 0, 0, 0)
	return int64(float64(count) * nanosPerCount)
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
