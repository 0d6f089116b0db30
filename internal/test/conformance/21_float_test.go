package conformance

import (
	"cmp"
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/grainhpc/grain"
)

var (
	inf, nan, negativeZero = math.Inf(1), math.NaN(), math.Copysign(0, -1)

	specials = []float64{0, negativeZero, inf, -inf, nan}
)

// signed returns each x and its negation.
func signed(xs ...float64) []float64 {
	return slices.Concat(xs, tabulate(len(xs), func(i int) float64 { return -xs[i] }))
}

// floatEdges returns the special values, ties, and the limits of both precisions and of the integers.
func floatEdges[T float]() []T {
	all := slices.Concat(specials, signed(
		1, 2, 3, 0.1, 0.5, 1.5, 2.5, 0.49999999999999994, 1+0x1p-23, 1+0x1p-24, 1+0x1p-52, 127.9, 255.9, 32767.5, 65535.5,
		1<<24, 1<<31-0.5, 1<<31, 1<<32-1, 1<<52-0.5, 1<<52+1, 1<<63-1024, 1<<63, 1<<64-2048,
		math.SmallestNonzeroFloat32, 0x1p-126, math.MaxFloat32, math.SmallestNonzeroFloat64, 0x1p-1022, math.MaxFloat64,
	))
	return tabulate(len(all), func(i int) T { return T(all[i]) })
}

func TestFloatArithmetic(t *testing.T) {
	eachOf(t, map[string]test{"float32": floatArithmetic[float32], "float64": floatArithmetic[float64]})
}

func floatArithmetic[T float](t *testing.T, s *grain.Space) {
	type results struct {
		Add, Sub, Mul, Quo, Neg, Inc, Min, Max, Min3, MaxZero, Smaller, Larger, Or T
		Eq, Ne, Lt, Le, Gt, Ge, NotLt, NotGe, Less                                 bool
		Compare                                                                    int

		// The identities of real numbers do not hold.
		PlusZero, FromZero, TimesZero, MinusSelf, OverSelf, Third, Tenth, Absorbed, Regrouped, Root T
	}
	agree(t, s, cross(floatEdges[T](), floatEdges[T]()), func(p pair[T, T]) (r results) {
		a, b, same := p.A, p.B, p.A
		r.Add, r.Sub, r.Mul, r.Quo, r.Neg, r.Inc = a+b, a-b, a*b, a/b, -a, a
		r.Inc++
		r.Min, r.Max, r.Min3, r.MaxZero, r.Or = min(a, b), max(a, b), min(1, a, b), max(a, 0), cmp.Or(a, b, 7)
		r.Smaller, r.Larger = b, b
		if a < b {
			r.Smaller = a
		}
		if a > b {
			r.Larger = a
		}
		r.Eq, r.Ne, r.Lt, r.Le, r.Gt, r.Ge = a == b, a != b, a < b, a <= b, a > b, a >= b
		r.NotLt, r.NotGe, r.Less, r.Compare = !r.Lt, !r.Ge, cmp.Less(a, b), cmp.Compare(a, b)
		r.PlusZero, r.FromZero, r.TimesZero, r.MinusSelf, r.OverSelf = a+0, 0-a, a*0, a-same, a/same
		r.Third, r.Tenth, r.Absorbed, r.Regrouped, r.Root = a/3, a*0.1, (a+b)-b, a+0.1+0.2, T(math.Sqrt(float64(a)))
		return r
	})

	type conversions struct {
		I8, I16, I32, I64, U8, U16, U32 int64
		U64                             uint64
		F32                             float32
		F64, Narrowed                   float64
	}
	// Go leaves open what a float out of an integer's range converts to.
	agree(t, s, floatEdges[T](), func(a T) (r conversions) {
		r.F32, r.F64, r.Narrowed = float32(a), float64(a), float64(float32(a))
		whole := math.Trunc(float64(a))
		fits := func(lo, hi float64) bool { return lo <= whole && whole < hi }
		if fits(-1<<7, 1<<7) {
			r.I8 = int64(int8(a))
		}
		if fits(-1<<15, 1<<15) {
			r.I16 = int64(int16(a))
		}
		if fits(-1<<31, 1<<31) {
			r.I32 = int64(int32(a))
		}
		if fits(-1<<63, 1<<63) {
			r.I64 = int64(a)
		}
		if fits(0, 1<<8) {
			r.U8 = int64(uint8(a))
		}
		if fits(0, 1<<16) {
			r.U16 = int64(uint16(a))
		}
		if fits(0, 1<<32) {
			r.U32 = int64(uint32(a))
		}
		if fits(0, 1<<64) {
			r.U64 = uint64(a)
		}
		return r
	})
}

// A device may correct an estimate, and find in integers what it cannot prove of that.
func TestDivisionAndRootAreCorrectlyRounded(t *testing.T) {
	eachOf(t, map[string]test{
		"float32": correctRounding(func(bits uint64) float32 { return math.Float32frombits(uint32(bits >> 32)) }),
		"float64": correctRounding(math.Float64frombits),
	})
}

// correctRounding tries any bits at all, and pairs whose quotient is next to a float or to a power of two.
func correctRounding[T float](fromBits func(uint64) T) test {
	operands := tabulate(1<<16, func(i int) pair[T, T] {
		a, b := fromBits(hash(2*i)), fromBits(hash(2*i+1))
		step := uint64(1) << (64 - 8*unsafe.Sizeof(a))
		return [...]pair[T, T]{{a, b}, {a * b, b}, {a * a, a}, {a, fromBits(hash(2*i) + step)}, {fromBits(hash(i) >> 12), T(i%64) + 1}}[i%5]
	})
	return func(t *testing.T, s *grain.Space) {
		agree(t, s, operands, func(p pair[T, T]) T { return p.A / p.B })
		agree(t, s, operands, func(p pair[T, T]) T { return T(math.Sqrt(float64(p.A))) })
	}
}

func TestAnIntegerIsRoundedOnItsWayThroughAFloat(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		agree(t, s, tabulate(100, hash), func(x uint64) [4]int64 {
			return [...]int64{int64(float64(int64(x) >> 1)), int64(uint64(float64(x >> 1))), int64(int32(float32(int32(x) >> 1))), int64(float32(x >> 2))}
		})
	})
}

func roundedProduct[T float](x, y T) T { return T(x * y) }

// With z = -(x·y rounded), the unfused sum is 0 and the fused one is the product's rounding error.
func TestConversionPreventsFusion(t *testing.T) {
	type results struct {
		Left, Right, Minus, Negated, Variable, Helper, Assigned, Loop, FMA float64
		Single, SingleHelper                                               float32
	}
	type input struct {
		X, Y, Z float64
		A, B, C float32
	}
	inputs := tabulate(100, func(i int) input {
		x, y := 1+float64(hash(i)>>12)*0x1p-52, 1+float64(hash(-i)>>12)*0x1p-52
		return input{x, y, -(x * y), float32(x), float32(y), -(float32(x) * float32(y))}
	})
	each(t, func(t *testing.T, s *grain.Space) {
		agree(t, s, inputs, func(in input) (r results) {
			x, y, z := in.X, in.Y, in.Z
			r.Left, r.Right, r.Minus, r.Negated = float64(x*y)+z, z+float64(x*y), -z-float64(x*y), -float64(x*y)-z
			p := float64(x * y)
			r.Variable, r.Helper, r.Assigned, r.FMA = p+z, roundedProduct(x, y)+z, z, math.FMA(x, y, z)
			r.Assigned += float64(x * y)
			for range int(x * 3) {
				r.Loop = float64(r.Loop*x) + y
			}
			r.Single, r.SingleHelper = float32(in.A*in.B)+in.C, roundedProduct(in.A, in.B)+in.C
			return r
		})
		in, out := upload(t, s, "in", inputs), zeros[float64](t, s, "out", len(inputs))
		must(t, grain.For(s, in.Range(), func(i int) { out.Set(i, in.At(i).X*in.At(i).Y+in.At(i).Z) }))
		for i, got := range download(t, out) {
			if fused := math.FMA(inputs[i].X, inputs[i].Y, inputs[i].Z); got != 0 && got != fused {
				t.Fatalf("x*y + z of %+v = %v, want 0 or %v", inputs[i], got, fused)
			}
		}
	})
}

// Vectorising across points must not reorder the sum inside one.
func TestInnerSumKeepsItsOrder(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		both(t, s, func(x *trial) {
			terms := view(x, "terms", tabulate(300, func(i int) float32 { return float32(math.Ldexp(float64(int8(hash(i))), i%40-20)) }))
			sums := view(x, "sums", make([]float32, 100))
			x.For(100, func(i int) {
				var sum float32
				for j := range 200 {
					sum += terms.At(i + j)
				}
				sums.Set(i, sum)
			})
		})
	})
}

func TestComplexArithmetic(t *testing.T) {
	type exact struct {
		Add, Sub, Mul, Neg, Scaled, TimesI, Swapped, Assigned, Widened complex128
		Add64, Sub64, Mul64, Narrowed                                  complex64
		Eq, Ne, Eq64, IsZero                                           bool
	}
	type quotients struct {
		Quo, ByConstant, Inverse complex128
		Quo64                    complex64
	}
	grid := func(parts []float64) []pair[complex128, complex128] {
		zs := tabulate(len(parts)*len(parts), func(i int) complex128 { return complex(parts[i/len(parts)], parts[i%len(parts)]) })
		return cross(zs, zs)
	}
	divide := func(p pair[complex128, complex128]) quotients {
		return quotients{p.A / p.B, p.A / (2 - 4i), 1 / p.B, complex64(p.A) / complex64(p.B)}
	}
	each(t, func(t *testing.T, s *grain.Space) {
		// These products are exact, fused or not. Unlike C, Go does not rescue an infinite product from NaNs.
		agree(t, s, grid(append([]float64{1, -2.5, 12}, specials...)), func(p pair[complex128, complex128]) (r exact) {
			a, b, c, d := p.A, p.B, complex64(p.A), complex64(p.B)
			r.Add, r.Sub, r.Mul, r.Neg, r.Scaled, r.TimesI = a+b, a-b, a*b, -a, a*(2+3i), a*complex(real(b), 1)
			r.Swapped, r.Assigned, r.Widened = complex(imag(a), real(a)), a, complex128(c)
			r.Assigned *= r.Assigned
			r.Assigned -= b
			r.Assigned++
			r.Add64, r.Sub64, r.Mul64, r.Narrowed = c+d, c-d, c*d, complex64(a+0.1)
			r.Eq, r.Ne, r.Eq64, r.IsZero = a == b, a != b, c == d, a == 0
			return r
		})
		agree(t, s, grid(append([]float64{1, -2}, specials...)), divide)
		agreeWithin(t, s, 4, grid([]float64{0.1, -3, 7e5, 1e-7}), divide)
		// The textbook formula overflows or underflows on these.
		agreeWithin(t, s, 4, slices.Concat(grid([]float64{1e300, -3e299}), grid([]float64{1e-300, -7e-301}), grid([]float64{1e30, 3e29})), divide)
	})
}
