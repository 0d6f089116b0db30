package algo

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/grainhpc/grain"
)

// Histogram cuts the interval from lo up to hi into as many equal bins as counts has elements, and sets each to the number
// of elements of v in its bin. Those outside the interval, hi and NaNs among them, are not counted.
// Integers are binned exactly, and floats in the precision of float64.
func Histogram[C grain.Integer, T grain.Number](s *grain.Space, counts grain.View1[C], v grain.View1[T], lo, hi T) error {
	const op = "algo.Histogram"
	if !(lo < hi) {
		return opError(op, "the interval from %v up to %v is empty", lo, hi)
	}
	bins := counts.Len()
	if half := T(1) / 2; half != 0 {
		width := float64(hi) - float64(lo)
		if math.IsInf(width*float64(max(bins, 1)), 0) {
			return opError(op, "the interval from %v up to %v is too wide to cut into %d bins", lo, hi, bins)
		}
		return tally(s, op, counts, v, func(x T) int {
			if !(lo <= x && x < hi) {
				return -1
			}
			return min(int((float64(x)-float64(lo))*float64(bins)/width), bins-1)
		})
	}
	width := uint64(hi) - uint64(lo)
	scale := float64(bins) / float64(width)
	return tally(s, op, counts, v, func(x T) int {
		if x < lo || x >= hi {
			return -1
		}
		// The bin is ⌊offset × bins / width⌋. Floats come within one of it, sooner than a division of 128 bits would.
		offset := uint64(x) - uint64(lo)
		bin := uint64(float64(offset) * scale)
		switch {
		case productLess(offset, uint64(bins), bin, width):
			bin--
		case !productLess(offset, uint64(bins), bin+1, width):
			bin++
		}
		return int(bin)
	})
}

// productLess reports whether a × b < c × d, without overflow.
func productLess(a, b, c, d uint64) bool {
	hi1, lo1 := bits.Mul64(a, b)
	hi2, lo2 := bits.Mul64(c, d)
	return hi1 < hi2 || hi1 == hi2 && lo1 < lo2
}

// HistogramFunc sets counts[k] to the number of elements of v whose bin is k.
// Those whose bin is not an index of counts are not counted.
func HistogramFunc[C grain.Integer, T any](s *grain.Space, counts grain.View1[C], v grain.View1[T], bin func(T) int) error {
	return tally(s, "algo.HistogramFunc", counts, v, bin)
}

func tally[C grain.Integer, T any](s *grain.Space, op string, counts grain.View1[C], v grain.View1[T], bin func(T) int) error {
	if err := cmp.Or(needFunc(op, "bin", bin == nil), apart(op, operandOf("counts", counts), operandOf("v", v))); err != nil {
		return err
	}
	return grain.ReduceArray(s, v.Range().Label(op), grain.Sum[C](), counts, func(i int, acc []C) {
		if k := bin(v.At(i)); uint(k) < uint(len(acc)) {
			acc[k]++
		}
	})
}
