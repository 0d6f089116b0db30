package schedule

import (
	"math/bits"
	"unsafe"

	"github.com/grainhpc/grain/internal/kernel/machine"
)

// ceilDiv is a / b rounded up, for a, b > 0.
func ceilDiv(a, b int) int { return (a-1)/b + 1 }

func roundUp(a, unit int) int { return (a + unit - 1) / unit * unit }

func clamp(x, lo, hi int) int { return max(lo, min(x, hi)) }

// floorPow2 is the largest power of two that is at most x, or 1.
func floorPow2(x int) int { return 1 << (bits.Len(uint(max(x, 1))) - 1) }

// part returns the bounds of piece i when n things are cut into equal pieces. The longer ones are spread evenly.
func part(n, pieces, i int) (lo, hi int) {
	q, r := n/pieces, n%pieces
	return q*i + r*i/pieces, q*(i+1) + r*(i+1)/pieces
}

// A divisor divides by a multiplication and a shift (Granlund and Montgomery, PLDI 1994). A GPU has no divider.
type divisor struct {
	by           int
	magic, shift uint32
}

// maxDividend bounds what a divisor can split, and the divisor itself.
const maxDividend = 1 << 31

func newDivisor(by int) divisor {
	if by > maxDividend {
		return divisor{by: by}
	}
	shift := bits.Len(uint(by - 1))
	return divisor{by, uint32(1<<(31+shift)/uint64(by) + 1), uint32(shift)}
}

// split returns the quotient and remainder of 0 <= n < maxDividend.
func (d divisor) split(n int) (quotient, remainder int) {
	q := uint32(uint64(uint32(n)<<1)*uint64(d.magic)>>32) >> (d.shift & 31)
	return int(q), machine.Within(int(uint32(n)-q*uint32(d.by)), 0, d.by)
}

func sizeOf[T any]() int {
	var x T
	return int(unsafe.Sizeof(x))
}

func offset(a machine.Address, bytes int) machine.Address {
	return machine.Address{P: unsafe.Add(a.P, bytes)}
}

// cacheLine separates what different groups write. Intel's cores and NVIDIA's L2 both move 128 bytes at a time.
const cacheLine = 128

// padded returns room for n values of T that ends on a line, and is not empty, so that its start is a valid pointer.
func padded[T any](n int) int { return roundUp(max(n*sizeOf[T](), 1), cacheLine) }
