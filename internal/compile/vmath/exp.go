package vmath

import "math"

// expTail returns e^r - 1 - hi for r = hi + lo, where |r| <= ln(2)/2 and lo is small.
// Taylor's series to r^13 is off by 4e-18.
func expTail(hi, lo float64) float64 {
	// The even and the odd terms are separate chains, which halves the latency.
	r := hi + lo
	r2 := r * r
	even := 1.0/2 + r2*(1.0/24+r2*(1.0/720+r2*(1.0/40320+r2*(1.0/3628800+r2*(1.0/479001600)))))
	odd := 1.0/6 + r2*(1.0/120+r2*(1.0/5040+r2*(1.0/362880+r2*(1.0/39916800+r2*(1.0/6227020800)))))
	return r2*(even+r*odd) + lo
}

// expParts gives e^x as 2^k × (1 + hi + tail), for |x| < 1000.
func expParts(x float64) (k int, hi, tail float64) {
	k, whole := nearest(x * math.Log2E)
	hi = x - whole*ln2Hi
	return k, hi, expTail(hi, whole*-ln2Lo)
}

// expWide is expParts for x + small, with the last sum made.
func expWide(x, small float64) (k int, y float64) {
	k, whole := nearest(x * math.Log2E)
	hi := x - whole*ln2Hi
	return k, 1 + (hi + expTail(hi, small-whole*ln2Lo))
}

// Exp is [math.Exp].
func Exp(x float64) float64 {
	k, hi, tail := expParts(clamp(x, -746, 710))
	return scale(1+(hi+tail), k)
}

// Exp2 is [math.Exp2].
func Exp2(x float64) float64 {
	x = clamp(x, -1076, 1025)
	k, whole := nearest(x)
	r := x - whole
	top := head(r, 21)
	return scale(1+(top*ln2Hi+expTail(top*ln2Hi, (r-top)*ln2Hi+r*ln2Lo)), k)
}

// Expm1 is [math.Expm1]. It works on half of the result, since 2^k alone may overflow.
func Expm1(x float64) float64 {
	k, hi, tail := expParts(clamp(x, -40, 710))
	half := pow2(k - 1)
	a, b := half-0.5, half*hi
	sum := a + b
	lost := (half - a) - 0.5 + ((a - sum) + b)
	y := 2 * (sum + (lost + half*tail))
	if math.Abs(x) < 0x1p-54 {
		y = x
	}
	return y
}

// Sinh is [math.Sinh], within 2 units. Like that, it overflows where Exp does.
func Sinh(x float64) float64 {
	e := Expm1(math.Abs(x))
	bounded := clamp(e, 0, 0x1p60)
	return signed(0.5*(e+bounded/(bounded+1)), x)
}

// Cosh is [math.Cosh], within 1.5 units. Like that, it overflows where Exp does.
func Cosh(x float64) float64 {
	e := Exp(math.Abs(x))
	return 0.5*e + 0.5/e
}

// Tanh is [math.Tanh], within 1.5 units.
func Tanh(x float64) float64 {
	a := clamp(math.Abs(x), 0, 20)
	k, hi, tail := expParts(2 * a)
	y, near := 1-2/(pow2(k)*(1+(hi+tail))+1), a+a*a*a*tanhPoly(a*a)
	if a < 0.7 {
		y = near
	}
	return signed(y, x)
}

// Erf is [math.Erf], within 1.5 units.
func Erf(x float64) float64 {
	a := math.Abs(x)
	if a < 1 {
		return x + x*erfPoly(x*x)
	}
	k, hi, tail := expParts(logErfcPoly(clamp(a, 1, 6) - 1))
	return signed(1-pow2(k)*(1+(hi+tail)), x)
}

// Erfc is [math.Erfc], within 3.5 units. The form of its tail is Shepherd and Laframboise's (Math. Comp. 36, 1981).
func Erfc(x float64) float64 {
	a := math.Abs(x)
	if a < 0.5 {
		return (1 - x) - x*erfPoly(x*x)
	}
	a = clamp(a, 0.5, 28)
	top := head(a, 26)
	k, e := expWide(-top*top, (top-a)*(top+a))
	y := scale((e+e*scaledErfcPoly(a/(a+4)-0.5))/(1+2*a), k)
	if x < 0 {
		y = 2 - y
	}
	return y
}
