package ptxsim

import (
	"testing"

	"github.com/grainhpc/grain"
)

// triad returns a launch that loads two float64s and stores one at each of n points.
func triad(s *grain.Space, n int) func() error {
	x, y, z := must(grain.NewView1[float64](s, "x", n)), must(grain.NewView1[float64](s, "y", n)), must(grain.NewView1[float64](s, "z", n))
	return func() error { return grain.For(s, z.Range(), func(i int) { z.Set(i, x.At(i)+3*y.At(i)) }) }
}

func TestCount(t *testing.T) {
	const n = 10_000
	s := Open(t)
	got, err := Count(s, triad(s, n))
	if err != nil || got.Launches != 1 || got.Loaded != 16*n || got.Stored != 8*n || got.Instructions < n {
		t.Errorf("a triad of %d elements gives %+v, %v", n, got, err)
	}
}

func BenchmarkTriad(b *testing.B) {
	s := Open(b)
	run, instructions := triad(s, 100_000), int64(0)
	for b.Loop() {
		instructions += must(Count(s, run)).Instructions
	}
	b.ReportMetric(float64(instructions)/b.Elapsed().Seconds()/1e6, "Minstructions/s")
}
