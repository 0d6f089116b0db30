package algo_test

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/algo"
	"github.com/grainhpc/grain/graintest"
)

// recorded also sees that f is accepted as the body of a loop, whose turns must make the same launches.
func recorded(t *testing.T, s *grain.Space, f func(*grain.Space) error) (replay func() error) {
	t.Helper()
	loop, err := grain.Record(s, func(s *grain.Space) error { return grain.Repeat(s, 2, f) })
	noError(t, err)
	loop.Free()
	r, err := grain.Record(s, f)
	noError(t, err)
	return r.Replay
}

func zeroed[T any](t *testing.T, s *grain.Space, n int) grain.View1[T] {
	return uploaded(t, s, "zeroed", make([]T, n)...)
}

// Each replay sorts other keys, after a sort that is not recorded has had the chance to take its temporaries.
func TestRecordedSorts(t *testing.T) {
	const n = 9000 // enough for a device's radix sort
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		keys, byFunc, inSegments, other := zeroed[float32](t, s, n), zeroed[float32](t, s, n), zeroed[float32](t, s, n), zeroed[float32](t, s, n)
		perm, offsets := zeroed[int](t, s, n), uploaded(t, s, "offsets", 0, 10, 700, n)
		replay := recorded(t, s, func(s *grain.Space) error {
			return errors.Join(grain.Copy(s, byFunc, keys), grain.Copy(s, inSegments, keys), grain.Copy(s, other, keys),
				algo.ArgSort(s, keys, perm), algo.Permute(s, other, perm), algo.Sort(s, keys),
				algo.SortFunc(s, byFunc, cmp.Compare[float32]), algo.SortSegments(s, inSegments, offsets))
		})
		source := rand.New(rand.NewPCG(1, 2))
		for range 2 {
			data, order := make([]float32, n), make([]int, n)
			for i := range data {
				data[i], order[i] = float32(source.IntN(500)-250), i
			}
			data[3], data[n/2], data[n-1] = float32(math.NaN()), float32(math.Copysign(0, -1)), float32(math.NaN())
			noError(t, errors.Join(grain.Copy(s, keys, grain.Wrap1(data)), algo.Sort(s, other), replay()))

			slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(data[i], data[j]) })
			holds(t, perm, order)
			sorted := mapped(order, func(i int) float32 { return data[i] })
			for _, segment := range [][]float32{data[:10], data[10:700], data[700:]} {
				slices.SortStableFunc(segment, cmp.Compare)
			}
			for v, want := range map[grain.View1[float32]][]float32{keys: sorted, byFunc: sorted, other: sorted, inSegments: data} {
				got, err := v.Download()
				if noError(t, err); !slices.Equal(mapped(got, math.Float32bits), mapped(want, math.Float32bits)) {
					t.Error("a recorded sort differs from a stable one")
				}
			}
		}
	})
}

func TestRecordedAlgorithms(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		ints := func(n int) grain.View1[int] { return zeroed[int](t, s, n) }
		src, offsets, sum := ints(5), uploaded(t, s, "offsets", 0, 2, 5), grain.Sum[int]()
		totals, before, upTo, odd, merged, places, segments := ints(2), ints(5), ints(5), ints(5), ints(10), ints(5), ints(2)
		bins := zeroed[int8](t, s, 2)
		replay := recorded(t, s, func(s *grain.Space) error {
			return errors.Join(algo.Transform(s, src, src, func(x int) int { return x + 1 }), algo.Reverse(s, src),
				algo.ExclusiveScanInto(s, totals.Index(0, 0), before, src, sum), algo.InclusiveScan(s, upTo, src, sum),
				algo.FilterInto(s, totals.Index(0, 1), odd, src, func(x int) bool { return x%2 == 1 }),
				algo.Merge(s, merged, before, upTo), algo.BinarySearch(s, places, upTo, src),
				algo.ReduceSegments(s, segments, src, offsets, sum), algo.Histogram(s, bins, src, 0, 8))
		})
		noError(t, errors.Join(grain.Copy(s, src, grain.Wrap1([]int{1, 0, 3, 2, 5})), replay(), replay()))
		holds(t, src, []int{3, 2, 5, 4, 7})
		holds(t, totals, []int{21, 3})
		holds(t, odd, []int{3, 5, 7, 0, 0})
		holds(t, merged, []int{0, 3, 3, 5, 5, 10, 10, 14, 14, 21})
		holds(t, places, []int{0, 0, 1, 1, 2})
		holds(t, segments, []int{5, 16})
		holds(t, bins, []int8{2, 3})

		errorWith(t, algo.FilterInto(s, totals.Index(0, 0), segments, src, func(int) bool { return true }), "needs room for all 5")
		errorWith(t, algo.FilterInto(s, odd.Index(0, 0), odd, src, func(int) bool { return true }), "overlaps dst")
		errorWith(t, algo.ExclusiveScanInto(s, src.Index(0, 0), before, src, sum), "overlaps src")
	})
}

// The checks fail as kernels. What they skip includes a sort, whose temporaries must not refuse the next replay.
func TestRecordedChecks(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		v, perm, offsets, sums := zeroed[int](t, s, 3), zeroed[int](t, s, 3), zeroed[int](t, s, 3), zeroed[int](t, s, 2)
		replay := recorded(t, s, func(s *grain.Space) error {
			return errors.Join(algo.Permute(s, v, perm), algo.ReduceSegments(s, sums, v, offsets, grain.Sum[int]()), algo.Sort(s, v))
		})
		with := func(order, cuts []int) error {
			noError(t, errors.Join(grain.Copy(s, v, grain.Wrap1([]int{10, 20, 30})),
				grain.Copy(s, perm, grain.Wrap1(order)), grain.Copy(s, offsets, grain.Wrap1(cuts))))
			return errors.Join(replay(), s.Fence())
		}
		errorWith(t, with([]int{2, 3, 0}, []int{0, 1, 3}), "algo.Permute", "element 1 of perm is 3")
		errorWith(t, with([]int{2, 1, 0}, []int{0, 2, 1}), "algo.ReduceSegments", "element 2 of offsets is 1")
		noError(t, with([]int{2, 0, 0}, []int{0, 1, 3}))
		holds(t, sums, []int{30, 20})
		holds(t, v, []int{10, 10, 30})
	})
}
