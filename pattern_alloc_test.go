package grain_test

import (
	"testing"

	"github.com/grainhpc/grain"
)

// A compiled For allocates nothing, and one in plain Go only to start its goroutines. No pattern may add to that.
func TestPatternsAllocateNoMoreThanALaunch(t *testing.T) {
	s := openForTest(t, "serial")
	r, box := grain.Range(0, 300), grain.MDRange([2]int{}, [2]int{9, 9})
	bins := sure(grain.NewView1[int](s, "bins", 4))
	nothing, index, pair := func(int) {}, func(i int) int { return i }, func(i, j int) float64 { return float64(i + j) }
	nothing2, emit, count := func(i, j int) {}, func(int, int, int) {}, func(i int, acc []int) { acc[i&3]++ }
	add := func(a, b int) int { return a + b }

	launch := testing.AllocsPerRun(20, func() { succeed(t, grain.For(s, r, nothing)) })
	if launch > 2 {
		t.Errorf("For allocates %v times", launch)
	}
	for name, c := range map[string]struct {
		launches float64
		run      func() error
	}{
		"For2":        {1, func() error { return grain.For2(s, box, nothing2) }},
		"Reduce":      {1, func() error { return errorOf(grain.Reduce(s, r, grain.NewReducer(0, add), index)) }},
		"Reduce2":     {1, func() error { return errorOf(grain.Reduce2(s, box, grain.Sum[float64](), pair)) }},
		"ExactSum":    {1, func() error { return errorOf(grain.Reduce2(s, box, grain.ExactSum[float64](), pair)) }},
		"Scan":        {1, func() error { return errorOf(grain.Scan(s, r, grain.Max[int](), index, emit)) }},
		"ReduceArray": {2, func() error { return grain.ReduceArray(s, r, grain.Sum[int](), bins, count) }},
	} {
		if got := testing.AllocsPerRun(20, func() { succeed(t, c.run()) }); got > c.launches*launch {
			t.Errorf("%s allocates %v times, and a launch %v", name, got, launch)
		}
	}
}
