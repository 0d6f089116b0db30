package patterns

import (
	"slices"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

func init() { harness.Register("histogram", histogram) }

// histogram counts uniform keys into a few bins, by atomics and by an array reduction.
func histogram(b *harness.Bench) {
	const bins = 1024
	space, n := b.Space, harness.Size(b, 1<<26, 1<<26, 100003)
	key := harness.Must(grain.NewView1[int32](space, "key", n))
	count := harness.Must(grain.NewView1[int32](space, "count", bins))
	defer key.Free()
	harness.Check(grain.For(space, key.Range(), func(i int) { key.Set(i, int32(harness.Bits(1, i)%bins)) }))

	want := make([]int32, bins)
	for _, part := range harness.InParts(n, func(lo, hi int) (part [bins]int32) {
		for i := lo; i < hi; i++ {
			part[harness.Bits(1, i)%bins]++
		}
		return part
	}) {
		for bin, c := range part {
			want[bin] += c
		}
	}
	reset := func() error { return grain.Fill(space, count, int32(0)) }

	t := b.TimePrepared(harness.Size(b, 3, 21, 1), reset, func() error {
		return grain.For(space, key.Range(), func(i int) { grain.AtomicFetchAdd(count.Ptr(int(key.At(i))), 1) })
	})
	b.Report("hist_atomic", t, n, "Gitem/s", slices.Equal(harness.Must(count.Download()), want))

	t = b.TimePrepared(b.Reps(), reset, func() error {
		return grain.ReduceArray(space, key.Range(), grain.Sum[int32](), count, func(i int, acc []int32) { acc[key.At(i)]++ })
	})
	b.Report("hist", t, n, "Gitem/s", slices.Equal(harness.Must(count.Download()), want))
}
