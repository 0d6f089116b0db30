package vmath

import "math"

// split gives x > 0 as 2^k × m, with m within √2 of 1.
func split(x float64) (k, m float64) {
	bits, undo := normalize(x)
	field := (bits + (math.Float64bits(1) - math.Float64bits(math.Sqrt2/2))) >> mantissaBits
	return math.Float64frombits(math.Float64bits(shifter)+field+uint64(undo)) - (shifter + bias),
		math.Float64frombits(bits - (field-bias)<<mantissaBits)
}

// logNearOne returns ln(1+f) + small. That logarithm is 2 atanh(s) for s = f/(2+f), whose series to s^21 is off by 2e-19.
// Its leading terms are rewritten in f, which is exact.
func logNearOne(f, small float64) float64 {
	s := f / (2 + f)
	s2 := s * s
	s4 := s2 * s2
	series := s2*(2.0/3+s4*(2.0/7+s4*(2.0/11+s4*(2.0/15+s4*(2.0/19))))) + s4*(2.0/5+s4*(2.0/9+s4*(2.0/13+s4*(2.0/17+s4*(2.0/21)))))
	halfSquare := 0.5 * f * f
	return f - (halfSquare - (s*(halfSquare+series) + small))
}

// orSpecial returns y, unless x is one of a logarithm's special cases.
func orSpecial[F float32 | float64](y, x F) F {
	if !(x < F(math.Inf(1))) {
		y = x
	}
	if x == 0 {
		y = F(math.Inf(-1))
	}
	if x < 0 {
		y = F(math.NaN())
	}
	return y
}

// Log is [math.Log].
func Log(x float64) float64 {
	k, m := split(x)
	return orSpecial(k*ln2Hi+logNearOne(m-1, k*ln2Lo), x)
}

// Log2 is [math.Log2], within 2 units, and exact for powers of two.
func Log2(x float64) float64 {
	k, m := split(x)
	return orSpecial(k+math.Log2E*logNearOne(m-1, 0), x)
}

// Log1p is [math.Log1p], within 1.5 units. It corrects the logarithm of the rounded sum by what the rounding lost.
func Log1p(x float64) float64 {
	sum := 1 + x
	k, m := split(sum)
	y := orSpecial(k*ln2Hi+logNearOne(m-1, k*ln2Lo+(x-(sum-1))/sum), sum)
	if x == 0 {
		y = x
	}
	return y
}

// logWide returns ln x, for a finite x > 0, as 26 bits and a rest that are together good to about 63.
func logWide(x float64) (hi, lo float64) {
	k, m := split(x)
	f, sum := m-1, m+1
	inverse := 1 / sum
	s := f * inverse

	// The first two terms of 2 atanh(s) each have an exact part.
	top, sumTop := head(s, 17), head(sum, 26)
	rest := ((f - top*sumTop) - top*(m-(sumTop-1))) * inverse
	cube := top * top * top
	second := head(cube*(2.0/3), 26)
	s2 := s * s
	small := (2*cube-3*second)*(1.0/3) + rest*(2+2.0/3*(s2+top*(s+top))) + k*ln2Lo + s*s2*s2*atanhPoly(s2)

	hi = head(k*ln2Hi+2*top+second+small, 26)
	return hi, (k*ln2Hi - hi) + 2*top + second + small
}

// Pow is [math.Pow], within 1.5 units, and within 1 unless |y| is over 100.
func Pow(x, y float64) float64 {
	a := math.Abs(x)
	logHi, logLo := logWide(a)
	bounded := clamp(y, -0x1p70, 0x1p70) // by which any base but 1 is out of range
	top := head(bounded, 26)
	hi, lo := top*logHi, (bounded-top)*logHi+bounded*logLo
	if a == 0 {
		hi = -y * math.Inf(1)
	}
	if !(a <= math.MaxFloat64) {
		hi = y * a
	}
	if !(math.Abs(hi) < 746) {
		hi, lo = clamp(hi, -746, 746), 0
	}
	k, e := expWide(hi, lo)
	p := scale(e, k)

	whole := math.Trunc(y) == y
	if whole && math.Trunc(0.5*y) != 0.5*y {
		p = signed(p, x)
	}
	if !whole && x < 0 && a <= math.MaxFloat64 {
		p = math.NaN()
	}
	if y == 0 || x == 1 {
		p = 1
	}
	return p
}

// PowWhole is [math.Pow] for a constant y, a whole number of at most 64 either way. It squares and multiplies as that does.
func PowWhole(x, y float64) float64 {
	n := int(y)
	if n >= 0 {
		return power(x, n)
	}
	if n == -1 {
		return 1 / x
	}
	frac, exp := Frexp(x)
	return Ldexp(1/power(frac, -n), exp*n)
}

// PowHalf is [math.Pow] for a constant y of 0.5 or -0.5.
func PowHalf(x, y float64) float64 { return powHalf(x, y) }

func powHalf[F float32 | float64](x, y F) F {
	root := F(math.Abs(math.Sqrt(float64(x))))
	if x == F(math.Inf(-1)) {
		root = -x
	}
	if y < 0 {
		return 1 / root
	}
	return root
}

// SmallExponents are those of [PowSmall]. With 2, -1 and 0.5, PowWhole and PowHalf round once, and so need no form for float32.
var SmallExponents = []float64{3, 4, -2, -0.5}

// PowSmall is [math.Pow], within 3 units, for an x that a float32 holds and a constant y of [SmallExponents].
func PowSmall(x, y float64) float64 { return powSmall(x, y) }

func powSmall[F float32 | float64](x, y F) F {
	switch square, inverse := x*x, 1/x; y {
	case 3:
		return square * x
	case 4:
		return square * square
	case -2: // the square may overflow where the result is not yet zero
		return inverse * inverse
	}
	return powHalf(x, -0.5)
}

func power(x float64, n int) float64 {
	p := 1.0
	for ; n > 0; n >>= 1 {
		if n&1 != 0 {
			p *= x
		}
		x *= x
	}
	return float64(p) // so that the caller's sum is not fused with it
}

// Cbrt is [math.Cbrt]. Newton's method finds 15 bits, without dividing, and a series in what their cube misses gives the rest.
func Cbrt(x float64) float64 {
	a, undo := math.Abs(x), 1.0
	if a < 0x1p-900 {
		a, undo = a*0x1p162, 0x1p-54
	}
	// The bits of a float are nearly its logarithm, which gives the inverse root within 4%.
	const origin = (bias<<20 - 52_000) * 4 / 3
	r := math.Float64frombits((origin - math.Float64bits(a)>>32*(1<<32/3)>>32) << 32)
	for range 2 {
		r *= 4.0/3 - a*r*r*r*(1.0/3)
	}
	top := head(a*r*r, 17)
	e := (a - top*top*top) / a
	y := undo * (top + top*e*(1.0/3+e*(2.0/9+e*(14.0/81+e*(35.0/243)))))
	if a == 0 || a > math.MaxFloat64 {
		y = a
	}
	return signed(y, x)
}
