// Package vmath has versions of some of package math that suit vector instructions: they do not branch, and have no tables.
// The compiler uses them, by name, in place of math's own. They have its special cases, and are within one unit in the last place.
package vmath

import "math"

const (
	mantissaBits = 52
	bias         = 1023
	exponentMask = 0x7ff << mantissaBits
	leastNormal  = 0x1p-1022

	// ln2Hi has 32 bits, so its product with any exponent is exact.
	ln2Hi = 0x1.62e42feep-1
	ln2Lo = math.Ln2 - ln2Hi

	// Adding shifter rounds a small number to an integer, which the low bits of the sum then hold.
	shifter = 0x1.8p52
)

// pow2 returns 2^k for -1022 <= k <= 1023.
func pow2(k int) float64 { return math.Float64frombits(uint64(k+bias) << mantissaBits) }

// clamp limits x to [lo, hi], and passes NaN on.
func clamp(x, lo, hi float64) float64 {
	if x < lo {
		x = lo
	}
	if x > hi {
		x = hi
	}
	return x
}

// Exp is 2^k × e^r for |r| <= ln(2)/2, where Taylor's series to r^13 is off by 4e-18.
func Exp(x float64) float64 {
	x = clamp(x, -746, 710)
	shifted := x*math.Log2E + shifter
	k, whole := int(math.Float64bits(shifted)-math.Float64bits(shifter)), shifted-shifter
	hi, lo := x-whole*ln2Hi, whole*ln2Lo
	r := hi - lo

	// The even and the odd terms are separate chains, which halves the latency.
	r2 := r * r
	even := 1.0/2 + r2*(1.0/24+r2*(1.0/720+r2*(1.0/40320+r2*(1.0/3628800+r2*(1.0/479001600)))))
	odd := 1.0/6 + r2*(1.0/120+r2*(1.0/5040+r2*(1.0/362880+r2*(1.0/39916800+r2*(1.0/6227020800)))))
	y := 1 + (hi + (r2*(even+r*odd) - lo))

	// Only the second factor can overflow or round.
	half := int(uint(k+2048)>>1) - 1024
	return float64(y*pow2(half)) * pow2(k-half)
}

// normalize returns the bits of x times a power of two that makes it normal, and the exponent that undoes that.
func normalize(x float64) (bits uint64, undo int) {
	if math.Abs(x) < leastNormal {
		x, undo = x*0x1p54, -54
	}
	return math.Float64bits(x), undo
}

// Log takes x as 2^k × (1+f) with 1+f within √2 of 1. Then ln(1+f) = 2 atanh(s) for s = f/(2+f),
// whose series to s^21 is off by 2e-19. Its leading terms are rewritten in f, which is exact.
func Log(x float64) float64 {
	bits, undo := normalize(x)
	field := (bits + (math.Float64bits(1) - math.Float64bits(math.Sqrt2/2))) >> mantissaBits
	f := math.Float64frombits(bits-(field-bias)<<mantissaBits) - 1
	k := math.Float64frombits(math.Float64bits(shifter)+field+uint64(undo)) - (shifter + bias)

	s := f / (2 + f)
	s2 := s * s
	s4 := s2 * s2
	series := s2*(2.0/3+s4*(2.0/7+s4*(2.0/11+s4*(2.0/15+s4*(2.0/19))))) + s4*(2.0/5+s4*(2.0/9+s4*(2.0/13+s4*(2.0/17+s4*(2.0/21)))))
	halfSquare := 0.5 * f * f
	y := k*ln2Hi + (f - (halfSquare - (s*(halfSquare+series) + k*ln2Lo)))

	if !(x <= math.MaxFloat64) {
		y = x
	}
	if x == 0 {
		y = math.Inf(-1)
	}
	if x < 0 {
		y = math.NaN()
	}
	return y
}

// Frexp is [math.Frexp].
func Frexp(x float64) (frac float64, exp int) {
	bits, undo := normalize(x)
	frac = math.Float64frombits(bits&^exponentMask | (bias-1)<<mantissaBits)
	exp = int(bits&exponentMask>>mantissaBits) - (bias - 1) + undo
	if size := math.Abs(x); !(0 < size && size <= math.MaxFloat64) {
		frac, exp = x, 0
	}
	return frac, exp
}

// Ldexp is [math.Ldexp]. It scales a fraction in two steps, of which only the second can overflow or round.
func Ldexp(x float64, exp int) float64 {
	frac, own := Frexp(x)
	k := min(max(min(max(exp, -4096), 4096)+own, -1100), 1100)
	half := int(uint(k+2048)>>1) - 1024
	return float64(frac*pow2(half)) * pow2(k-half)
}
