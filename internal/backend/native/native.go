// Package native loads machine code and runs it on a pool of threads, without cgo.
//
// # The call
//
// A kernel is called as entry(args, group, groups, yield), on every system in the registers of the System V convention.
// Before the call the stack pointer is a multiple of 64, with the kernel's bytes of stack below it. The kernel may change every
// other register but arm64's x18, x28 and x29, and the controls of floating point. One that has used AVX ends with vzeroupper.
// In a long wait it calls yield, which gives up the core, and may change the same registers and the memory below the stack pointer.
//
// # Outside Go
//
// Kernels, and the loops of the pool around them, run outside Go: in the state that the runtime gives a goroutine during
// a system call. The collector and the scheduler do not wait for such a goroutine, and it needs no share of GOMAXPROCS.
// In return it may not grow its stack, allocate, panic, or store a pointer in the heap. So a function that runs there
// is marked go:nosplit and go:norace, and calls only others that are. A call of any other ends the program at once.
package native

import "errors"

// ErrUnavailable matches the errors that say that this process cannot run machine code.
var ErrUnavailable = errors.New("machine code cannot run here")

// A task is something for a thread to do outside Go.
type task interface{ do(*thread) }

// A stay says how long a task keeps its goroutine outside Go.
type stay bool

const (
	passing stay = false // it keeps its share of GOMAXPROCS until the scheduler wants that
	lasting stay = true  // it gives that up at once, where the system has a way
)
