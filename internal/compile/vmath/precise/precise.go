// Package precise has slow and plain versions of some functions, good to 200 bits at least.
// The coefficients of package vmath are fitted to them, and its tests are judged by them.
package precise

import (
	"math"
	"math/big"
	"sync"
)

const bits = 320

// A Number is never changed once it is made.
type Number = *big.Float

// Of returns x as a Number.
func Of(x float64) Number { return big.NewFloat(x).SetPrec(bits) }

// Float returns the float64 nearest to x.
func Float(x Number) float64 {
	f, _ := x.Float64()
	return f
}

// Add returns x + y, at the greater of their precisions, as the other three operations do.
func Add(x, y Number) Number { return new(big.Float).Add(x, y) }

// Sub returns x - y.
func Sub(x, y Number) Number { return new(big.Float).Sub(x, y) }

// Mul returns x × y.
func Mul(x, y Number) Number { return new(big.Float).Mul(x, y) }

// Div returns x / y.
func Div(x, y Number) Number { return new(big.Float).Quo(x, y) }

// Sqrt returns the square root of x.
func Sqrt(x Number) Number { return new(big.Float).Sqrt(x) }

// Neg returns -x.
func Neg(x Number) Number { return new(big.Float).Neg(x) }

// Scale returns x × 2ⁿ.
func Scale(x Number, n int) Number { return new(big.Float).SetMantExp(x, n) }

// series sums terms until they no longer count. Term n is the one before it times x × p / q, where ratio(n) gives p and q.
func series(first, x Number, ratio func(n float64) (p, q float64)) Number {
	sum := first
	for n, term := 1.0, first; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-int(first.Prec()); n++ {
		p, q := ratio(n)
		term = Div(Mul(Mul(term, x), big.NewFloat(p)), big.NewFloat(q))
		sum = Add(sum, term)
	}
	return sum
}

// Pi returns π, by Machin's formula, with enough bits to reduce any float64.
var Pi = sync.OnceValue(func() Number {
	one := big.NewFloat(1).SetPrec(1100 + bits)
	return Sub(Scale(smallAtan(Div(one, Of(5))), 4), Scale(smallAtan(Div(one, Of(239))), 2))
})

func smallAtan(x Number) Number {
	return series(x, Mul(x, x), func(n float64) (p, q float64) { return 1 - 2*n, 2*n + 1 })
}

// Atan returns the arctangent of x.
func Atan(x Number) Number {
	const halvings = 4
	for range halvings {
		x = Div(x, Add(Of(1), Sqrt(Add(Of(1), Mul(x, x)))))
	}
	return Scale(smallAtan(x), halvings)
}

// Expm1 returns eˣ - 1.
func Expm1(x Number) Number {
	if x.MantExp(nil) > -8 {
		return Sub(Exp(x), Of(1))
	}
	return series(x, x, func(n float64) (p, q float64) { return 1, n + 1 })
}

// Exp returns eˣ.
func Exp(x Number) Number {
	halvings := max(x.MantExp(nil)+8, 0)
	y := series(Of(1), Scale(x, -halvings), func(n float64) (p, q float64) { return 1, n })
	for range halvings {
		y = Mul(y, y)
	}
	return y
}

// Log returns the logarithm of x > 0, as a correction by the series of atanh to a first guess.
func Log(x Number) Number {
	fraction := new(big.Float)
	exponent := x.MantExp(fraction)
	guess := Of(math.Log(Float(fraction)) + float64(exponent)*math.Ln2)
	if math.Abs(Float(guess)) < 1e-9 {
		guess = Of(0)
	}
	y := Exp(guess)
	s := Div(Sub(x, y), Add(x, y))
	return Add(guess, series(Scale(s, 1), Mul(s, s), func(n float64) (p, q float64) { return 2*n - 1, 2*n + 1 }))
}

// Sincos returns the sine and cosine of x, which is within the range of a float64.
func Sincos(x Number) (sin, cos Number) {
	turn := Scale(Pi(), 1)
	turns, _ := Div(x, turn).Int(nil)
	r := Sub(x, Mul(turn, new(big.Float).SetInt(turns))).SetPrec(bits)
	square := Neg(Mul(r, r))
	return series(r, square, func(n float64) (p, q float64) { return 1, 2 * n * (2*n + 1) }),
		series(Of(1), square, func(n float64) (p, q float64) { return 1, 2 * n * (2*n - 1) })
}

var rootPi = sync.OnceValue(func() Number { return Sqrt(Pi()).SetPrec(bits) })

// Erf returns the error function, by Abramowitz and Stegun's series 7.1.6. It is slow beyond 6.
func Erf(x Number) Number {
	square := Mul(x, x)
	return Div(series(Scale(x, 1), square, func(n float64) (p, q float64) { return 2, 2*n + 1 }), Mul(Exp(square), rootPi()))
}

// Erfc returns 1 - Erf(x), for x > -6. From 6 up it uses their continued fraction 7.1.14.
func Erfc(x Number) Number {
	if Float(x) < 6 {
		return Sub(Of(1), Erf(x))
	}
	fraction := x
	for n := 120.0; n > 0; n-- {
		fraction = Add(x, Div(Of(n/2), fraction))
	}
	return Div(Exp(Neg(Mul(x, x))), Mul(fraction, rootPi()))
}
