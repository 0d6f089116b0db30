package main

import (
	"slices"

	"github.com/grainhpc/grain"
)

func init() { addGroup("histogram", histogram) }

// histogram counts uniform keys into a few bins, by atomics and by an array reduction.
func histogram(b *bench) {
	const bins = 1024
	space, n := b.space, size(b, 1<<26, 1<<26, 100003)
	key := must(grain.NewView1[int32](space, "key", n))
	count := must(grain.NewView1[int32](space, "count", bins))
	defer key.Free()
	check(grain.For(space, key.Range(), func(i int) { key.Set(i, int32(bits(1, i)%bins)) }))

	want := make([]int32, bins)
	for _, part := range inParts(n, func(lo, hi int) (part [bins]int32) {
		for i := lo; i < hi; i++ {
			part[bits(1, i)%bins]++
		}
		return part
	}) {
		for bin, c := range part {
			want[bin] += c
		}
	}
	reset := func() error { return grain.Fill(space, count, int32(0)) }

	t := b.timePrepared(size(b, 3, 21, 1), reset, func() error {
		return grain.For(space, key.Range(), func(i int) { grain.AtomicFetchAdd(count.Ptr(int(key.At(i))), 1) })
	})
	b.report("hist_atomic", t, n, "Gitem/s", slices.Equal(must(count.Download()), want))

	t = b.timePrepared(b.reps(), reset, func() error {
		return grain.ReduceArray(space, key.Range(), grain.Sum[int32](), count, func(i int, acc []int32) { acc[key.At(i)]++ })
	})
	b.report("hist", t, n, "Gitem/s", slices.Equal(must(count.Download()), want))
}
