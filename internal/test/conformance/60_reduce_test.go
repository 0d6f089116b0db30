package conformance

import (
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/test/testspace"
)

// reduced returns the reduction of data on s.
func reduced[T any](t reporter, s *grain.Space, r grain.Reducer[T], data []T) T {
	t.Helper()
	v := upload(t, s, "data", data)
	return try(grain.Reduce(s, v.Range(), r, func(i int) T { return v.At(i) })).must(t)
}

// reduces compares r with a sequential fold of value(0), value(1) …, at short and long lengths.
func reduces[T any](t *testing.T, s *grain.Space, name string, r grain.Reducer[T], identity T, join func(a, b T) T, value func(i int) T) {
	t.Helper()
	data := tabulate(70_001, value)
	for _, n := range append([]int{len(data)}, lengths...) {
		equal(t, reduced(t, s, r, data[:n]), fold(data[:n], identity, join), "%s of %d values of %T", name, n, identity)
	}
}

func add[T integer | float](a, b T) T      { return a + b }
func multiply[T integer | float](a, b T) T { return a * b }
func least[T integer | float](a, b T) T    { return min(a, b) }
func greatest[T integer | float](a, b T) T { return max(a, b) }

// The values keep away from zero, so that a reduction that starts from zero is wrong.
func TestArithmeticReducers(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		reduces(t, s, "Sum", grain.Sum[int8](), 0, add, func(i int) int8 { return int8(hash(i)) })
		reduces(t, s, "Sum", grain.Sum[uint64](), 0, add, hash)
		reduces(t, s, "Sum", grain.Sum[celsius](), 0, add, func(i int) celsius { return celsius(hash(i) % 64) })
		reduces(t, s, "Prod", grain.Prod[int32](), 1, multiply, func(i int) int32 { return int32(hash(i) | 1) })
		reduces(t, s, "Prod", grain.Prod[float64](), 1, multiply, func(i int) float64 { return choose(i%997 < 3, -2.0, 1) })
		reduces(t, s, "Min", grain.Min[uint16](), math.MaxUint16, least, func(i int) uint16 { return uint16(hash(i) | 64) })
		reduces(t, s, "Min", grain.Min[int](), math.MaxInt, least, func(i int) int { return int(hash(i) >> 1) })
		reduces(t, s, "Max", grain.Max[int8](), math.MinInt8, greatest, func(i int) int8 { return int8(hash(i) | 128) })
		reduces(t, s, "Max", grain.Max[uint64](), 0, greatest, hash)
	})
}

func TestLogicalReducers(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		bit := func(i int) uint64 { return choose(hash(i)%uint64(i/4+1) == 0, uint64(1)<<(hash(-i)%64), 0) }
		reduces(t, s, "BitOr", grain.BitOr[uint64](), 0, func(a, b uint64) uint64 { return a | b }, bit)
		reduces(t, s, "BitAnd", grain.BitAnd[int16](), -1, func(a, b int16) int16 { return a & b }, func(i int) int16 { return ^int16(bit(i)) })
		for _, odd := range []int{0, 40, 70_000} {
			reduces(t, s, "All", grain.All(), true, func(a, b bool) bool { return a && b }, func(i int) bool { return i != odd })
			reduces(t, s, "Any", grain.Any(), false, func(a, b bool) bool { return a || b }, func(i int) bool { return i == odd })
		}
	})
}

func TestFloatExtremes(t *testing.T) {
	eachOf(t, map[string]test{"float32": floatExtremes[float32], "float64": floatExtremes[float64]})
}

func floatExtremes[T float](t *testing.T, s *grain.Space) {
	type extremes = grain.Extremes[T]
	for _, c := range [][2]float64{{3, 2}, {-3, -2}, {1, nan}, {0, negativeZero}, {negativeZero, 0}, {inf, inf}, {-inf, -inf}} {
		for _, at := range [][2]int{{0, 0}, {1, 0}, {33, 32}, {5000, 0}, {5000, 2345}, {5000, 4999}} {
			data := tabulate(at[0], func(i int) T { return T(choose(i == at[1], c[1], c[0])) })
			want := extremes{Min: fold(data, T(inf), least), Max: fold(data, T(-inf), greatest)}
			got := extremes{Min: reduced(t, s, grain.Min[T](), data), Max: reduced(t, s, grain.Max[T](), data)}
			equal(t, got, want, "Min and Max of %d times %v, with %v at %d", at[0], c[0], c[1], at[1])
			got = reduced(t, s, grain.MinMax[T](), tabulate(len(data), func(i int) extremes { return extremes{Min: data[i], Max: data[i]} }))
			equal(t, got, want, "MinMax of %d times %v, with %v at %d", at[0], c[0], c[1], at[1])
		}
	}
}

func TestLocations(t *testing.T) {
	eachOf(t, map[string]test{
		"int8":    locations([]int8{math.MaxInt8, math.MinInt8}),
		"float64": locations([]float64{inf, -inf}),
	})
}

func locations[T integer | float](limits []T) test {
	type loc = grain.Loc[T]
	type extremes = grain.Extremes[loc]
	return func(t *testing.T, s *grain.Space) {
		for _, data := range [][]T{
			slices.Repeat([]T{1}, 20), {4, 1, 9, 1, 9}, converted[T](noise(50_000, 100)), converted[T](noise(65, 5)),
			slices.Repeat(limits[:1], 100), slices.Repeat(limits[1:], 100), // every value ties with an identity's
		} {
			lo, hi := slices.Min(data), slices.Max(data)
			want := extremes{Min: loc{Value: lo, Index: slices.Index(data, lo)}, Max: loc{Value: hi, Index: slices.Index(data, hi)}}
			locs := tabulate(len(data), func(i int) loc { return loc{Value: data[i], Index: i} })
			for range 2 { // the lowest index wins, not the first point
				got := extremes{Min: reduced(t, s, grain.MinLoc[T](), locs), Max: reduced(t, s, grain.MaxLoc[T](), locs)}
				equal(t, got, want, "MinLoc and MaxLoc of %d values", len(data))
				got = reduced(t, s, grain.MinMaxLoc[T](), tabulate(len(locs), func(i int) extremes { return extremes{Min: locs[i], Max: locs[i]} }))
				equal(t, got, want, "MinMaxLoc of %d values", len(data))
				slices.Reverse(locs)
			}
		}
	}
}

func TestFinallyAndReduceInto(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		modulus, bonus := 1_000_003, 0
		product := grain.NewReducer(1, func(a, b int) int { return a * b % modulus }).Finally(func(p int) int { return -p - bonus })
		results := upload(t, s, "results", []int{77, 77, 77, 77})
		for _, shape := range [][2]int{{0, 5}, {1, 1}, {3, 11}, {300, 211}} {
			bonus++
			n := shape[0] * shape[1]
			want := -fold(sequence(n + 2)[2:], 1, func(a, b int) int { return a * b % modulus }) - bonus
			flat, square := grain.Range(2, n+2), grain.MDRange([2]int{}, shape)
			ofIndex, ofPoint := func(i int) int { return i }, func(p [2]int) int { return 2 + p[0]*shape[1] + p[1] }
			equal(t, try(grain.Reduce(s, flat, product, ofIndex)).must(t), want, "Reduce over %d", n)
			equal(t, try(grain.Reduce(s, square, product, ofPoint)).must(t), want, "Reduce over %v", shape)
			must(t, grain.ReduceInto(s, flat, product, results.Index(0, 1), ofIndex))
			must(t, grain.ReduceInto(s, square, product, results.Index(0, 2), ofPoint))
			must(t, grain.For(s, grain.Range(3, 4), func(i int) { results.Set(i, results.At(1)+results.At(2)) }))
			equal(t, download(t, results), []int{77, want, want, 2 * want}, "ReduceInto over %v", shape)
		}
	})
}

func TestReduceCallsTheBodyOnce(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		for _, n := range append([]int{70_001}, lengths...) {
			calls := zeros[int](t, s, "calls", n)
			found, err := grain.Reduce(s, calls.Range(), grain.Any(), func(i int) bool { *calls.Ptr(i) += 1; return true })
			equal(t, try(found, err).must(t), n > 0, "Any of %d", n)
			equal(t, download(t, calls), slices.Repeat([]int{1}, n), "calls")
		}
	})
}

func TestValuesOfAnySize(t *testing.T) {
	eachOf(t, map[string]test{
		"1": bytesOfSize[[1]uint8], "3": bytesOfSize[[3]uint8], "20": bytesOfSize[[20]uint8],
		"257": bytesOfSize[[257]uint8], "5000": bytesOfSize[[5000]uint8],
		"padded": func(t *testing.T, s *grain.Space) {
			everyPattern(t, s, padded{Flag: true}, newPadded, func(a, b padded) padded {
				a.Flag, a.X, a.Y, a.Mass, a.Phase = a.Flag == b.Flag, a.X+b.X, a.Y^b.Y, a.Mass+b.Mass, a.Phase+b.Phase
				a.Tag, a.Short, a.Bytes = a.Tag+b.Tag, max(a.Short, b.Short), [3]uint8{a.Bytes[0] + b.Bytes[0], a.Bytes[1] | b.Bytes[1], a.Bytes[2] + b.Bytes[2]}
				return a
			})
		},
	})
}

// A product of odd bytes changes when a factor is lost or repeated, or starts from zero.
func bytesOfSize[A [1]uint8 | [3]uint8 | [20]uint8 | [257]uint8 | [5000]uint8](t *testing.T, s *grain.Space) {
	var ones A
	for j := range len(ones) {
		ones[j] = 1
	}
	value := func(i int) (a A) {
		for j := range len(a) {
			a[j] = uint8(hash(i*len(a)+j)) | 1
		}
		return a
	}
	everyPattern(t, s, ones, value, func(a, b A) A {
		for j := range len(a) {
			a[j] *= b[j]
		}
		return a
	})
}

func everyPattern[T comparable](t *testing.T, s *grain.Space, identity T, value func(int) T, join func(a, b T) T) {
	r := grain.NewReducer(identity, join)
	for _, rows := range []int{0, 1, 100} {
		const columns = 11
		data := tabulate(rows*columns, value)
		prefixes, want := prefixesOf(data, identity, join)
		v := upload(t, s, "v", data)
		equal(t, reduced(t, s, r, data), want, "Reduce of %d", len(data))
		got, err := grain.Reduce2(s, grain.MDRange([2]int{}, [2]int{rows, columns}), r, func(i, j int) T { return v.At(i*columns + j) })
		equal(t, try(got, err).must(t), want, "Reduce2 of %d", len(data))
		equal(t, scanInPlace(t, s, r, v), want, "the total of %d", len(data))
		equalLong(t, download(t, v), prefixes, "Scan")
	}
}

// exactly returns the sum of finite values, rounded once.
func exactly[T float](data []T) T {
	sum := new(big.Float).SetPrec(2200)
	for _, x := range data {
		sum.Add(sum, big.NewFloat(float64(x)))
	}
	if _, single := any(T(0)).(float32); single {
		rounded, _ := sum.Float32()
		return T(rounded)
	}
	rounded, _ := sum.Float64()
	return T(rounded)
}

func TestExactSum(t *testing.T) {
	eachOf(t, map[string]test{
		"float32": exactSum[float32](math.MaxFloat32, math.SmallestNonzeroFloat32, 0x1p-24, 100),
		"float64": exactSum[float64](math.MaxFloat64, math.SmallestNonzeroFloat64, 0x1p-53, 1000),
	})
}

func exactSum[T float](largest, tiny, halfULP T, maxExponent int) test {
	return func(t *testing.T, s *grain.Space) {
		r := grain.ExactSum[T]()
		wild := tabulate(20_000, func(i int) T {
			return T(math.Ldexp(float64(int64(hash(i)))*0x1p-63, int(hash(-i)>>1)%(2*maxExponent)-maxExponent))
		})
		cancelling := slices.Concat(wild, []T{0.1}, tabulate(len(wild), func(i int) T { return -wild[i] }))
		for i, data := range [][]T{
			{}, {1, -1}, {largest, 1, -largest}, {largest, largest, -largest}, {largest, largest}, {tiny, tiny, tiny},
			{1, halfULP}, {1, halfULP, tiny}, {1 + 2*halfULP, halfULP}, {-1, -halfULP, -tiny}, {1, -tiny},
			wild, cancelling, slices.Repeat([]T{2 - 2*halfULP}, 100_000),
		} {
			if testspace.MayFlush(s, data) {
				continue
			}
			want := exactly(data)
			equal(t, reduced(t, s, r, data), want, "case %d", i)
			v, result := upload(t, s, "v", data), try(grain.NewView0[T](s, "result")).must(t)
			backward := grain.MDRange([2]int{}, [2]int{len(data), 1})
			must(t, grain.ReduceInto(s, backward, r, result, func(p [2]int) T { return v.At(v.Len() - 1 - p[0]) }))
			equal(t, download(t, result)[0], want, "case %d, backward", i)
		}
		for _, c := range [][3]float64{{1, inf, inf}, {-inf, 1, -inf}, {inf, -inf, nan}, {nan, 1, nan}} {
			equal(t, reduced(t, s, r, []T{T(c[0]), T(c[1])}), T(c[2]), "%v + %v", c[0], c[1])
		}
		one := func(int) T { return 1 }
		refused(t, s, try(grain.Scan(s, grain.Range(0, 9), r, one, func(int, T, T) {})).err, "ExactSum")
		refused(t, s, grain.ReduceArray(s, grain.Range(0, 9), r, zeros[T](t, s, "bins", 1), func(_ int, acc []T) { acc[0]++ }), "ExactSum")
	}
}

// Rule 8: the same bits on every run and, on the host, for every number of workers.
func TestRepeatableBits(t *testing.T) {
	const n = 250_000
	terms := tabulate(n, func(i int) float64 { return float64(1-i%2*2) / float64(i+1) })
	type results struct {
		Sum, Square, Total float64
		Prefixes           uint64 // a checksum of their bits
	}
	prepare := func(t *testing.T, s *grain.Space) func() results {
		v, before, sum := upload(t, s, "terms", terms), zeros[float64](t, s, "before", n), grain.Sum[float64]()
		term := func(i int) float64 { return v.At(i) }
		return func() results {
			return results{
				try(grain.Reduce(s, v.Range(), sum, term)).must(t),
				try(grain.Reduce2(s, grain.MDRange([2]int{}, [2]int{500, 500}), sum, func(i, j int) float64 { return v.At(500*i + j) })).must(t),
				try(grain.Scan(s, v.Range(), sum, term, func(i int, b, _ float64) { before.Set(i, b) })).must(t),
				try(grain.Reduce(s, v.Range(), grain.Sum[uint64](), func(i int) uint64 { return hash(i ^ int(math.Float64bits(before.At(i)))) })).must(t),
			}
		}
	}
	each(t, func(t *testing.T, s *grain.Space) {
		runs := []func() results{prepare(t, s)}
		if strings.HasPrefix(s.Name(), "threads") {
			for _, name := range []string{"serial", "threads:1", "threads:3", "threads:16"} {
				runs = append(runs, prepare(t, open(t, name)))
			}
		}
		first := runs[0]()
		for _, sum := range []float64{first.Sum, first.Square, first.Total} {
			if want := math.Ln2 - 0.5/n + 0.25/n/n; !(math.Abs(sum-want) < 1e-12) {
				t.Errorf("a sum of %+v is not %v", first, want)
			}
		}
		for i := range choose(compiled(s), 200, 20) {
			equal(t, runs[i%len(runs)](), first, "run %d", i)
		}
	})
}
