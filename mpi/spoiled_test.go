package mpi_test

import (
	"cmp"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
	"github.com/grainhpc/grain/internal/run/abi"
	"github.com/grainhpc/grain/mpi"
)

func TestSpoiledViews(t *testing.T) { graintest.Run(t, testSpoiledViews) }

func testSpoiledViews(t *testing.T, s *grain.Space) {
	if !abi.Enabled() {
		t.Skip("plain Go cannot see what a kernel writes")
	}
	const n = 5000
	for _, step := range []int{1, 2} {
		v := must(grain.NewView1[int](s, "v", n*step)).Step(0, step)
		spoil := func() error {
			return grain.For(s, grain.Range(0, n+1).Label("overrun"), func(i int) { v.Set(i, 1) })
		}
		got := grain.Wrap1(make([]int, n))

		// The first send fails, whether or not the failure has been returned already, and the second goes.
		for _, told := range []bool{true, false} {
			if err := spoil(); told {
				wantError(t, cmp.Or(err, s.Fence()), `"overrun"`)
			}
			wantError(t, second(mpi.Isend(world, v, next, 0)), `"overrun"`)
			check(t, shift(t, got, v))
		}

		wantError(t, cmp.Or(spoil(), s.Fence()), `"overrun"`)
		check(t, shift(t, v, grain.Wrap1(numbered(rank, n))))
		graintest.Equal(t, v, grain.Wrap1(numbered(prev, n)))
	}
}
