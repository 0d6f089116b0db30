package vmath_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/compile/vmath"
)

// A single is a function's form for float32. Package math is its judge, since that has 29 more bits.
type single struct {
	name  string
	ours  func(x, y float32) float32
	gos   func(x, y float64) float64
	bound float64
}

func unary(name string, ours func(float32) float32, gos func(float64) float64, bound float64) single {
	return single{name, func(x, _ float32) float32 { return ours(x) }, func(x, _ float64) float64 { return gos(x) }, bound}
}

func smallPower(y float32) single {
	ours, gos := func(x float32) float32 { return vmath.PowSmallf(x, y) }, func(x float64) float64 { return math.Pow(x, float64(y)) }
	return unary(fmt.Sprint("PowSmallf to ", y), ours, gos, 3)
}

var (
	unarySingles = []single{
		unary("Expf", vmath.Expf, math.Exp, 1),
		unary("Exp2f", vmath.Exp2f, math.Exp2, 1),
		unary("Expm1f", vmath.Expm1f, math.Expm1, 1.5),
		unary("Sinhf", vmath.Sinhf, math.Sinh, 2),
		unary("Coshf", vmath.Coshf, math.Cosh, 1.5),
		unary("Tanhf", vmath.Tanhf, math.Tanh, 1.5),
		unary("Erff", vmath.Erff, math.Erf, 1.5),
		unary("Erfcf", vmath.Erfcf, math.Erfc, 3.5),
		unary("Logf", vmath.Logf, math.Log, 1),
		unary("Log2f", vmath.Log2f, math.Log2, 1.5),
		unary("Log10f", vmath.Log10f, math.Log10, 1.5),
		unary("Log1pf", vmath.Log1pf, math.Log1p, 1.5),
		smallPower(3), smallPower(4), smallPower(-2), smallPower(-0.5),
		unary("Cbrtf", vmath.Cbrtf, math.Cbrt, 1),
		unary("Sinf", vmath.Sinf, math.Sin, 1),
		unary("Cosf", vmath.Cosf, math.Cos, 1),
		unary("Tanf", vmath.Tanf, math.Tan, 3),
		unary("Atanf", vmath.Atanf, math.Atan, 2),
		unary("Asinf", vmath.Asinf, math.Asin, 3),
		unary("Acosf", vmath.Acosf, math.Acos, 2),
	}
	powf   = single{"Powf", vmath.Powf, math.Pow, 1.5}
	atan2f = single{"Atan2f", vmath.Atan2f, math.Atan2, 2}
	hypotf = single{"Hypotf", vmath.Hypotf, math.Hypot, 1.5}
)

// singleUnitsOff returns how far got is from want, in units of a float32's last place.
// An infinity stands for 2^128. A zero must have the right sign, and NaN the right place.
func singleUnitsOff(got float32, want float64) float64 {
	if got != got || want != want || math.Signbit(float64(got)) != math.Signbit(want) || want == 0 || math.IsInf(want, 0) {
		if same(float64(got), want) {
			return 0
		}
		return math.Inf(1)
	}
	size, wantSize := min(math.Abs(float64(got)), 0x1p128), min(math.Abs(want), 0x1p128)
	_, exponent := math.Frexp(min(wantSize, math.MaxFloat32))
	return math.Ldexp(math.Abs(size-wantSize), -max(exponent-24, -149))
}

// judge checks f at some arguments, at which a kernel must give the same bits as plain Go.
func (f single) judge(t *testing.T, s *grain.Space, n int, arguments func(i int) (x, y float32)) {
	t.Helper()
	const chunk = 1 << 16
	xs, ys, compiled, ours := make([]float32, chunk), make([]float32, chunk), make([]float32, chunk), f.ours
	worst := 0.0
	for start := 0; start < n; start += chunk {
		count := min(chunk, n-start)
		for i := range count {
			xs[i], ys[i] = arguments(start + i)
		}
		if err := grain.For(s, grain.Range(0, count), func(i int) { compiled[i] = ours(xs[i], ys[i]) }); err != nil {
			t.Fatal(err)
		}
		for i, got := range compiled[:count] {
			x, y := xs[i], ys[i]
			if start == 0 && !same(float64(got), float64(ours(x, y))) {
				t.Errorf("%s(%v, %v) = %v, but %v in a kernel", f.name, x, y, ours(x, y), got)
				return
			}
			want := f.gos(float64(x), float64(y))
			if worst = max(worst, singleUnitsOff(got, want)); !(worst < f.bound) {
				t.Errorf("%s(%v, %v) = %v is %.2f units from %v", f.name, x, y, got, worst, want)
				return
			}
		}
	}
	t.Logf("%-6s is at most %.2f units off", f.name, worst)
}

func TestSingleAccuracy(t *testing.T) {
	s, err := grain.Open("serial")
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	r, n := rand.New(rand.NewPCG(2, 2)), 40**samples
	anyFloat := func(r *rand.Rand) float64 { return float64(math.Float32frombits(r.Uint32())) }
	usual := anyOf(eitherSign(binades(-12, 7)), between(-2, 2), eitherSign(around(1)), between(-105, 90),
		func(r *rand.Rand) float64 { return float64(1+r.IntN(1<<r.IntN(24))) * (math.Pi / 2) })
	for _, f := range unarySingles {
		f.judge(t, s, 2*n, func(i int) (x, y float32) {
			if i%2 == 0 { // these stride through all the floats
				return math.Float32frombits(uint32(i/2) * 2654435761), 0
			}
			return float32(usual(r)), 0
		})
	}

	bases, logarithms := anyOf(binades(-149, 128), between(0.5, 2.5), around(1)), anyOf(between(-106, 90), between(-5, 5))
	for _, c := range []struct{ bound, most float64 }{{1, 100}, {powf.bound, math.MaxFloat32}} {
		f := powf
		f.bound = c.bound
		f.judge(t, s, n, func(int) (x, y float32) {
			x = float32(bases(r))
			return x, float32(min(max(logarithms(r)/math.Log(float64(x)), -c.most), c.most))
		})
	}
	sizes := []draw{between(-1, 1), eitherSign(binades(124, 128)), eitherSign(binades(-149, -122)), eitherSign(binades(-12, 12)), anyFloat}
	for _, f := range []single{powf, atan2f, hypotf} {
		f.judge(t, s, n, func(i int) (x, y float32) { return float32(sizes[i%len(sizes)](r)), float32(sizes[i%len(sizes)](r)) })
	}
}

func TestSingleSpecialCases(t *testing.T) {
	var all []float32
	for _, x := range append([]float64{1, 0.5, 2, 3, 2.5, 89, 105, 1<<24 - 1, 1 << 24, 1e30, math.MaxFloat32, 1e-40, 0x1p-149}, specials...) {
		all = append(all, float32(x), -float32(x))
	}
	for _, f := range append(unarySingles, powf, atan2f, hypotf) {
		for _, x := range all {
			for _, y := range all {
				got, want := f.ours(x, y), f.gos(float64(x), float64(y))
				exact := special(want) || special(float64(x)) && math.Abs(float64(x)) != 1 && special(float64(y))
				if !(singleUnitsOff(got, want) < f.bound) || exact && !same(float64(got), float64(float32(want))) {
					t.Errorf("%s(%v, %v) = %v, want %v", f.name, x, y, got, float32(want))
				}
			}
		}
	}
}

func TestSingleExactResults(t *testing.T) {
	for base := float32(2); base < 256; base++ {
		for n, power := float32(1), base; power < 1<<24; n, power = n+1, power*base {
			if got := vmath.Powf(base, n); got != power {
				t.Fatalf("Powf(%v, %v) = %v, want %v", base, n, got, power)
			}
		}
		if vmath.Cbrtf(-base*base*base) != -base || vmath.Powf(base*base, 0.5) != base || vmath.Hypotf(3*base, 4*base) != 5*base {
			t.Fatalf("a root of a power of %v is not exact", base)
		}
	}
	for n := -149; n < 128; n++ {
		if x, power := float32(n), float32(math.Ldexp(1, n)); vmath.Powf(2, x) != power || vmath.Exp2f(x) != power || vmath.Log2f(power) != x {
			t.Fatalf("2^%d or its logarithm is not exact", n)
		}
	}
	for n := range 11 {
		if got := vmath.Log10f(float32(math.Pow10(n))); got != float32(n) {
			t.Fatalf("Log10f(1e%d) = %v", n, got)
		}
	}
}
