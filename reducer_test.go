package grain_test

import (
	"math"
	"testing"

	"github.com/grainhpc/grain"
)

func reducesTo[T comparable](t *testing.T, s *grain.Space, r grain.Reducer[T], want T, values ...T) {
	t.Helper()
	v := sure(grain.Upload(s, "values", values))
	if got := sure(grain.Reduce(s, v.Range(), r, func(i int) T { return v.At(i) })); got != want {
		t.Errorf("%v reduces to %v, want %v", values, got, want)
	}
}

func TestReducersStartFromTheirIdentity(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		reducesTo(t, s, grain.MinMax[int8](), grain.Extremes[int8]{Min: 127, Max: -128})
		reducesTo(t, s, grain.MinMax[int](), grain.Extremes[int]{Min: math.MaxInt, Max: math.MinInt})
		reducesTo(t, s, grain.MinMax[uint64](), grain.Extremes[uint64]{Min: math.MaxUint64})
		reducesTo(t, s, grain.Min[float32](), float32(math.Inf(1)))
		reducesTo(t, s, grain.MaxLoc[float64](), grain.Loc[float64]{Value: math.Inf(-1), Index: math.MaxInt})
		reducesTo(t, s, grain.BitAnd[int16](), -1)
		reducesTo(t, s, grain.All(), true)
		reducesTo(t, s, grain.Any(), false)
	})
}

func TestReducersJoin(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		reducesTo(t, s, grain.Sum[uint8](), 44, 100, 200)
		reducesTo(t, s, grain.Prod[complex128](), -2, 1i, 2i)
		reducesTo(t, s, grain.Min[int](), 3, 5, 3, 4)
		reducesTo(t, s, grain.Max[float64](), -3, -5, -3, -4)
		reducesTo(t, s, grain.BitAnd[uint](), 4, 12, 6)
		reducesTo(t, s, grain.BitOr[uint](), 14, 12, 6)
		reducesTo(t, s, grain.All(), false, true, false, true)
		reducesTo(t, s, grain.Any(), true, false, true, false)
		reducesTo(t, s, grain.Sum[float64]().Finally(func(x float64) float64 { return math.Sqrt(x) }), 5, 9, 16)
		reducesTo(t, s, grain.ExactSum[float64](), 1, 1e308, 1e308, 1, -1e308, -1e308)
		reducesTo(t, s, grain.ExactSum[float32](), 1+0x1p-23, 1, 0x1p-24, 0x1p-100)
	})
}

func TestLocationsPreferNaNAndThenTheLowestIndex(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		nan, inf := math.NaN(), math.Inf(1)
		for _, c := range []struct {
			values   []float64
			min, max int
		}{{[]float64{4, 1, 9, 1, 9}, 1, 2}, {[]float64{inf, inf}, 0, 0}, {[]float64{-inf, nan, inf, nan}, 1, 1}} {
			v, last := sure(grain.Upload(s, "values", c.values)), len(c.values)-1
			for _, backward := range []bool{false, true} {
				got := sure(grain.Reduce(s, v.Range(), grain.MinMaxLoc[float64](), func(i int) grain.Extremes[grain.Loc[float64]] {
					if backward {
						i = last - i
					}
					here := grain.Loc[float64]{Value: v.At(i), Index: i}
					return grain.Extremes[grain.Loc[float64]]{Min: here, Max: here}
				}))
				if got.Min.Index != c.min || got.Max.Index != c.max {
					t.Errorf("%v: got %v, want the indices %d and %d", c.values, got, c.min, c.max)
				}
			}
		}
	})
}
