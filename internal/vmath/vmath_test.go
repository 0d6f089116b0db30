package vmath

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

const precision = 200

func exact(x float64) *big.Float { return big.NewFloat(x).SetPrec(precision) }

// exactExp sums Taylor's series at x/2^20, and squares the sum back.
func exactExp(x float64) *big.Float {
	r, term, sum := new(big.Float).SetMantExp(exact(x), -20), exact(1), exact(1)
	for n := 1.0; n < 18; n++ {
		term.Quo(term.Mul(term, r), exact(n))
		sum.Add(sum, term)
	}
	for range 20 {
		sum.Mul(sum, sum)
	}
	return sum
}

func ulp(x float64) float64 { return math.Nextafter(math.Abs(x), math.Inf(1)) - math.Abs(x) }

func TestExp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for i := range 20_000 {
		x := [...]float64{r.Float64()*1454 - 745, r.NormFloat64(), r.NormFloat64() * 1e-6}[i%3]
		got, want := Exp(x), exactExp(x)
		if off, _ := want.Quo(want.Sub(want, exact(got)), exact(ulp(got))).Float64(); math.Abs(off) >= 1 {
			t.Fatalf("Exp(%v) = %v is %.2f ulp off", x, got, off)
		}
	}
}

// If Log(x) is off by d, then x / e^Log(x) - 1 is d.
func TestLog(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for i := range 20_000 {
		x := [...]float64{math.Float64frombits(1 + r.Uint64N(0x7fe<<52)), 0.5 + 2*r.Float64(), 1 + r.NormFloat64()*1e-6, 1e-310 * (1 + r.Float64())}[i%4]
		got := Log(x)
		ratio := exactExp(-got)
		if off, _ := ratio.Sub(ratio.Mul(ratio, exact(x)), exact(1)).Float64(); math.Abs(off) >= ulp(got) {
			t.Fatalf("Log(%v) = %v is %.2f ulp off", x, got, off/ulp(got))
		}
	}
}

func same(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) || x != x && y != y }

var specials = []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN()}

func TestSpecialCases(t *testing.T) {
	for _, x := range append(specials, 710, -746, 1e300, -1e300, 1e-300) {
		if !same(Exp(x), math.Exp(x)) {
			t.Errorf("Exp(%v) = %v, want %v", x, Exp(x), math.Exp(x))
		}
	}
	for _, x := range append(specials, 1, -1, -5e-324) {
		if !same(Log(x), math.Log(x)) {
			t.Errorf("Log(%v) = %v, want %v", x, Log(x), math.Log(x))
		}
	}
}

func TestFrexpAndLdexp(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for i := range 100_000 {
		x := [...]float64{math.Float64frombits(r.Uint64()), math.Float64frombits(r.Uint64() >> (12 + r.IntN(52))), specials[i%5]}[i%3]
		frac, exp := Frexp(x)
		if wantFrac, wantExp := math.Frexp(x); !same(frac, wantFrac) || exp != wantExp {
			t.Fatalf("Frexp(%v) = %v, %d, want %v, %d", x, frac, exp, wantFrac, wantExp)
		}
		if k := r.IntN(4400) - 2200; !same(Ldexp(x, k), math.Ldexp(x, k)) {
			t.Fatalf("Ldexp(%v, %d) = %v, want %v", x, k, Ldexp(x, k), math.Ldexp(x, k))
		}
	}
}
