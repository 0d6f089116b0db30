package algo

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/grainhpc/grain"
)

// Histogram cuts the interval from lo up to hi into as many equal bins as counts has elements, and sets each to the number
// of elements of v in its bin. Those outside the interval, hi and NaNs among them, are not counted.
// A count that C cannot hold fails as a kernel does.
//
// A bin starts at its edge, and the edges are those of NumPy's histogram(v, bins, range=(float(lo), float(hi))), bit for bit
// and on every space. If an interval of integers reaches past ±2⁵³, where NumPy rounds the elements too, the edges are exact.
func Histogram[C grain.Integer, T grain.Number](s *grain.Space, counts grain.View1[C], v grain.View1[T], lo, hi T) error {
	const op = "algo.Histogram"
	switch {
	case !(lo < hi):
		return opError(op, "the interval from %v up to %v is empty", lo, hi)
	case math.IsInf(float64(hi)-float64(lo), 0):
		return opError(op, "the interval from %v up to %v is too wide for a float64", lo, hi)
	case !s.Capabilities().Float64:
		return tally(s, op, counts, v, binByTable(lo, hi, counts.Len()))
	case hasExactEdges(lo, hi):
		return tally(s, op, counts, v, binByExactEdges(lo, hi, counts.Len()))
	}
	return tally(s, op, counts, v, binByRoundedEdges(lo, hi, counts.Len()))
}

func isFloat[T grain.Number]() bool { return T(1)/2 != 0 }

func hasExactEdges[T grain.Number](lo, hi T) bool {
	return !isFloat[T]() && (pastFloat64(lo) || pastFloat64(hi))
}

// pastFloat64 reports whether an integer is outside the range in which a float64 holds them all.
func pastFloat64[T grain.Number](x T) bool {
	if x < 0 {
		return int64(x) < -1<<53
	}
	return uint64(x) > 1<<53
}

// roundedEdges returns a function that gives the edge of bin k.
func roundedEdges[T grain.Number](lo, hi T, bins int) func(k int) float64 {
	first, width := float64(lo), float64(hi)-float64(lo)
	step := width / float64(bins)

	// These are the roundings of NumPy's linspace. The conversions keep a product from fusing with the sum.
	return func(k int) float64 {
		offset := float64(float64(k) * step)
		if step == 0 { // it has underflowed
			offset = float64(float64(k) / float64(bins) * width)
		}
		if isFloat[T]() {
			return float64(T(first + offset))
		}
		return first + offset
	}
}

// binByTable is for a space without float64. The host finds the least element of each bin, and the function searches those.
func binByTable[T grain.Number](lo, hi T, bins int) func(x T) int {
	starts, edge := make([]T, bins), roundedEdges(lo, hi, bins)
	for k := range starts {
		switch {
		case isFloat[T]():
			starts[k] = T(edge(k))
		case hasExactEdges(lo, hi):
			upper, lower := bits.Mul64(uint64(k), uint64(hi)-uint64(lo))
			offset, rest := bits.Div64(upper, lower, uint64(bins))
			starts[k] = lo + T(offset+min(rest, 1))
		default:
			starts[k] = T(min(math.Ceil(edge(k)), float64(hi)))
		}
	}
	return func(x T) int {
		if !(lo <= x && x < hi) {
			return -1
		}
		return bisect(0, len(starts), func(k int) bool { return starts[k] <= x }) - 1
	}
}

// binByRoundedEdges returns a function that gives the last bin whose edge is not above x, or -1 outside the interval.
func binByRoundedEdges[T grain.Number](lo, hi T, bins int) func(x T) int {
	first, edge := float64(lo), roundedEdges(lo, hi, bins)
	scale := min(float64(bins)/(float64(hi)-first), math.MaxFloat64)
	return func(element T) int {
		if !(lo <= element && element < hi) {
			return -1
		}
		x := float64(element)
		guess := min(int((x-first)*scale), bins-1)
		if edge(guess) <= x && (guess == bins-1 || x < edge(guess+1)) {
			return guess
		}
		// Many edges round to one number if the bins are narrower than T's precision, so the guess may be far out.
		return bisect(0, bins, func(k int) bool { return edge(k) <= x }) - 1
	}
}

// binByExactEdges returns a function that gives ⌊(x − lo) × bins / (hi − lo)⌋ for an integer, or -1 outside the interval.
func binByExactEdges[T grain.Number](lo, hi T, bins int) func(x T) int {
	width := uint64(hi) - uint64(lo)
	scale := float64(bins) / float64(width)
	return func(x T) int {
		if x < lo || x >= hi {
			return -1
		}
		// Floats come within one of the bin, sooner than a division of 128 bits would.
		offset := uint64(x) - uint64(lo)
		bin := uint64(float64(offset) * scale)
		switch {
		case productLess(offset, uint64(bins), bin, width):
			bin--
		case !productLess(offset, uint64(bins), bin+1, width):
			bin++
		}
		return int(bin)
	}
}

// productLess reports whether a × b < c × d, without overflow.
func productLess(a, b, c, d uint64) bool {
	hi1, lo1 := bits.Mul64(a, b)
	hi2, lo2 := bits.Mul64(c, d)
	return hi1 < hi2 || hi1 == hi2 && lo1 < lo2
}

// HistogramFunc sets counts[k] to the number of elements of v whose bin is k.
// Those whose bin is not an index of counts are not counted. A count that C cannot hold fails as a kernel does.
func HistogramFunc[C grain.Integer, T any](s *grain.Space, counts grain.View1[C], v grain.View1[T], bin func(T) int) error {
	return tally(s, "algo.HistogramFunc", counts, v, bin)
}

func tally[C grain.Integer, T any](s *grain.Space, op string, counts grain.View1[C], v grain.View1[T], bin func(T) int) error {
	if err := cmp.Or(needFunc(op, "bin", bin == nil), apart(op, operandOf("counts", counts), operandOf("v", v))); err != nil {
		return err
	}
	if holdsUpTo[C](v.Len()) {
		return countBins(s, op, counts, v, bin)
	}
	wide, release, err := grain.NewTemporary[int](s, op+" counts", counts.Len())
	if err != nil {
		return err
	}
	defer release()
	if err := countBins(s, op, wide, v, bin); err != nil {
		return err
	}
	return grain.For(s, counts.Range().Label(op), func(k int) {
		n := wide.At(k)
		if !holdsUpTo[C](n) {
			panic("a bin has more elements than the type of counts can hold")
		}
		counts.Set(k, C(n))
	})
}

// holdsUpTo reports whether C holds the integers from 0 to n.
func holdsUpTo[C grain.Integer](n int) bool { return int(C(n)) == n }

func countBins[C grain.Integer, T any](s *grain.Space, op string, counts grain.View1[C], v grain.View1[T], bin func(T) int) error {
	return grain.ReduceArray(s, v.Range().Label(op), grain.Sum[C](), counts, func(i int, acc []C) {
		if k := bin(v.At(i)); uint(k) < uint(len(acc)) {
			acc[k]++
		}
	})
}
