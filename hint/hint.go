// Package hint tells grain's compiler what it cannot find out about a kernel, and how to lay out a loop.
// A hint changes the speed of a right kernel, and never its results. Outside a kernel, each is a trivial function.
//
// Most kernels need none. They are for libraries such as the sorts of package algo, which keep a tile in registers.
package hint

import (
	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/kernel/machine"
)

// Const returns x. If that is read from the launch as it is, such as a captured variable or a field of one, it becomes
// a constant of the kernel: branches on it are decided, and it can be the count of [Unrolled].
// Each value compiles a kernel of its own, so keep Const for those that seldom change.
func Const[T grain.Integer | ~bool](x T) T { return machine.Const(x) }

// MaxSmall is the largest value that [Small] makes a constant.
const MaxSmall = 1<<smallBits - 1

const smallBits = 4

// Small returns n, and reports whether it is a constant from 0 to [MaxSmall]. It is [Const] for such values alone: all larger ones share
// one kernel. So a function can be [Unrolled] where its size allows, and loop otherwise. Outside a compiled kernel it reports false.
func Small(n int) (same int, constant bool) {
	n = machine.ConstIfNarrow(n, smallBits)
	return n, machine.IsConst(n) && 0 <= n && n <= MaxSmall
}

// MaxUnrolled is the largest count of [Unrolled].
const MaxUnrolled = 1024

// Unrolled calls f(0) to f(n-1) as straight-line code, however large f is. So k is a constant in each call, and
// a local array that is indexed only by it stays in registers.
// A compiled kernel is refused unless n is a constant, perhaps through [Const], of at most [MaxUnrolled].
func Unrolled(n int, f func(k int)) {
	if !machine.IsConst(n) {
		machine.Refuse("hint.Unrolled with a count that is not a constant", "pass a captured count through hint.Const, or use a loop")
	} else if n > MaxUnrolled {
		machine.Refuse("hint.Unrolled with a count past the limit of 1024", "use a loop")
	}
	machine.Unrolled(n, f)
}

// Rolled returns n, but hides a constant from the compiler, so that a loop with that bound is not unrolled.
// That keeps the code small where the loop's body is large, and saves registers where the loop seldom runs.
func Rolled(n int) int { return machine.Rolled(n) }

// Within returns i, and promises that lo <= i < hi. The compiler drops the bounds checks that follow from that.
//
// A false promise is as unsafe as package unsafe: the kernel may then touch any memory. So it must follow from the algorithm
// alone, whatever the data. The space check and uncompiled spaces test the promise, and fail the kernel if it is false.
func Within(i, lo, hi int) int {
	if !machine.Compiled() || machine.Strict() {
		machine.Require(lo <= i && i < hi, nil, "hint.Within: %d is not within [%d, %d)", i, lo, hi)
		return i
	}
	return machine.Within(i, lo, hi)
}
