package conformance

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/test/testspace"
)

// The tolerances here cover the errors of Go's math and of the device's together.
// The arguments keep away from the few places where Go's own result has few correct digits:
// the logarithm of a subnormal on amd64, a fractional power of a huge number, a sine near its zeros.

// spread returns n numbers between lo and hi, evenly in their logarithms but for a jitter.
func spread(n int, lo, hi float64) []float64 {
	return tabulate(n, func(i int) float64 {
		at := (float64(i) + float64(hash(i)>>11)*0x1p-53) / float64(n)
		return math.Exp(math.Log(lo)*(1-at) + math.Log(hi)*at)
	})
}

func TestMathExact(t *testing.T) {
	type unary struct {
		Abs, Ceil, Floor, Trunc, Round, RoundToEven, Sqrt, Logb, Fraction, Whole, Mantissa, FromBits, Inf, NaN float64
		FromBits32                                                                                             float32
		Exponent, Ilogb                                                                                        int
		Bits                                                                                                   uint64
		Bits32                                                                                                 uint32
		IsNaN, IsInf, IsPlusInf, IsMinusInf, Signbit                                                           bool
	}
	type binary struct {
		Copysign, Dim, Max, Min, Mod, Remainder, Nextafter, FMA float64
		Nextafter32                                             float32
	}
	each(t, func(t *testing.T, s *grain.Space) {
		xs := floatEdges[float64]()
		agree(t, s, slices.Concat(xs, signed(spread(50, 1e-3, 1e18)...)), func(x float64) (r unary) {
			r.Abs, r.Ceil, r.Floor, r.Trunc = math.Abs(x), math.Ceil(x), math.Floor(x), math.Trunc(x)
			r.Round, r.RoundToEven, r.Sqrt, r.Logb, r.Ilogb = math.Round(x), math.RoundToEven(x), math.Sqrt(x), math.Logb(x), math.Ilogb(x)
			r.Whole, r.Fraction = math.Modf(x)
			r.Mantissa, r.Exponent = math.Frexp(x)
			r.Bits, r.Inf, r.NaN = math.Float64bits(x), math.Inf(r.Exponent), math.NaN()
			r.IsNaN, r.IsInf, r.IsPlusInf, r.IsMinusInf = math.IsNaN(x), math.IsInf(x, 0), math.IsInf(x, 1), math.IsInf(x, -1)
			r.Signbit, r.FromBits, r.FromBits32 = math.Signbit(x), math.Float64frombits(r.Bits+1), math.Float32frombits(uint32(r.Bits>>32))
			if !r.IsNaN {
				r.Bits32 = math.Float32bits(float32(x))
			}
			return r
		})
		agree(t, s, cross(xs, xs), func(p pair[float64, float64]) binary {
			x, y := p.A, p.B
			return binary{
				math.Copysign(x, y), math.Dim(x, y), math.Max(x, y), math.Min(x, y), math.Mod(x, y), math.Remainder(x, y),
				math.Nextafter(x, y), math.FMA(x, y, -x), math.Nextafter32(float32(x), float32(y)),
			}
		})
		powers := []int{0, 1, -1, 22, 31, 32, -33, 308, 309, -323, -324, 1023, 1024, -1074, -1075, 2100, -2100, 1 << 32, -1 << 40}
		agree(t, s, cross(xs, powers), func(p pair[float64, int]) struct{ Ldexp, Pow10 float64 } {
			return struct{ Ldexp, Pow10 float64 }{math.Ldexp(p.A, p.B), math.Pow10(p.B)}
		})
	})
}

// approximates checks f exactly at the special values, and within ulps at xs.
func approximates[Out any](t *testing.T, s *grain.Space, ulps float64, xs []float64, f func(float64) Out) {
	t.Helper()
	agree(t, s, specials, f)
	agreeWithin(t, s, ulps, xs, f)
}

func TestMathExponentials(t *testing.T) {
	type exponentials struct{ Exp, Exp2, Expm1, Sinh, Cosh, Tanh, Erf, Erfc float64 }
	type logarithms struct{ Log, Log2, Log10, Log1p, Cbrt, Asinh, Acosh float64 }
	each(t, func(t *testing.T, s *grain.Space) {
		xs := signed(slices.Concat(spread(200, 1e-3, 700), []float64{1, 2, 1e-10, 1e-300, 5e-324, 720, 800, 1050, 1e5, 1e300})...)
		approximates(t, s, 8, xs, func(x float64) exponentials {
			return exponentials{math.Exp(x), math.Exp2(x), math.Expm1(x), math.Sinh(x), math.Cosh(x), math.Tanh(x), math.Erf(x), math.Erfc(x)}
		})
		xs = signed(slices.Concat(spread(100, 1e-300, 1e300), spread(50, 1e-3, 0.9), spread(50, 1.5, 100), []float64{1, 2, 8, 1000, 1e-307, 1e307})...)
		approximates(t, s, 6, xs, func(x float64) logarithms {
			return logarithms{math.Log(x), math.Log2(x), math.Log10(x), math.Log1p(x), math.Cbrt(x), math.Asinh(x), math.Acosh(x)}
		})
	})
}

func TestMathTrigonometry(t *testing.T) {
	type direct struct{ Sin, Cos, Tan, SincosSin, SincosCos, Atan float64 }
	type inverse struct{ Asin, Acos, Atanh, Erfinv, Erfcinv float64 }
	each(t, func(t *testing.T, s *grain.Space) {
		xs := signed(slices.Concat(spread(150, 1e-3, 1e5), spread(50, 1e5, 1e300), []float64{1e-300, 5e-324, 1 << 29, 1e22, math.MaxFloat64})...)
		xs = slices.DeleteFunc(xs, func(x float64) bool {
			return math.Abs(x) > 1 && min(math.Abs(math.Sin(x)), math.Abs(math.Cos(x))) < 0.2
		})
		approximates(t, s, 8, xs, func(x float64) direct {
			sin, cos := math.Sincos(x)
			return direct{math.Sin(x), math.Cos(x), math.Tan(x), sin, cos, math.Atan(x)}
		})
		approximates(t, s, 8, signed(append(spread(100, 0.1, 0.9), 1, 2, 2.5)...), func(x float64) inverse {
			return inverse{math.Asin(x), math.Acos(x), math.Atanh(x), math.Erfinv(x), math.Erfcinv(x)}
		})
	})
}

func TestMathOfTwoArguments(t *testing.T) {
	type results struct{ Pow, Atan2, Hypot float64 }
	type powers struct{ Zero, One, Square, Cube, Root, InverseRoot, Inverse, OfTwo float64 }
	f := func(p pair[float64, float64]) results {
		return results{math.Pow(p.A, p.B), math.Atan2(p.A, p.B), math.Hypot(p.A, p.B)}
	}
	each(t, func(t *testing.T, s *grain.Space) {
		plain := signed(1, 0.5, 2, 3, 1e300)
		agree(t, s, slices.Concat(cross(specials, specials), cross(specials, plain), cross(plain, specials)), f)
		agreeWithin(t, s, 12, cross(signed(append(spread(20, 1e-6, 1e6), 1)...), signed(0.25, 0.5, 1, 2, 2.25, 3, 7)), f)
		agreeWithin(t, s, 12, cross(signed(1e-200, 1e200), signed(0.5, 1, 2, 3)), f)
		// A constant exponent invites rewriting, which must keep the special cases.
		approximates(t, s, 8, signed(spread(40, 1e-3, 8)...), func(x float64) powers {
			return powers{math.Pow(x, 0), math.Pow(x, 1), math.Pow(x, 2), math.Pow(x, 3), math.Pow(x, 0.5), math.Pow(x, -0.5), math.Pow(x, -1), math.Pow(2, x)}
		})
	})
}

// singles returns the edges of float32, and numbers of all its sizes.
func singles() []float32 {
	xs := floatEdges[float32]()
	for _, x := range signed(slices.Concat(spread(150, 1e-44, 3e38), spread(250, 0.01, 110), []float64{88.7, 89.4, 252.89821, 1 << 17})...) {
		xs = append(xs, float32(x))
	}
	return xs
}

// through calls f as a program that has only float32s must.
func through(f func(float64) float64, x float32) float32 { return float32(f(float64(x))) }

// Plain Go's results are as good as correctly rounded, so the manual's bounds of 1 and 3.5 units allow 1 and 4.
func TestMathOfFloat32(t *testing.T) {
	type best struct{ Exp, Log, Sin, Cos, SincosSin, SincosCos, NegatedLog float32 }
	type others struct{ Exp2, Expm1, Log2, Log10, Log1p, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Erf, Erfc, Cbrt, Asinh float32 }
	type binary struct{ Pow, Atan2, Hypot float32 }
	type constants struct{ Cube, Fourth, Fifth, InverseRoot, InverseSquare, Fractional, Inexact, OfTwo, Angle float32 }
	each(t, func(t *testing.T, s *grain.Space) {
		agreeWithin(t, s, 1, singles(), func(x float32) best {
			sin, cos := math.Sincos(float64(x))
			return best{
				through(math.Exp, x), through(math.Log, x), through(math.Sin, x), through(math.Cos, x), float32(sin), float32(cos),
				float32(-math.Log(math.Abs(float64(x)))),
			}
		})
		agreeWithin(t, s, 4, singles(), func(x float32) others {
			return others{
				through(math.Exp2, x), through(math.Expm1, x), through(math.Log2, x), through(math.Log10, x), through(math.Log1p, x),
				through(math.Tan, x), through(math.Asin, x), through(math.Acos, x), through(math.Atan, x),
				through(math.Sinh, x), through(math.Cosh, x), through(math.Tanh, x),
				through(math.Erf, x), through(math.Erfc, x), through(math.Cbrt, x), through(math.Asinh, x),
			}
		})
		edges := append(floatEdges[float32](), 1e-3, 0.7, -1.3, 7, -7, 40.5)
		agreeWithin(t, s, 4, cross(edges, edges), func(p pair[float32, float32]) binary {
			x, y := float64(p.A), float64(p.B)
			return binary{float32(math.Pow(x, y)), float32(math.Atan2(x, y)), float32(math.Hypot(x, y))}
		})
		agreeWithin(t, s, 4, singles(), func(single float32) constants {
			x := float64(single)
			return constants{
				float32(math.Pow(x, 3)), float32(math.Pow(x, 4)), float32(math.Pow(x, 5)), float32(math.Pow(x, -0.5)), float32(math.Pow(x, -2)),
				float32(math.Pow(x, 1.5)), float32(math.Pow(x, 2.4)), float32(math.Pow(2, x)), float32(math.Atan2(-3, x)),
			}
		})
		agreeWithin(t, s, 4, singles(), func(single float32) [4]float64 {
			x := float64(single)
			return [4]float64{math.Pow(x, 3), math.Pow(x, 4), math.Pow(x, -0.5), math.Pow(x, -2)}
		})
	})
}

func TestMathOfFloat32Exact(t *testing.T) {
	type unary struct {
		Abs, Ceil, Floor, Trunc, Round, RoundToEven, Sqrt, Square, Root, Inverse, Clamped, Unit, Tenth float32
		IsNaN, IsInf, Signbit, Below, AtMost, Above, AtLeast, Equal                                    bool
	}
	type binary struct{ Copysign, Max, Min, Dim, Sum, Quotient, ProductThenSum, SumOfProduct float32 }
	each(t, func(t *testing.T, s *grain.Space) {
		agree(t, s, append(singles(), 0.1, math.Nextafter32(0.1, 0), 0.7, math.Nextafter32(0.7, 1)), func(single float32) unary {
			x := float64(single)
			return unary{
				float32(math.Abs(x)), float32(math.Ceil(x)), float32(math.Floor(x)), float32(math.Trunc(x)), float32(math.Round(x)),
				float32(math.RoundToEven(x)), float32(math.Sqrt(x)), float32(math.Pow(x, 2)), float32(math.Pow(x, 0.5)), float32(math.Pow(x, -1)),
				float32(math.Max(0, math.Min(x, 1))), float32(math.Copysign(1, x)), float32(x * 0.1),
				math.IsNaN(x), math.IsInf(x, 0), math.Signbit(x), x < 0.7, x <= 0.1, x > 0.1, x >= 0.7, x == 0.1,
			}
		})
		xs := append(floatEdges[float32](), 0.1, -0.3, 1.0/3)
		agree(t, s, cross(xs, xs), func(p pair[float32, float32]) binary {
			x, y := float64(p.A), float64(p.B)
			return binary{
				float32(math.Copysign(x, y)), float32(math.Max(x, y)), float32(math.Min(x, y)), float32(math.Dim(x, y)),
				float32(x + y), float32(x / y), float32(x*y) - p.A, float32(float64(p.A*p.B) - x),
			}
		})
	})
}

func TestMathAgreesWithItsConversion(t *testing.T) {
	type both struct {
		Double [2]float64
		Single [2]float32
	}
	each(t, func(t *testing.T, s *grain.Space) {
		in := upload(t, s, "in", singles())
		out := zeros[both](t, s, "out", in.Len())
		must(t, grain.For(s, in.Range(), func(i int) {
			x := float64(in.At(i))
			exp, log := math.Exp(x), math.Log(x)
			out.Set(i, both{[2]float64{exp, -log}, [2]float32{float32(exp), float32(-log)}})
		}))
		for i, r := range download(t, out) {
			if want := [2]float32{float32(r.Double[0]), float32(r.Double[1])}; !testspace.MayFlush(s, want) {
				equal(t, r.Single, want, "point %d", i)
			}
		}
	})
}

func TestMathSpecialFunctions(t *testing.T) {
	type gammas struct {
		Gamma, Lgamma float64
		Sign          int
	}
	type bessels struct{ J0, J1, J3, JMinus2, Y0, Y1, Y3 float64 }
	each(t, func(t *testing.T, s *grain.Space) {
		approximates(t, s, 32, signed(1e-200, 1e-5, 0.25, 0.5, 1, 1.5, 2, 3, 4.5, 10, 20.25, 30.5, 100, 200), func(x float64) gammas {
			l, sign := math.Lgamma(x)
			return gammas{math.Gamma(x), l, sign}
		})
		// Between their zeros, these are accurate only absolutely.
		approximates(t, s, 256, signed(1e-3, 0.25, 0.5, 1.5, 3, 12.5, 50, 1000), func(x float64) bessels {
			return bessels{math.J0(x), math.J1(x), math.Jn(3, x), math.Jn(-2, x), math.Y0(x), math.Y1(x), math.Yn(3, x)}
		})
	})
}

func TestMathCmplx(t *testing.T) {
	type basic struct {
		Conj, Sqrt, Exp, Log, Log10, Rect, Pow complex128
		Abs, Phase, Radius, Angle              float64
		IsInf, IsNaN                           bool
	}
	type circular struct{ Sin, Cos, Tan, Cot, Sinh, Cosh, Tanh complex128 }
	type inverse struct{ Asin, Acos, Atan, Asinh, Acosh, Atanh complex128 }
	var zs []complex128
	for _, p := range cross(signed(0.4, 0.7, 2), signed(0.6, 1.3, 2.5)) {
		zs = append(zs, complex(p.A, p.B))
	}
	all := slices.Clone(zs)
	for _, p := range cross(append(signed(2), specials...), specials) {
		all = append(all, complex(p.A, p.B), complex(p.B, p.A))
	}
	each(t, func(t *testing.T, s *grain.Space) {
		agreeWithin(t, s, 32, all, func(z complex128) basic {
			radius, angle := cmplx.Polar(z)
			return basic{
				cmplx.Conj(z), cmplx.Sqrt(z), cmplx.Exp(z), cmplx.Log(z), cmplx.Log10(z), cmplx.Rect(real(z), imag(z)), cmplx.Pow(z, 1.5-0.5i),
				cmplx.Abs(z), cmplx.Phase(z), radius, angle, cmplx.IsInf(z), cmplx.IsNaN(z),
			}
		})
		agreeWithin(t, s, 32, all, func(z complex128) circular {
			return circular{cmplx.Sin(z), cmplx.Cos(z), cmplx.Tan(z), cmplx.Cot(z), cmplx.Sinh(z), cmplx.Cosh(z), cmplx.Tanh(z)}
		})
		// These subtract nearly equal numbers on the way.
		agreeWithin(t, s, 256, zs, func(z complex128) inverse {
			return inverse{cmplx.Asin(z), cmplx.Acos(z), cmplx.Atan(z), cmplx.Asinh(z), cmplx.Acosh(z), cmplx.Atanh(z)}
		})
	})
}
