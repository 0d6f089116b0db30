package algo_test

import (
	"math"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/algo"
	"github.com/grainhpc/grain/graintest"
)

func errorOf[T any](_ T, err error) error { return err }

func TestBadOperandsLeaveTheDataUntouched(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		a, b, c := uploaded(t, s, "a", 1, 2, 3, 4), uploaded(t, s, "b", 5, 6, 7, 8), uploaded(t, s, "c", 9, 9)
		ints := func(data ...int) grain.View1[int] { return uploaded(t, s, "given", data...) }
		head, tail, sum := a.Slice(0, 0, 3), a.Slice(0, 1, 4), grain.Sum[int]()
		negate, always := func(x int) int { return -x }, func(int) bool { return true }
		_, _, minOfNone := algo.Min(s, ints())
		_, _, maxByNil := algo.MaxFunc(s, a, nil)
		for _, c := range []struct {
			err  error
			want string
		}{
			{algo.Permute(s, a, ints(0, 1, 4, 2)), `algo.Permute: element 2 of perm (view "given") is 4, which is out of range [4]`},
			{algo.Permute(s, a, ints(3, -1, 9, 2)), "element 1 of perm (view \"given\") is -1"},
			{algo.Permute(s, a, c), `v (view "a") has length 4, but perm (view "c") has length 2`},
			{algo.Permute(s, a, a), "overlaps perm"},
			{algo.Permute(s, a.Index(0, 0), ints(0)), "rank 0"},
			{algo.Transform(s, c, a, negate), "has length 2"},
			{algo.Transform(s, tail, head, negate), `dst (view "a") overlaps src (view "a")`},
			{algo.Transform(s, a.Step(0, 2), a.Slice(0, 0, 2), negate), "overlaps"},
			{algo.Transform(s, a, b, nil), "f is nil"},
			{algo.Transform2(s, a, b, c, func(x, y int) int { return x + y }), `b (view "c") has length 2`},
			{algo.InclusiveScan(s, head, tail, sum), "overlaps"},
			{errorOf(algo.ExclusiveScan(s, c, a, sum)), "has length 2"},
			{errorOf(algo.Filter(s, c, a, always)), `dst (view "c") has length 2, but there are 4 results`},
			{errorOf(algo.Filter(s, a, a, always)), "overlaps"},
			{errorOf(algo.Partition(s, a, nil)), "f is nil"},
			{errorOf(algo.CompactFunc(s, a, nil)), "eq is nil"},
			{errorOf(algo.CountFunc(s, a, nil)), "f is nil"},
			{minOfNone, "is empty"},
			{maxByNil, "cmp is nil"},
			{algo.BinarySearch(s, a, a, b), "overlaps sorted"},
			{algo.BinarySearch(s, c, a, b), "has length 2"},
			{algo.Merge(s, a, b, c), "a and b have 4 and 2"},
			{algo.Merge(s, a, c, a.Slice(0, 2, 4)), "overlaps b"},
			{algo.Histogram(s, a, b, 3, 3), "is empty"},
			{algo.Histogram(s, a, a, 0, 3), "overlaps"},
			{algo.Histogram(s, a, uploaded(t, s, "x", 0.5), 0, math.Inf(1)), "too wide"},
			{errorOf(algo.RunLengthEncode(s, b, c, a)), `lengths (view "c") has length 2, but there are 4 results`},
			{errorOf(algo.RunLengthEncode(s, b, b, a)), "overlaps lengths"},
			{errorOf(algo.ReduceByKey(s, c, b, a, a, sum)), `unique (view "c") has length 2`},
			{errorOf(algo.ReduceByKey(s, b, c, a, head, sum)), "has length 3"},
			{algo.ReduceSegments(s, c, a, ints(0, 4), sum), "need one more"},
			{algo.ReduceSegments(s, c, a, ints(0, 3, 2), sum), "element 2 of offsets"},
			{algo.ReduceSegments(s, c, a, ints(0, 3, 5), sum), "is 5, but offsets must ascend within [0, 4]"},
			{algo.ReduceSegments(s, c, a, ints(-1, 3, 4), sum), "is -1"},
		} {
			errorWith(t, c.err, c.want)
		}
		holds(t, a, []int{1, 2, 3, 4})
		holds(t, b, []int{5, 6, 7, 8})
		holds(t, c, []int{9, 9})

		// Views that interleave do not overlap.
		noError(t, algo.Transform(s, tail.Step(0, 2), head.Step(0, 2), negate))
		holds(t, a, []int{1, -1, 3, -3})
	})
}
