package vmath_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/compile/vmath"
	p "github.com/grainhpc/grain/internal/compile/vmath/precise"
)

var samples = flag.Int("samples", 500, "how many arguments to try for each function")

// A draw picks an argument.
type draw func(*rand.Rand) float64

func between(lo, hi float64) draw {
	return func(r *rand.Rand) float64 { return lo + (hi-lo)*r.Float64() + r.NormFloat64()*1e-17*(hi-lo) }
}

// binades draws from 2^lo up to 2^hi, evenly in the exponent.
func binades(lo, hi int) draw {
	return func(r *rand.Rand) float64 { return math.Ldexp(1+r.Float64(), lo+r.IntN(hi-lo)) }
}

func eitherSign(d draw) draw {
	return func(r *rand.Rand) float64 { return d(r) * float64(1-2*r.IntN(2)) }
}

func around(x float64) draw {
	return func(r *rand.Rand) float64 { return x + eitherSign(binades(-53, -2))(r) }
}

func anyOf(draws ...draw) draw {
	return func(r *rand.Rand) float64 { return draws[r.IntN(len(draws))](r) }
}

// unitsOff returns how far got is from want, in units of the last place of want.
func unitsOff(got float64, want p.Number) float64 {
	if nearest := p.Float(want); math.IsInf(nearest, 0) && got == nearest {
		return 0
	}
	if got != got {
		return math.Inf(1)
	}
	return math.Abs(p.Float(p.Scale(p.Sub(p.Of(got), want), -max(want.MantExp(nil)-53, -1074))))
}

var (
	one    = p.Of(1)
	ln2    = p.Log(p.Of(2))
	tiny   = eitherSign(binades(-1074, -1))
	angles = anyOf(between(-7, 7), eitherSign(binades(-30, 22)), eitherSign(binades(18, 1024)), tiny,
		func(r *rand.Rand) float64 { return float64(1+r.IntN(1<<r.IntN(24))) * (math.Pi / 2) },
		func(*rand.Rand) float64 { return 6381956970095103 * 0x1p797 }) // of all floats, the nearest to a multiple of π/2
	positive = anyOf(binades(-1074, 1024), between(0.5, 2.5), around(1))
	cosines  = anyOf(between(-0.999, 0.999), tiny, eitherSign(func(r *rand.Rand) float64 { return 1 - binades(-53, -1)(r) }))
)

func sin(x p.Number) p.Number  { s, _ := p.Sincos(x); return s }
func cos(x p.Number) p.Number  { _, c := p.Sincos(x); return c }
func sinh(x p.Number) p.Number { return p.Scale(p.Sub(p.Expm1(x), p.Expm1(p.Neg(x))), -1) }
func cosh(x p.Number) p.Number { return p.Scale(p.Add(p.Exp(x), p.Exp(p.Neg(x))), -1) }
func asin(x p.Number) p.Number { return p.Atan(p.Div(x, p.Sqrt(p.Sub(one, p.Mul(x, x))))) }

var functions = []struct {
	name      string
	ours, gos func(float64) float64
	precise   func(p.Number) p.Number
	argument  draw
	bound     float64
}{
	{"Exp", vmath.Exp, math.Exp, p.Exp, anyOf(between(-745, 709), between(-2, 2), tiny), 1},
	{"Exp2", vmath.Exp2, math.Exp2, func(x p.Number) p.Number { return p.Exp(p.Mul(x, ln2)) }, anyOf(between(-1075, 1024), between(-2, 2), tiny), 1},
	{"Expm1", vmath.Expm1, math.Expm1, p.Expm1, anyOf(between(-45, 45), between(700, 709.8), between(-2, 2), eitherSign(binades(-60, 0)), tiny), 1},
	{"Sinh", vmath.Sinh, math.Sinh, sinh, anyOf(between(-709, 709), between(-3, 3), eitherSign(binades(-60, 6)), tiny), 2},
	{"Cosh", vmath.Cosh, math.Cosh, cosh, anyOf(between(-709, 709), between(-3, 3)), 1.5},
	{"Tanh", vmath.Tanh, math.Tanh, func(x p.Number) p.Number { return p.Div(sinh(x), cosh(x)) }, anyOf(between(-1, 1), eitherSign(binades(-60, 6)), tiny), 1.5},
	{"Erf", vmath.Erf, math.Erf, p.Erf, anyOf(between(-6.5, 6.5), between(-1.5, 1.5), tiny), 1.5},
	{"Erfc", vmath.Erfc, math.Erfc, p.Erfc, anyOf(between(-5.9, 28.5), between(-1, 3), tiny), 3.5},
	{"Log", vmath.Log, math.Log, p.Log, positive, 1},
	{"Log2", vmath.Log2, math.Log2, func(x p.Number) p.Number { return p.Div(p.Log(x), ln2) }, positive, 2},
	{"Log1p", vmath.Log1p, math.Log1p, func(x p.Number) p.Number { return p.Log(p.Add(one, x)) }, anyOf(binades(-90, 1024), between(-0.999, 2), eitherSign(binades(-60, -1))), 1.5},
	{"Cbrt", vmath.Cbrt, math.Cbrt, func(x p.Number) p.Number { return p.Exp(p.Div(p.Log(x), p.Of(3))) }, positive, 1},
	{"Sin", vmath.Sin, math.Sin, sin, angles, 1},
	{"Cos", vmath.Cos, math.Cos, cos, angles, 1},
	{"Tan", vmath.Tan, math.Tan, func(x p.Number) p.Number { return p.Div(p.Sincos(x)) }, angles, 2.5},
	{"Atan", vmath.Atan, math.Atan, p.Atan, anyOf(between(-3, 3), eitherSign(binades(-60, 60)), eitherSign(binades(-1074, 1024))), 1.5},
	{"Asin", vmath.Asin, math.Asin, asin, cosines, 3},
	{"Acos", vmath.Acos, math.Acos, func(x p.Number) p.Number { return p.Sub(p.Scale(p.Pi(), -1), asin(x)) }, cosines, 3},
}

// within judges f at random arguments, both as plain Go and as a kernel, where products are fused and lanes differ.
func within(t *testing.T, s *grain.Space, name string, bound float64, f, gos func(x, y float64) float64,
	precise func(x, y p.Number) p.Number, arguments func(*rand.Rand) (x, y float64)) {
	r := rand.New(rand.NewPCG(1, 1))
	xs, ys, compiled := make([]float64, *samples), make([]float64, *samples), make([]float64, *samples)
	for i := range xs {
		xs[i], ys[i] = arguments(r)
	}
	if err := grain.For(s, grain.Range(0, len(xs)), func(i int) { compiled[i] = f(xs[i], ys[i]) }); err != nil {
		t.Fatal(err)
	}
	var worst, worstOfGo float64
	agreeing := 0
	for i, x := range xs {
		want := precise(p.Of(x), p.Of(ys[i]))
		off, offInGo := max(unitsOff(f(x, ys[i]), want), unitsOff(compiled[i], want)), unitsOff(gos(x, ys[i]), want)
		if !(off < bound) {
			t.Errorf("%s(%v, %v) = %v, or %v in a kernel, is %.2f units off", name, x, ys[i], f(x, ys[i]), compiled[i], off)
			return
		}
		if offInGo < 100 {
			agreeing++
		}
		worst, worstOfGo = max(worst, off), max(worstOfGo, offInGo)
	}
	if agreeing < len(xs)/2 { // the coefficients come from the same code as the true results
		t.Errorf("package precise and math.%s agree on only %d arguments", name, agreeing)
	}
	t.Logf("%-6s is at most %.2f units off, and math's %.3g", name, worst, worstOfGo)
}

func TestAccuracy(t *testing.T) {
	s, err := grain.Open("serial")
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	binary := func(f func(float64) float64) func(x, y float64) float64 {
		return func(x, _ float64) float64 { return f(x) }
	}
	for _, f := range functions {
		within(t, s, f.name, f.bound, binary(f.ours), binary(f.gos), func(x, _ p.Number) p.Number { return f.precise(x) },
			func(r *rand.Rand) (x, y float64) { return f.argument(r), 0 })
	}
	pow := func(x, y p.Number) p.Number { return p.Exp(p.Mul(y, p.Log(x))) }
	for _, c := range []struct{ bound, most float64 }{{1, 8}, {1, 100}, {1.5, math.MaxFloat64}} {
		within(t, s, "Pow", c.bound, vmath.Pow, math.Pow, pow, func(r *rand.Rand) (x, y float64) {
			x = positive(r)
			y = anyOf(between(-750, 712), between(-5, 5), between(-5, 5))(r) / (1e-300 + math.Abs(vmath.Log(x)))
			return x, min(max(y, -c.most), c.most)
		})
	}
	atan2 := func(y, x p.Number) p.Number {
		if x.Sign() < 0 {
			return p.Add(p.Atan(p.Div(y, x)), p.Mul(p.Pi(), p.Of(float64(y.Sign()))))
		}
		return p.Atan(p.Div(y, x))
	}
	within(t, s, "Atan2", 2, vmath.Atan2, math.Atan2, atan2, func(r *rand.Rand) (y, x float64) {
		size := [...]draw{between(-1, 1), eitherSign(binades(1020, 1024)), eitherSign(binades(-1074, -1020)), eitherSign(binades(-300, 300))}[r.IntN(4)]
		return size(r), size(r)
	})
}

func same(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) || x != x && y != y }

var specials = []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN()}

// special reports whether a result is one that math's documentation or the range of a float64 decides.
func special(y float64) bool { return y == 0 || math.Abs(y) == 1 || y != y || math.IsInf(y, 0) }

func TestSpecialCases(t *testing.T) {
	others := []float64{1, 0.5, 2, 3, 2.5, 750, 1100, 1<<53 - 1, 1 << 53, 1e300, math.MaxFloat64}
	for _, x := range others {
		others = append(others, -x)
	}
	all := append(others, specials...)
	for i, x := range all {
		for _, f := range functions {
			if got, want := f.ours(x), f.gos(x); (i >= len(others) || special(want)) && !same(got, want) {
				t.Errorf("%s(%v) = %v, want %v", f.name, x, got, want)
			}
		}
		for j, y := range all {
			if got, want := vmath.Pow(x, y), math.Pow(x, y); (special(want) || special(got)) && !same(got, want) {
				t.Errorf("Pow(%v, %v) = %v, want %v", x, y, got, want)
			}
			if got, want := vmath.Atan2(x, y), math.Atan2(x, y); (max(i, j) >= len(others) || math.Abs(x) == math.Abs(y)) && !same(got, want) {
				t.Errorf("Atan2(%v, %v) = %v, want %v", x, y, got, want)
			}
		}
		for _, y := range []float64{0.5, -0.5} {
			if got, want := vmath.PowHalf(x, y), math.Pow(x, y); !same(got, want) {
				t.Errorf("PowHalf(%v, %v) = %v, want %v", x, y, got, want)
			}
		}
		for y := -64.0; y <= 64; y++ {
			if got, want := vmath.PowWhole(x, y), math.Pow(x, y); !same(got, want) {
				t.Errorf("PowWhole(%v, %v) = %v, want %v", x, y, got, want)
			}
		}
	}
}

func TestExactResults(t *testing.T) {
	for base := 2.0; base < 2000; base++ {
		for n, power := 1.0, base; power < 1<<53; n, power = n+1, power*base {
			if got := vmath.Pow(base, n); got != power {
				t.Fatalf("Pow(%v, %v) = %v, want %v", base, n, got, power)
			}
		}
		if vmath.Cbrt(-base*base*base) != -base || vmath.Pow(base*base, 0.5) != base {
			t.Fatalf("a root of a power of %v is not exact", base)
		}
	}
	for n := -1074; n < 1024; n++ {
		if x, power := float64(n), math.Ldexp(1, n); vmath.Pow(2, x) != power || vmath.Exp2(x) != power || vmath.Log2(power) != x {
			t.Fatalf("2^%d or its logarithm is not exact", n)
		}
	}
}

func TestFrexpAndLdexp(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for i := range 100_000 {
		x := [...]float64{math.Float64frombits(r.Uint64()), math.Float64frombits(r.Uint64() >> (12 + r.IntN(52))), specials[i%5]}[i%3]
		frac, exp := vmath.Frexp(x)
		if wantFrac, wantExp := math.Frexp(x); !same(frac, wantFrac) || exp != wantExp {
			t.Fatalf("Frexp(%v) = %v, %d, want %v, %d", x, frac, exp, wantFrac, wantExp)
		}
		if k := r.IntN(4400) - 2200; !same(vmath.Ldexp(x, k), math.Ldexp(x, k)) {
			t.Fatalf("Ldexp(%v, %d) = %v, want %v", x, k, vmath.Ldexp(x, k), math.Ldexp(x, k))
		}
	}
}
