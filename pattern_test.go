package grain_test

import (
	"math"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
)

func TestPoliciesReportTheirSettings(t *testing.T) {
	r := grain.Range(-2, 5).Chunk(3).Dynamic().Label("r")
	if lo, hi := r.Bounds(); lo != -2 || hi != 5 || r.ChunkSize() != 3 || !r.IsDynamic() || r.Name() != "r" {
		t.Errorf("got %+v", r)
	}
	plain := grain.MDRange([2]int{1, 2}, [2]int{3, 4})
	m := plain.Tile([2]int{5, 6}).Iterate(grain.LayoutLeft).Label("m")
	lo, hi := m.Bounds()
	if order, ok := m.Order(); lo != [2]int{1, 2} || hi != [2]int{3, 4} || m.TileSize() != [2]int{5, 6} || order != grain.LayoutLeft || !ok || m.Name() != "m" {
		t.Errorf("got %+v", m)
	}
	if _, ok := plain.Order(); ok {
		t.Error("a setter changed its receiver")
	}
}

func TestForRunsEachIndexOnce(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		for _, n := range []int{0, 1, 257, 70001} {
			for _, lo := range []int{-3, math.MinInt, math.MaxInt - n} {
				r := grain.Range(lo, lo+n)
				for _, p := range []grain.RangePolicy{r, r.Chunk(7), r.Dynamic(), r.Chunk(100).Dynamic()} {
					seen := sure(grain.NewView1[int](s, "seen", n))
					succeed(t, grain.For(s, p, func(i int) { *seen.Ptr(i - lo)++ }))
					if !slices.Equal(sure(seen.Download()), slices.Repeat([]int{1}, n)) {
						t.Fatalf("%+v does not run each index once", p)
					}
				}
			}
		}
	})
}

func TestCoordinatesKeepTheirOrder(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		box := grain.MDRange([4]int{0, 0, 1, 3}, [4]int{2, 2, 4, 5})
		for _, p := range []grain.MDRangePolicy[[4]int]{box, box.Iterate(grain.LayoutLeft), box.Tile([4]int{1, 9, 2, 0})} {
			packed := sure(grain.Reduce(s, p, grain.Sum[int](), func(p [4]int) int { return 1000*p[0] + 100*p[1] + 10*p[2] + p[3] }))
			apart := sure(grain.Reduce4(s, p, grain.Sum[int](), func(a, b, c, d int) int { return 1000*a + 100*b + 10*c + d }))
			if packed != 13764 || apart != 13764 {
				t.Errorf("%+v: got %d and %d, want 13764", p, packed, apart)
			}
		}
	})
}

func TestLaunchesRefuseBadInput(t *testing.T) {
	s := openForTest(t, "serial")
	one := func(int) float64 { return 1 }
	r, bins := grain.Range(0, 4), sure(grain.NewView1[float64](s, "bins", 2))
	box := grain.MDRange([2]int{}, [2]int{2, 2})

	failsWith(t, grain.For2(s, grain.MDRange([2]int{100, 100}, [2]int{95, 105}).Label("k"), func(i, j int) {}), `"k"`, "dimension 0", "100", "95")
	failsWith(t, grain.For(s, grain.Range(math.MinInt, math.MaxInt), func(int) {}), "too many points")
	failsWith(t, grain.For2(s, grain.MDRange([2]int{}, [2]int{1 << 32, 1 << 32}), func(i, j int) {}), "too many points")
	succeed(t, grain.For3(s, grain.MDRange([3]int{}, [3]int{1 << 40, 1 << 40, 0}), func(i, j, k int) { panic("ran") }))
	failsWith(t, grain.For(s, r.Chunk(-1), func(int) {}), "chunk size -1")
	failsWith(t, grain.For2(s, box.Tile([2]int{1, -4}), func(i, j int) {}), "dimension 1", "-4")
	failsWith(t, grain.For2(s, box.Iterate(7), func(i, j int) {}), "Iterate", "7")
	failsWith(t, grain.For(s, r, (func(int))(nil)), "body is nil")
	failsWith(t, grain.For(nil, r, func(int) {}), "space is nil")
	failsWith(t, errorOf(grain.Reduce(s, r, grain.Reducer[float64]{}, one)), "no join")
	failsWith(t, errorOf(grain.Reduce(s, r, grain.NewReducer("", func(a, b string) string { return a }), func(int) string { return "" })), "string holds pointers")
	failsWith(t, grain.ReduceInto(s, r, grain.Sum[float64](), grain.View0[float64]{}, one), "zero View0")
	failsWith(t, errorOf(grain.Scan(s, r, grain.ExactSum[float64](), one, func(int, float64, float64) {})), "ExactSum", "scan")
	failsWith(t, grain.ReduceArray(s, r, grain.ExactSum[float64](), bins, func(int, []float64) {}), "ExactSum", "ReduceArray")
	bins.Free()
	failsWith(t, grain.ReduceArray(s, r, grain.Sum[float64](), bins, func(int, []float64) { panic("ran") }), "bins", "after Free")
}

func TestEmptyPoliciesFinishTheIdentity(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		none, r := grain.Range(5, 5), grain.Prod[int]().Finally(func(x int) int { return x + 41 })
		index := func(i int) int { return i }
		reduced, scanned := sure(grain.Reduce(s, none, r, index)), sure(grain.Scan(s, none, r, index, func(int, int, int) {}))
		if reduced != 42 || scanned != 42 {
			t.Errorf("got %d and %d, want 42", reduced, scanned)
		}
		into, bins := sure(grain.NewView0[int](s, "into")), sure(grain.NewView1[int](s, "bins", 3))
		succeed(t, grain.ReduceInto(s, none, r, into, index))
		succeed(t, grain.ReduceArray(s, none, r, bins.Step(0, 2), func(int, []int) {}))
		holds(t, into, 42)
		holds(t, bins, 42, 0, 42)
	})
}

func TestReduceArrayMatchesALoop(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		const n = 100003
		for _, length := range []int{1, 1000, 70000} {
			sums, peaks := make([]int, length), slices.Repeat([]int16{math.MinInt16}, length)
			for i := range n {
				sums[i*7%length] += i
				peaks[i*7%length] = max(peaks[i*7%length], int16(i))
			}
			gotSums, gotPeaks := sure(grain.NewView1[int](s, "sums", length)), sure(grain.NewView1[int16](s, "peaks", length))
			succeed(t, grain.ReduceArray(s, grain.Range(0, n), grain.Sum[int](), gotSums, func(i int, acc []int) { acc[i*7%length] += i }))
			succeed(t, grain.ReduceArray(s, grain.Range(0, n).Dynamic(), grain.Max[int16](), gotPeaks, func(i int, acc []int16) {
				acc[i*7%length] = max(acc[i*7%length], int16(i))
			}))
			if !slices.Equal(sure(gotSums.Download()), sums) || !slices.Equal(sure(gotPeaks.Download()), peaks) {
				t.Errorf("%d bins differ from the loop's", length)
			}
		}
	})
}

// An affineMap is x ↦ Scale·x + Shift. Composing two is associative, and not commutative.
type affineMap struct{ Scale, Shift uint64 }

func composeMaps(f, g affineMap) affineMap {
	return affineMap{f.Scale * g.Scale, f.Shift*g.Scale + g.Shift}
}

func TestScanKeepsOrderInPlace(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		for _, n := range []int{1, 65, 4097, 200003} {
			maps, before, total := make([]affineMap, n), make([]affineMap, n), affineMap{Scale: 1}
			for i := range maps {
				maps[i] = affineMap{uint64(2*i + 3), uint64(i * i)}
				before[i], total = total, composeMaps(total, maps[i])
			}
			v := sure(grain.Upload(s, "maps", maps))
			got := sure(grain.Scan(s, grain.Range(-9, n-9), grain.NewReducer(affineMap{Scale: 1}, composeMaps),
				func(i int) affineMap { return v.At(i + 9) }, func(i int, before, _ affineMap) { v.Set(i+9, before) }))
			if got != total || !slices.Equal(sure(v.Download()), before) {
				t.Errorf("the scan of %d maps differs from the loop's", n)
			}
		}
	})
}

func TestFloatsDoNotDependOnWorkers(t *testing.T) {
	term := func(i int) float64 { return float64(1-i%2*2) / float64(i+1) }
	var first []float64
	for _, name := range []string{"serial", "threads:3", "threads:16"} {
		s, p, sum := openForTest(t, name), grain.Range(0, 250000), grain.Sum[float64]()
		got := make([]float64, 250005)
		got[250000] = sure(grain.Scan(s, p, sum, term, func(i int, before, _ float64) { got[i] = before }))
		got[250001] = sure(grain.Reduce(s, p.Dynamic(), sum, term))
		succeed(t, grain.ReduceArray(s, p, sum, grain.Wrap1(got[250002:]), func(i int, acc []float64) { acc[i%3] += term(i) }))
		if math.Abs(got[250000]-math.Ln2) > 1e-5 || math.Abs(got[250001]-math.Ln2) > 1e-5 {
			t.Errorf("%s: got %v, want about ln 2", name, got[250000:250002])
		}
		if first == nil {
			first = got
		} else if !slices.Equal(got, first) {
			t.Errorf("%s differs from serial", name)
		}
	}
}

func TestPatternsWorkAfterAFailure(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		const n = 100000
		p, sum := grain.Range(0, n).Dynamic(), grain.Sum[int]()
		for _, bad := range []int{0, -1, n / 2, -1, n - 1, -1} {
			value := func(i int) int { return i + 0/(i-bad) }
			reduced, reduceErr := grain.Reduce(s, p, sum, value)
			scanned, scanErr := grain.Scan(s, p, sum, value, func(int, int, int) {})
			if bad >= 0 {
				failsWith(t, reduceErr, "divide by zero")
				failsWith(t, scanErr, "divide by zero")
			} else if reduced != n*(n-1)/2 || scanned != reduced {
				t.Errorf("got %d, %v and %d, %v", reduced, reduceErr, scanned, scanErr)
			}
		}
	})
}
