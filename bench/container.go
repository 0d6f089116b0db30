package main

import (
	"slices"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/container"
)

func init() {
	addGroup("scatter", scatter)
	addGroup("hashmap", hashMap)
}

// scatter adds weights to uniformly chosen elements, and leaves the scatter ready for the next step.
// The weights are small integers, so the sums are exact in any order.
func scatter(b *bench) {
	space, n, bins := b.space, size(b, 1<<25, 1<<26, 100003), size(b, 1<<18, 1<<20, 1009)
	bin := must(grain.NewView1[int32](space, "bin", n))
	weight := must(grain.NewView1[float64](space, "weight", n))
	total := must(grain.NewView1[float64](space, "total", bins))
	defer bin.Free()
	defer weight.Free()
	check(grain.For(space, bin.Range(), func(i int) {
		bin.Set(i, int32(bits(1, i)%uint64(bins)))
		weight.Set(i, float64(bits(2, i)%16))
	}))
	want := make([]float64, bins)
	for i := range n {
		want[bits(1, i)%uint64(bins)] += float64(bits(2, i) % 16)
	}

	sums := must(container.NewScatter1(space, total))
	t := b.timePrepared(b.reps(), func() error { return grain.Fill(space, total, 0.0) }, func() error {
		if err := grain.For(space, bin.Range(), func(i int) { sums.Add(int(bin.At(i)), weight.At(i)) }); err != nil {
			return err
		}
		return sums.Flush(space)
	})
	b.report("scatter_add", t, n, "Gitem/s", slices.Equal(must(total.Download()), want))
}

// hashMap inserts n distinct keys into a map with room for just those, then looks up n keys, of which every other is there.
func hashMap(b *bench) {
	space, n := b.space, size(b, 1<<22, 1<<24, 10007)
	keys := must(grain.NewView1[uint64](space, "keys", n))
	queries := must(grain.NewView1[uint64](space, "queries", n))
	found := must(grain.NewView1[int32](space, "found", n))
	m := must(container.NewMap[uint64, int32](space, "map", n))
	defer keys.Free()
	defer queries.Free()
	defer found.Free()
	defer m.Free()
	asked := func(i int) int { return int(bits(2, i)%uint64(n)) + i%2*n } // the place of a query in the stream of keys
	check(grain.For(space, keys.Range(), func(i int) {
		keys.Set(i, bits(1, i))
		queries.Set(i, bits(1, asked(i)))
	}))

	t := b.timePrepared(b.reps(), func() error { return m.Clear(space) }, func() error {
		return grain.For(space, keys.Range(), func(i int) { m.Insert(keys.At(i), int32(i)) })
	})
	b.report("map_insert", t, n, "Gitem/s", must(m.Len()) == n)

	t = b.time(func() error {
		return grain.For(space, queries.Range(), func(i int) {
			value, ok := m.Get(queries.At(i))
			if !ok {
				value = -1
			}
			found.Set(i, value)
		})
	})
	got := must(found.Download())
	b.report("map_lookup", t, n, "Gitem/s", every(n, func(i int) bool { return i%2 == 0 && int(got[i]) == asked(i) || i%2 == 1 && got[i] == -1 }))
}
