package container_test

import (
	"math"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/container"
	"github.com/grainhpc/grain/graintest"
)

func TestOffsetStencilFollowsGo(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		for seed := range 8 {
			r := seeded(seed)
			lo := [2]int{r.IntN(200) - 100, r.IntN(20) - 10}
			hi := [2]int{lo[0] + 2 + r.IntN(30), lo[1] + 2 + r.IntN(30)}
			value := func(i, j int) int { return i*i*1000 + j*j*j }
			u, out := must(container.NewOffset2[int](s, "u", lo, hi)), must(container.NewOffset2[int](s, "out", lo, hi))
			noError(t, grain.For2(s, u.Range(), func(i, j int) { u.Set(i, j, value(i, j)) }))
			inner := out.Slice(0, lo[0]+1, hi[0]-1).Slice(1, lo[1]+1, hi[1]-1)
			noError(t, grain.For2(s, inner.Range(), func(i, j int) {
				row := u.Index(0, i)
				*inner.Ptr(i, j) += u.At(i-1, j) + 2*u.At(i+1, j) + 3*row.At(j-1) + 4*row.Slice(0, j, j+2).At(j+1)
			}))
			var want []int
			for i := lo[0]; i < hi[0]; i++ {
				for j := lo[1]; j < hi[1]; j++ {
					if want = append(want, 0); lo[0] < i && i < hi[0]-1 && lo[1] < j && j < hi[1]-1 {
						want[len(want)-1] = value(i-1, j) + 2*value(i+1, j) + 3*value(i, j-1) + 4*value(i, j+1)
					}
				}
			}
			wantEqual(t, "stencil", must(out.View().Download()), want)
		}
	})
}

func TestOffsetFailsInTheUsersIndices(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		lo, hi := [6]int{-2, 10, 0, 1, -5, 7}, [6]int{3, 12, 1, 2, -4, 9}
		u := must(container.NewOffset6[int](s, "u", lo, hi))
		for _, i := range []int{-3, 3, math.MinInt} {
			e := failure(t, s, grain.For(s, grain.Range(0, 1), func(int) { u.Set(i, 11, 0, 1, -5, 8, 1) }))
			if e.View != "u" || !slices.Equal(e.Index, []int{i, 11, 0, 1, -5, 8}) || !slices.Equal(e.Lower, lo[:]) || !slices.Equal(e.Extent, []int{5, 2, 1, 1, 1, 2}) {
				t.Errorf("got %#v", e)
			}
			wantError(t, e, "11 0 1 -5 8] out of range [-2:3 10:12 0:1 1:2 -5:-4 7:9]")
		}
		wantError(t, panicOf(func() { u.Slice(1, 9, 11) }), `view "u": slice bound 9 out of range [10:12]`)
		wantError(t, panicOf(func() { u.Slice(1, 10, 13) }), "slice bound 13 out of range [10:12]")
		wantError(t, panicOf(func() { u.Slice(1, 12, 11) }), "slice bounds [12:11] are reversed")
		wantError(t, panicOf(func() { u.Index(0, 3) }), "index 3 out of range [-2:3]")
		wantError(t, panicOf(func() { u.Index(6, 0) }), "dimension 6 out of range")

		_, err := container.NewOffset2[int](s, "u", [2]int{0, 5}, [2]int{1, 4})
		wantError(t, err, "dimension 1: the lower bound 5 is above the upper bound 4")
		_, err = container.NewOffset1[int](s, "u", math.MinInt, 1)
		wantError(t, err, "overflows")
		wantError(t, panicOf(func() { container.Shift1(grain.Wrap1(make([]int, 2)), math.MaxInt-1) }), "overflows")
	})
}

func TestShiftInAKernel(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		x := must(grain.Upload(s, "x", []int{1, 10, 100, 1000, 10000}))
		sum := must(grain.Reduce(s, grain.Range(1, 4), grain.Sum[int](), func(i int) int {
			around := container.Shift1(x.Slice(0, i-1, i+2), -1)
			return around.At(1) - around.At(-1)
		}))
		if sum != 99+990+9900 {
			t.Errorf("got %d", sum)
		}
	})
}
