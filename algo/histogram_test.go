package algo_test

import (
	"cmp"
	"encoding/json"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/algo"
	"github.com/grainhpc/grain/graintest"
	"github.com/grainhpc/grain/internal/compile/target"
	"github.com/grainhpc/grain/internal/sealed"
	"github.com/grainhpc/grain/internal/test/testenv"
	"github.com/grainhpc/grain/internal/test/testspace"
	"pgregory.net/rapid"
)

func histogramOf[T grain.Number](t failer, s *grain.Space, data []T, lo, hi T, want []int) {
	t.Helper()
	counts := uploaded(t, s, "counts", slices.Repeat([]int{9}, len(want))...)
	noError(t, algo.Histogram(s, counts, uploaded(t, s, "v", data...), lo, hi))
	got, err := counts.Download()
	noError(t, err)
	if !slices.Equal(got, want) {
		t.Fatalf("%T from %v up to %v: the counts are %v, want %v", lo, lo, hi, got, want)
	}
}

func oneIn(bin, bins int) []int {
	counts := make([]int, bins)
	counts[bin] = 1
	return counts
}

// The bins are NumPy's. This needs no Python, so it also runs on a GPU's machine.
func TestHistogramAtEdges(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		histogramOf(t, s, []float64{1}, 0.9, 1.1, oneIn(5, 10))
		histogramOf(t, s, []float32{1}, 0.9, 1.1, oneIn(5, 10))
		histogramOf(t, s, []float64{0.3}, 0, 1, oneIn(2, 10))                   // edge 3 is 0.30000000000000004
		histogramOf(t, s, []float32{0.7}, 0, 1, oneIn(7, 10))                   // edge 7 is rounded down, as the element is
		histogramOf(t, s, []int32{29}, 0, 58, oneIn(6, 14))                     // edge 7 is 29.000000000000004
		histogramOf(t, s, []float64{0}, -1, 1, oneIn(5, 10))                    // fused, edge 5 would be 2⁻⁵⁴
		histogramOf(t, s, []float32{0}, -1, 1, oneIn(5, 10))                    // likewise
		histogramOf(t, s, []float32{1 << 24}, 1<<24, 1<<24+2, oneIn(500, 1000)) // 501 edges are equal
		histogramOf(t, s, []float64{1, 0, math.NaN(), math.Inf(1), -0x1p-1022}, 0, 1, oneIn(0, 3))
		if own, _ := sealed.Open(s).Streams(); own.Info.Target.Has(target.Subnormals64) {
			histogramOf(t, s, []float64{5e-324}, 0, 1e-323, oneIn(5, 8)) // the step underflows
			histogramOf(t, s, []float64{0, -5e-324}, 0, 1, oneIn(0, 3))
		}
		histogramOf(t, s, []float64{0.5}, 0, 1, []int{})
	})
}

// Each case has the elements on and beside every edge.
const histogramCases = `
import json
random, cases = np.random.default_rng(1), {}
for name in 'float32 float64 int8 uint8 int16 uint16 int32 uint32 int64 uint64'.split():
    t, cases[name] = np.dtype(name).type, []
    while len(cases[name]) < 30:
        bins = int(random.choice([1, 2, 3, 7, 10, 14, 49, 100]))
        if name[0] == 'f':
            lo, hi = map(t, sorted(random.integers(-30, 30, 2) * 10.0 ** int(random.choice([-30, -2, -1, 0, 30]))))
        else:
            limit = int(random.choice([100, 10**4, 2**52]))
            lo, hi = map(t, sorted(random.integers(max(np.iinfo(t).min, -limit), min(np.iinfo(t).max, limit), 2, endpoint=True)))
        if lo == hi:
            continue
        interval = float(lo), float(hi)
        edges = np.histogram_bin_edges(np.array([], t), bins, interval)
        if name[0] == 'f':
            v = np.concatenate([np.nextafter(edges, t(-np.inf)), edges, np.nextafter(edges, t(np.inf))])
        else:
            v = np.concatenate([np.ceil(edges) - 1, np.ceil(edges), np.floor(edges)]).clip(np.iinfo(t).min, np.iinfo(t).max).astype(t)
        counts = np.histogram(v[v != hi], edges)[0]
        cases[name].append(dict(Lo=interval[0], Hi=interval[1], V=v.tolist(), Counts=counts.tolist()))
print(json.dumps(cases))
`

type histogramCase struct {
	Lo, Hi float64
	V      []float64
	Counts []int
}

func checkHistograms[T grain.Number](t *testing.T, s *grain.Space, cases []histogramCase) {
	sameValue(t, "the number of cases", len(cases), 30)
	for _, c := range cases {
		values := mapped(c.V, func(x float64) T { return T(x) })
		if slices.ContainsFunc(values, func(x T) bool { return testspace.MayFlush(s, x) }) {
			continue // a neighbour of an edge at 0 is subnormal
		}
		histogramOf(t, s, values, T(c.Lo), T(c.Hi), c.Counts)
	}
}

func TestHistogramAgainstNumPy(t *testing.T) {
	var cases map[string][]histogramCase
	noError(t, json.Unmarshal(testenv.NumPy(t, t.TempDir(), histogramCases), &cases))
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		checkHistograms[float32](t, s, cases["float32"])
		checkHistograms[float64](t, s, cases["float64"])
		checkHistograms[int8](t, s, cases["int8"])
		checkHistograms[uint8](t, s, cases["uint8"])
		checkHistograms[int16](t, s, cases["int16"])
		checkHistograms[uint16](t, s, cases["uint16"])
		checkHistograms[int32](t, s, cases["int32"])
		checkHistograms[uint32](t, s, cases["uint32"])
		checkHistograms[int64](t, s, cases["int64"])
		checkHistograms[uint64](t, s, cases["uint64"])
	})
}

func TestHistogram(t *testing.T) {
	forAll(t, func(t *rapid.T, s *grain.Space) {
		data, p := drawFloats(t), drawPlacement(t, s)
		bins := rapid.SampledFrom([]int{0, 1, 7, 100, 70_000}).Draw(t, "bins")
		lo := float64(rapid.IntRange(-30, 0).Draw(t, "lo"))
		hi := lo + float64(rapid.IntRange(1, 100).Draw(t, "width"))
		want, edges := make([]int32, bins), make([]float64, bins)
		for k := range edges {
			edges[k] = lo + float64(float64(k)*((hi-lo)/float64(bins)))
		}
		for _, x := range data {
			if lo <= x && x < hi && bins > 0 {
				above, _ := slices.BinarySearch(edges, math.Nextafter(x, hi))
				want[above-1]++
			}
		}
		counts := place(p, "counts", slices.Repeat([]int32{9}, bins))
		noError(t, algo.Histogram(s, counts, place(p, "v", data), lo, hi))
		holds(t, counts, want)

		clear(want)
		keys := drawInts(t)
		for _, k := range keys {
			if 0 <= k+1 && k+1 < bins {
				want[k+1]++
			}
		}
		noError(t, algo.HistogramFunc(s, counts, place(p, "keys", keys), func(k int) int { return k + 1 }))
		holds(t, counts, want)
	})
}

// Bin k starts at lo + ⌈k × width / bins⌉, and the integer before that is in an earlier one.
func TestHistogramOfLargeIntegersIsExact(t *testing.T) {
	forAll(t, func(t *rapid.T, s *grain.Space) {
		bins := rapid.IntRange(1, 300).Draw(t, "bins")
		hi := rapid.OneOf(rapid.Just[int64](math.MaxInt64), rapid.Int64Min(1<<53+1)).Draw(t, "hi")
		lo := rapid.OneOf(rapid.Just[int64](math.MinInt64), rapid.Just(hi-300), rapid.Int64Max(hi-300)).Draw(t, "lo")
		width := new(big.Int).Sub(big.NewInt(hi), big.NewInt(lo))
		var edges []int64
		for k := range int64(bins + 1) {
			e := new(big.Int).Mul(width, big.NewInt(k))
			e.Add(e, big.NewInt(int64(bins-1))).Div(e, big.NewInt(int64(bins))).Add(e, big.NewInt(lo))
			edges = append(edges, e.Int64(), e.Int64(), e.Int64()-1)
		}
		histogramOf(t, s, edges, lo, hi, slices.Repeat([]int{3}, bins))
	})
}

func TestHistogramCountsDoNotWrap(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		counts := uploaded[int8](t, s, "counts", 9, 9)
		v := uploaded(t, s, "v", slices.Repeat([]float64{0, 1}, 128)...)
		noError(t, algo.Histogram(s, counts, v.Slice(0, 0, 254), 0, 2))
		holds(t, counts, []int8{127, 127})
		errorWith(t, cmp.Or(algo.Histogram(s, counts, v, 0, 2), s.Fence()), "algo.Histogram", "more elements than the type of counts can hold")
	})
}
