package random

import (
	"math"
	"math/bits"
)

// Uint32 returns the next word.
func (g *Philox) Uint32() uint32 {
	x, _ := g.next(1)
	return uint32(x)
}

// Uint64 returns the next two words, with the first in the low half.
func (g *Philox) Uint64() uint64 {
	x, _ := g.next(2)
	return x
}

// Uint32N returns an integer in [0, n), each with the same probability. It panics if n is 0.
func (g *Philox) Uint32N(n uint32) uint32 {
	if n == 0 {
		panic("random: Uint32N needs a bound above 0")
	}
	x, at := g.next(1)
	return uint32(g.below(uint64(n), 1, x, at))
}

// Uint64N returns an integer in [0, n), each with the same probability. It panics if n is 0.
func (g *Philox) Uint64N(n uint64) uint64 {
	if n == 0 {
		panic("random: Uint64N needs a bound above 0")
	}
	x, at := g.next(2)
	return g.below(n, 2, x, at)
}

// IntN returns an integer in [0, n), each with the same probability. It panics unless n is positive.
func (g *Philox) IntN(n int) int {
	if n <= 0 {
		panic("random: IntN needs a bound above 0")
	}
	return int(g.Uint64N(uint64(n)))
}

// Float32 returns a multiple of 2⁻²⁴ in [0, 1).
func (g *Philox) Float32() float32 { return unit32(g.Uint32()) }

// Float64 returns a multiple of 2⁻⁵³ in [0, 1).
func (g *Philox) Float64() float64 { return unit64(g.Uint64()) }

// NormFloat64 returns a normal draw with mean 0 and standard deviation 1. It is within ±8.3.
func (g *Philox) NormFloat64() float64 { return normal(g.Uint64()) }

// ExpFloat64 returns an exponential draw with rate 1. It is above 0 and below 37.
func (g *Philox) ExpFloat64() float64 { return exponential(g.Uint64()) }

// The conversions are from signed integers, which more processors have a vector instruction for.
func unit32(x uint32) float32 { return float32(int32(x>>8)) * 0x1p-24 }
func unit64(x uint64) float64 { return float64(int64(x>>11)) * 0x1p-53 }

// normal inverts the distribution at an odd multiple of 2⁻⁵³ in (−1, 1). Unlike the ziggurat and the polar method,
// that takes one draw and no loop, so lanes stay together and a fill can start anywhere.
func normal(x uint64) float64 { return math.Sqrt2 * math.Erfinv(float64(int64(x)>>10|1)*0x1p-53) }

func exponential(x uint64) float64 { return -math.Log(float64(int64(x>>11|1)) * 0x1p-53) }

// retryStep separates the seeds of the streams from which rejected draws are replaced. It is the fraction of √3.
const retryStep = 0xBB67AE8584CAA73B

// below maps x, the one or two words at a position of s, to [0, n) by Lemire's method ("Fast random integer generation in an
// interval", 2019). A draw that would bring bias is replaced from the same position of another seed's stream,
// so that it does not move those after it.
func (s stream) below(n, words, x, at uint64) uint64 {
	// With n and the product at the top of 64 bits, one word is rejected by the same rule as two.
	scale := func(x uint64) (whole, fraction uint64) {
		if words == 2 {
			return bits.Mul64(x, n)
		}
		p := x & math.MaxUint32 * (n & math.MaxUint32)
		return p >> 32, p << 32
	}
	whole, fraction := scale(x)
	if top := n << (64 - 32*words); fraction < top {
		for surplus := -top % top; fraction < surplus; {
			s.seed += retryStep
			whole, fraction = scale(s.block(at / blockWords).from(at))
		}
	}
	return whole
}
