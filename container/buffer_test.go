package container_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/container"
	"github.com/grainhpc/grain/graintest"
)

func TestBufferFollowsGo(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		for seed, capacity := range []int{0, 1, 100, 3000} {
			r, b := seeded(seed), must(container.NewBuffer[int](s, "out", capacity))
			var want []int
			other := must(s.Stream()) // which only the waits of Download and Grow put in order with s
			defer other.Close()
			noError(t, s.Fence())
			for range 8 {
				data := draw(r.IntN(1000), r.Int)
				places := make([]int, len(data))
				noError(t, grain.For(other, grain.Range(0, len(data)), func(i int) { places[i] = b.Append(data[i]) }))

				// Each value is where Append said, and none was refused while there was room.
				needed := len(want) + len(data)
				want = append(want, make([]int, min(needed, b.Cap())-len(want))...)
				refused := 0
				for i, at := range places {
					if at < 0 {
						refused++
					} else {
						want[at] = data[i]
					}
				}
				got, err := b.Download()
				wantEqual(t, "values", got, want)
				if refused != needed-len(want) || slices.Contains(want, 0) {
					t.Fatalf("seed %d: %d of %d refused, with room for %d", seed, refused, needed, b.Cap())
				}
				if refused > 0 {
					full, ok := errors.AsType[*container.OverflowError](err)
					if !ok || *full != (container.OverflowError{Label: "out", Capacity: b.Cap(), Needed: needed}) {
						t.Fatalf("seed %d: got the error %v, want one that needs %d", seed, err, needed)
					}
					err = b.Grow(r.IntN(2 * needed))
				}
				noError(t, err)
				if r.IntN(4) == 0 {
					wantEqual(t, "the view", must(must(b.View()).Download()), want)
					noError(t, b.Clear(other))
					want = nil
				}
			}
			noError(t, other.Fence())
			if err := b.Grow(1 << 50); !errors.Is(err, grain.ErrOutOfMemory) {
				t.Errorf("an oversized Grow gave %v", err)
			}
			wantEqual(t, "after Grow failed", must(b.Download()), want)
		}
	})
}
