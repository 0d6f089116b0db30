package exact

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func sumOf(values ...float64) (s Sum) {
	for _, x := range values {
		s.Add(x)
	}
	return s
}

func TestEdges(t *testing.T) {
	const huge, tiny = math.MaxFloat64, math.SmallestNonzeroFloat64
	inf, minusZero := math.Inf(1), math.Copysign(0, -1)
	for _, c := range []struct {
		values []float64
		want   float64
	}{
		{nil, 0},
		{[]float64{minusZero, minusZero}, minusZero},
		{[]float64{minusZero, 0}, 0},
		{[]float64{-1, 1, minusZero}, 0},
		{[]float64{1e308, 1, -1e308}, 1},
		{[]float64{huge, huge, -huge}, huge},
		{[]float64{huge, 0x1p970}, inf},
		{[]float64{huge, 0x1p970, -tiny}, huge},
		{[]float64{-huge, -huge}, -inf},
		{[]float64{1, 0x1p-53}, 1},
		{[]float64{1, 0x1p-53, tiny}, 1 + 0x1p-52},
		{[]float64{1 + 0x1p-52, 0x1p-53}, 1 + 0x1p-51},
		{[]float64{0x1p-1022, -tiny}, 0x1p-1022 - tiny},
		{[]float64{-inf, huge, huge}, -inf},
		{[]float64{inf, -inf}, math.NaN()},
		{[]float64{inf, math.NaN()}, math.NaN()},
	} {
		got := sumOf(c.values...).Float64()
		if math.Float64bits(got) != math.Float64bits(c.want) && !(math.IsNaN(got) && math.IsNaN(c.want)) {
			t.Errorf("the sum of %v is %v, want %v", c.values, got, c.want)
		}
	}
}

func TestFloat32RoundsOnce(t *testing.T) {
	if got, want := sumOf(1, 0x1p-24, 0x1p-100).Float32(), float32(1+0x1p-23); got != want {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestAgainstBigFloats(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		center := []int{-1074, -1022, -149, -126, 0, 127, 1023}[r.IntN(7)]
		spread := []int{1, 30, 2000}[r.IntN(3)]
		var halves [2]Sum
		var values []float64
		want := new(big.Float).SetPrec(2200)
		for range 1 + r.IntN(12) {
			x := math.Ldexp(float64(r.Int64N(1<<54)-1<<53)/0x1p53, min(center+r.IntN(2*spread)-spread, 1023))
			if x == 0 {
				continue
			}
			values = append(values, x)
			halves[r.IntN(2)].Add(x)
			want.Add(want, big.NewFloat(x))
		}
		halves[0].Join(&halves[1])
		want64, _ := want.Float64()
		want32, _ := want.Float32()
		if got := halves[0].Float64(); math.Float64bits(got) != math.Float64bits(want64) {
			t.Fatalf("the sum of %x is %x, want %x", values, got, want64)
		}
		if got := halves[0].Float32(); math.Float32bits(got) != math.Float32bits(want32) {
			t.Fatalf("the float32 sum of %x is %x, want %x", values, got, want32)
		}
	}
}

// Doubling by Join stands for 2^62 additions, which overflow any digit that is not carried in time.
func TestDigitsDoNotOverflow(t *testing.T) {
	for _, x := range []float64{1 - 0x1p-53, -math.MaxFloat64} {
		s, opposite := sumOf(x), sumOf(-x)
		for range 62 {
			copies := [2]Sum{s, opposite}
			s.Join(&copies[0])
			opposite.Join(&copies[1])
		}
		if got, want := s.Float64(), x*0x1p62; got != want {
			t.Errorf("2^62 × %v = %v, want %v", x, got, want)
		}
		s.Join(&opposite)
		if s.Add(3); s.Float64() != 3 {
			t.Errorf("2^62 × %v does not cancel: got %v, want 3", x, s.Float64())
		}
	}
}
