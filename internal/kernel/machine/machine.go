// Package machine is the instruction set in which grain's own kernels are written.
//
// Launch loops, reductions, scans and collectives are ordinary generic Go over these functions, and go through
// the same compiler as the user's closure, which they call as a [Body]. A function marked //grain:intrinsic has
// two meanings: its body, when the kernel runs as plain Go on goroutines, and the one that its comment gives,
// which package specialize implements.
package machine

import (
	"sync/atomic"
	"unsafe"
)

// A Kernel is a struct of everything that a launch needs. Each thread of the grid calls Run.
// When it is compiled, its fields are read at launch, as captures are, and only those that are used are passed.
type Kernel interface {
	Run(t Thread)
}

// A Thread is a place in the grid of a launch.
type Thread struct {
	Group, Groups int
	Rank, Size    int // within the group; always 0 and 1 on the host

	failed *atomic.Bool // what Pause and Poll watch in plain Go; nil in a compiled kernel
}

// StoppedBy returns t as a thread of a plain Go launch that sets failed when any of its groups fails.
func (t Thread) StoppedBy(failed *atomic.Bool) Thread {
	t.failed = failed
	return t
}

// An Address points to the launch's own working memory on the device. Kernels use it unchecked.
// Different Address fields of a kernel point to memory that does not overlap.
type Address struct{ P unsafe.Pointer }

// At returns the address of element i of an array of T at a.
func At[T any](a Address, i int) *T {
	var x T
	return (*T)(unsafe.Add(a.P, i*int(unsafe.Sizeof(x))))
}

// Compiled is the constant true in a compiled kernel.
//
//grain:intrinsic
func Compiled() bool { return false }

// OnDevice is the constant true in a kernel compiled for anything but the host.
// A branch that a constant rules out is not compiled.
//
//grain:intrinsic
func OnDevice() bool { return false }

// Const returns x, with each integer or bool in it that is read from the launch as a constant: each value compiles its own kernel.
// Loops over a few constant steps are unrolled, and arrays indexed only by constants stay in registers.
//
//grain:intrinsic
func Const[T comparable](x T) T { return x }

// ConstIfNarrow is [Const] for an x whose magnitude has at most so many bits, which is a constant. All other values share a kernel.
//
//grain:intrinsic
func ConstIfNarrow(x, bits int) int { return x }

// Rolled returns x, but hides a constant. A loop with that bound is not unrolled, by grain or by a driver.
//
//grain:intrinsic
func Rolled(x int) int { return x }

// Unrolled calls f(0) to f(n-1), for a constant n, as straight-line code however large f is.
//
//grain:intrinsic
func Unrolled(n int, f func(k int)) {
	for k := range n {
		f(k)
	}
}

// Within returns i, and promises the bounds prover that lo <= i < hi.
// A false promise removes checks that were needed.
//
//grain:intrinsic
func Within(i, lo, hi int) int { return i }

// Coordinate is Within for dimension dim, a constant, of the user's range.
// The compiler reports how addresses depend on each coordinate.
//
//grain:intrinsic
func Coordinate(dim, i, lo, hi int) int { return i }

// Proved returns i, and promises that every bounds check whose index is computed from it would pass if the
// dimensions that were merged into i were taken apart again. Those checks are dropped.
//
//grain:intrinsic
func Proved(i int) int { return i }

// Refuse makes the launch fail before it starts, unless constants rule the call out. In plain Go it does nothing.
//
//grain:intrinsic
func Refuse(what, advice string) {}

// IsConst is the constant that says whether the compiler knows x.
//
//grain:intrinsic
func IsConst(x int) bool { return false }
