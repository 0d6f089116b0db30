package vmath

import (
	"math"
	"math/bits"
)

// π/2 in parts. The first two have 33 bits, so their products with a whole number below 2^20 are exact.
const (
	halfPi1 = 0x1.921fb544p0
	halfPi2 = 0x1.0b4611a6p-34
	halfPi3 = math.Pi/2 - halfPi1 - halfPi2

	// This part has 50, and is math's own π/4.
	quarterPiHi = 0x1.921fb54442d18p-1
	quarterPiLo = math.Pi/4 - quarterPiHi
)

// quarters gives a >= 0 as k × π/2 + r + small, with |r| <= π/4. Only the last two bits of k are right.
func quarters(a float64) (k int, r, small float64) {
	k, whole := nearest(a * (2 / math.Pi))
	first := a - whole*halfPi1
	hi := first - whole*halfPi2
	lo := (first - hi) - whole*halfPi2 - whole*halfPi3
	if 0x1p20 <= a && a <= math.MaxFloat64 {
		k, hi, lo = manyQuarters(a)
	}
	r = hi + lo
	return k, r, (hi - r) + lo
}

// manyQuarters is Payne and Hanek's reduction: it multiplies by just those bits of 2/π that affect the fraction of a turn.
func manyQuarters(a float64) (k int, hi, lo float64) {
	raw := math.Float64bits(a)
	m, from := raw&^exponentMask|1<<mantissaBits, raw>>mantissaBits-(bias+mantissaBits+2-64)

	// Indexing would make lanes gather, so the words are shifted down by each bit of the index in turn.
	w := twoOverPi()
	for step := uint64(16); step > 0; step >>= 1 {
		for i := range step + 3 {
			if from&(step<<6) != 0 {
				w[i] = w[i+step]
			}
		}
	}
	for i := range 3 {
		w[i] = w[i]<<(from&63) | w[i+1]>>1>>(^from&63)
	}
	third, _ := bits.Mul64(m, w[2])
	upper, lower := bits.Mul64(m, w[1])
	lower, carry := bits.Add64(lower, third, 0)
	upper += m*w[0] + carry

	// The signed fraction of a quarter may start with 61 zeros. Each of three pieces of it converts exactly.
	top, low := int64(upper<<2|lower>>62), lower<<2
	first, second := float64(top>>11)*0x1p-53, float64(top&0x7ff<<42|int64(low>>22))*0x1p-106
	sum := first + second
	rest := (first - sum) + second + float64(int64(low&(1<<22-1)))*0x1p-128
	lead := head(sum, 20)
	return int((upper + 1<<61) >> 62), lead * halfPi1, ((sum-lead)+rest)*halfPi1 + (sum+rest)*(math.Pi/2-halfPi1)
}

// Sincos is [math.Sincos].
func Sincos(x float64) (sin, cos float64) {
	k, r, small := quarters(math.Abs(x))
	z := r * r
	sin = r + (r*z*sinPoly(z) + (small - 0.5*z*small))
	half := float64(0.5 * z)
	lead := 1 - half
	cos = lead + ((1 - lead) - half + (z*z*cosPoly(z) - r*small))
	if k&1 != 0 {
		sin, cos = cos, -sin
	}
	opposite := math.Float64frombits(uint64(k) << 62)
	return signed(signed(sin, opposite), x), signed(cos, opposite)
}

// Sin is [math.Sin].
func Sin(x float64) float64 {
	sin, _ := Sincos(x)
	return sin
}

// Cos is [math.Cos].
func Cos(x float64) float64 {
	_, cos := Sincos(x)
	return cos
}

// Tan is [math.Tan], within 2.5 units.
func Tan(x float64) float64 {
	sin, cos := Sincos(x)
	return sin / cos
}

// Atan2 is [math.Atan2], within 2 units. It measures the angle from the nearest axis or diagonal.
func Atan2(y, x float64) float64 {
	rise, run := math.Abs(y), math.Abs(x)
	steep := rise > run
	if steep {
		rise, run = run, rise
	}
	eighths := 0.0 // of a turn
	if 2*rise > run || rise > math.MaxFloat64 {
		if eighths = 1; run > 1 {
			rise, run = 0.5*rise, 0.5*run // so that their sum does not overflow
		}
		rise, run = rise-run, rise+run
	}
	t := rise / run
	if t != t && x == x && y == y { // both are zero, or both infinite
		t = 0
	}
	z := t * t
	angle := t + t*z*atanPoly(z)
	if steep {
		eighths, angle = 2-eighths, -angle
	}
	if math.Signbit(x) {
		eighths, angle = 4-eighths, -angle
	}
	return signed(eighths*quarterPiHi+(angle+eighths*quarterPiLo), y)
}

// Atan is [math.Atan], within 1.5 units.
func Atan(x float64) float64 { return Atan2(x, 1) }

// Asin is [math.Asin], within 3 units.
func Asin(x float64) float64 { return Atan2(x, math.Sqrt((1-x)*(1+x))) }

// Acos is [math.Acos], within 3 units.
func Acos(x float64) float64 { return Atan2(math.Sqrt((1-x)*(1+x)), x) }
