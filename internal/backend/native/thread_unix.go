//go:build (linux || darwin) && (amd64 || arm64)

package native

import (
	"errors"
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A thread is what a goroutine needs to run machine code: a stack, since its own is small and moves.
// One goroutine uses it at a time. All its methods but free and leaveGo run outside Go.
type thread struct {
	list    list // of its caller, so that Run allocates nothing
	mapping []byte
	top     uintptr
}

// Every stack has room for any kernel, since pages that are not touched cost nothing. What is beyond [MaxStack] is for yield.
// A kernel does not probe its frame, so the guard is wide.
const (
	stackBytes = 2 << 20
	guardBytes = 64 << 10
	savedBytes = 64 // above the top, for callOn
)

func newThread() (*thread, error) {
	b, err := unix.Mmap(-1, 0, guardBytes+stackBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|mapStack)
	if err != nil {
		return nil, fmt.Errorf("mapping a stack: %w", err)
	}
	if err := unix.Mprotect(b[:guardBytes], unix.PROT_NONE); err != nil {
		return nil, errors.Join(fmt.Errorf("guarding a stack: %w", err), unmap(b))
	}
	return &thread{mapping: b, top: address(b) + uintptr(len(b)) - savedBytes}, nil
}

func (t *thread) free() error { return unmap(t.mapping) }

// callOn calls f(a, b, c, d) with the stack pointer at top.
func callOn(top, f, a, b, c, d uintptr)

//go:nosplit
//go:norace
func (t *thread) call(k *Kernel, args uintptr, group, groups int) {
	callOn(t.top, k.entry, args, uintptr(group), uintptr(groups), yieldEntry)
}

//go:nosplit
//go:norace
func (t *thread) yield() { callOn(t.top, yieldEntry, 0, 0, 0, 0) }

//go:nosplit
//go:norace
func (*thread) goroutine() unsafe.Pointer { return goroutine() }

// now returns a time in nanoseconds.
//
//go:linkname now runtime.nanotime
func now() int64

// mapCode returns an executable copy of text. On arm64 the system brings the instruction cache up to date as it changes the protection.
func mapCode(text string) ([]byte, error) {
	b, err := unix.Mmap(-1, 0, len(text), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, fmt.Errorf("mapping %d bytes of code: %w", len(text), err)
	}
	copy(b, text)
	switch err = unix.Mprotect(b, unix.PROT_READ|unix.PROT_EXEC); err {
	case nil:
		return b, nil
	case unix.EACCES, unix.EPERM:
		err = denied(err)
	default:
		err = os.NewSyscallError("mprotect", err)
	}
	return nil, errors.Join(err, unmap(b))
}

func unmap(b []byte) error { return os.NewSyscallError("munmap", unix.Munmap(b)) }
