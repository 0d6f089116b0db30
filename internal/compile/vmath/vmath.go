// Package vmath has versions of some of package math that suit vector instructions. They index no tables and have no loops
// that are not unrolled, and a branch is either short enough to become a selection or saves all the lanes real work.
// The compiler uses them, by name, in place of math's own, whose special cases they have.
//
// Most are within one unit in the last place, and so are exact where the true result is a float64.
// The comments of the others give their bounds. No function of float64 depends on whether products are fused.
//
// A function whose name has an added f, as in C, is the form for float32, and its units are float32's. It computes in 32 bits throughout,
// so that a vector holds twice as many. It spells out each fused product with [fma] and has no other that could fuse,
// so its bits are the same in plain Go and on every target.
package vmath

import "math"

//go:generate go run ./gen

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
func clamp[F float32 | float64](x, lo, hi F) F {
	if x < lo {
		x = lo
	}
	if x > hi {
		x = hi
	}
	return x
}

// head returns the leading bits of x. Heads of 53 bits in all have an exact product, whether or not it is fused.
func head(x float64, bits uint) float64 {
	return math.Float64frombits(math.Float64bits(x) &^ (1<<(mantissaBits+1-bits) - 1))
}

// nearest returns the integer nearest to a small x, in both forms.
func nearest(x float64) (k int, whole float64) {
	shifted := x + shifter
	return int(math.Float64bits(shifted) - math.Float64bits(shifter)), shifted - shifter
}

// scale returns y × 2^k, for y near 1 and |k| <= 2000. Only the second of its two factors can overflow or round.
func scale(y float64, k int) float64 {
	half := int(uint(k+2048)>>1) - 1024
	return float64(y*pow2(half)) * pow2(k-half)
}

// signed returns y, negated if the sign of x is set.
func signed(y, x float64) float64 {
	return math.Float64frombits(math.Float64bits(y) ^ math.Float64bits(x)&(1<<63))
}

// normalize returns the bits of x times a power of two that makes it normal, and the exponent that undoes that.
func normalize(x float64) (bits uint64, undo int) {
	if math.Abs(x) < leastNormal {
		x, undo = x*0x1p54, -54
	}
	return math.Float64bits(x), undo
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

// Ldexp is [math.Ldexp].
func Ldexp(x float64, exp int) float64 {
	frac, own := Frexp(x)
	return scale(frac, min(max(min(max(exp, -4096), 4096)+own, -1100), 1100))
}
