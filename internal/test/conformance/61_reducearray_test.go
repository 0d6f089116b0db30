package conformance

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
)

// accumulates compares ReduceArray with the body run in order on one array. The longest arrays do not fit on a chip.
func accumulates[T comparable](t *testing.T, s *grain.Space, r grain.Reducer[T], identity, stale T, body func(i int, acc []T)) {
	t.Helper()
	for _, c := range [][2]int{{0, 5}, {1, 1}, {65, 3}, {30_000, 1}, {30_000, 257}, {30_000, 70_001}} {
		n, want := c[0], slices.Repeat([]T{identity}, c[1])
		for i := range n {
			body(i, want)
		}
		result := upload(t, s, "result", slices.Repeat([]T{stale}, len(want)))
		must(t, grain.ReduceArray(s, grain.Range(0, n), r, result, body))
		equal(t, download(t, result), want, "%d points into %d of %T", n, len(want), identity)
	}
}

func bin[T any](i int, acc []T) int { return int(hash(i) % uint64(len(acc))) }

func TestReduceArraySums(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		accumulates(t, s, grain.Sum[int32](), 0, 9, func(i int, acc []int32) { acc[bin(i, acc)]++ })
		accumulates(t, s, grain.Sum[uint8](), 0, 9, func(i int, acc []uint8) { acc[bin(i, acc)] += uint8(i) })
		accumulates(t, s, grain.Sum[float64](), 0, nan, func(i int, acc []float64) {
			for j := range i % 4 {
				acc[bin(i+j, acc)] -= float64(j) + 0.5
			}
			if p := &acc[0]; i%7 == 0 {
				*p = 2 + *p
			}
		})
	})
}

func TestReduceArrayOtherJoins(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		accumulates(t, s, grain.Min[float32](), float32(inf), -1, func(i int, acc []float32) {
			b := bin(i, acc)
			acc[b] = min(acc[b], choose(i == 77, float32(math.NaN()), float32(hash(-i)%1000)))
		})
		accumulates(t, s, grain.Max[int](), math.MinInt, 1, func(i int, acc []int) {
			if b, v := bin(i, acc), -int(hash(-i)>>1); v > acc[b] {
				acc[b] = v
			}
		})
		accumulates(t, s, grain.Prod[uint32](), 1, 0, func(i int, acc []uint32) { acc[bin(i, acc)] *= uint32(2*i + 1) })
		accumulates(t, s, grain.BitAnd[uint16](), math.MaxUint16, 0, func(i int, acc []uint16) { acc[bin(i, acc)] &^= 1 << (i % 13) })
		accumulates(t, s, grain.Any(), false, true, func(i int, acc []bool) { b := bin(i, acc); acc[b] = acc[b] || i%3 == 1 })
	})
}

func TestReduceArrayOfStructs(t *testing.T) {
	type cell struct {
		Count   int16
		Mass    float64
		Nearest int32
	}
	identity := cell{Nearest: math.MaxInt32}
	join := func(a, b cell) cell { return cell{a.Count + b.Count, a.Mass + b.Mass, min(a.Nearest, b.Nearest)} }
	each(t, func(t *testing.T, s *grain.Space) {
		r := grain.NewReducer(identity, join)
		accumulates(t, s, r, identity, cell{1, 2, 3}, func(i int, acc []cell) {
			acc[bin(i, acc)] = join(acc[bin(i, acc)], cell{1, float64(i), int32(hash(-i) >> 40)})
		})
		accumulates(t, s, r, identity, cell{1, 2, 3}, func(i int, acc []cell) {
			acc[bin(i, acc)].Count++
			acc[bin(-i, acc)].Mass += 0.25
		})
	})
}

func TestReduceArrayOnEveryPolicy(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		sum, bins := grain.Sum[float64](), zeros[float64](t, s, "bins", 2048)
		square := grain.MDRange([2]int{}, [2]int{64, 64})
		for i, p := range []grain.MDRangePolicy[[2]int]{square, square.Iterate(grain.LayoutLeft).Tile([2]int{5, 7})} {
			must(t, grain.ReduceArray(s, p, sum, bins, func(at [2]int, acc []float64) { acc[(64*at[0]+at[1])%2048]++ }))
			equal(t, download(t, bins), slices.Repeat([]float64{2}, 2048), "square %d", i)
		}
		box := grain.MDRange([6]int{-1, 0, 1, 2, 3, 4}, [6]int{1, 3, 5, 7, 9, 11})
		must(t, grain.ReduceArray(s, box, sum, bins.Slice(0, 0, 6), func(at [6]int, acc []float64) {
			for d, x := range at {
				acc[d] += float64(x)
			}
		}))
		equal(t, download(t, bins)[:7], []float64{-0.5 * 5040, 5040, 2.5 * 5040, 4 * 5040, 5.5 * 5040, 7 * 5040, 2}, "the coordinates' sums")

		spaced, negated := bins.Slice(0, 10, 15).Step(0, 2), sum.Finally(func(x float64) float64 { return -x - 1 })
		for _, c := range []pair[grain.RangePolicy, float64]{
			{grain.Range(-3000, 3000), -2001}, {grain.Range(0, 3000).Chunk(7).Dynamic(), -1001}, {grain.Range(4, 4), -1},
		} {
			must(t, grain.ReduceArray(s, c.A, negated, spaced, func(i int, acc []float64) { acc[(i+3000)%3]++ }))
			equal(t, download(t, bins)[10:15], []float64{c.B, 2, c.B, 2, c.B}, "a strided result, with Finally")
		}

		calls := zeros[int](t, s, "calls", 100)
		must(t, grain.ReduceArray(s, calls.Range(), sum, bins.Slice(0, 0, 0), func(i int, acc []float64) { *calls.Ptr(i) += 1 + len(acc) }))
		equal(t, download(t, calls), slices.Repeat([]int{1}, 100), "calls with an empty result")
	})
}

func TestReduceArrayRepeatsOnTheHost(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		if !strings.HasPrefix(s.Name(), "threads") {
			t.Skip("compares numbers of host threads")
		}
		run := func(s *grain.Space) []float64 {
			bins := zeros[float64](t, s, "bins", 10)
			must(t, grain.ReduceArray(s, grain.Range(1, 200_000), grain.Sum[float64](), bins, func(i int, acc []float64) { acc[i%10] += 1 / float64(i) }))
			return download(t, bins)
		}
		for _, name := range []string{"serial", "threads:2", "threads:16"} {
			equal(t, run(open(t, name)), run(s), "on %s", name)
		}
	})
}
