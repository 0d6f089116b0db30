package main

import (
	"cmp"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/algo"
)

func init() { addGroup("sort", sorts) }

// sorts sorts uniform keys with their indices: ascending by value, and descending by a comparator.
func sorts(b *bench) {
	sortPairs[uint32](b, "sort_u32")
	sortPairs[uint64](b, "sort_u64")
}

func sortPairs[T uint32 | uint64](b *bench, name string) {
	space, n, reps := b.space, size(b, 1<<23, 1<<26, 100003), size(b, 3, 9, 1)
	keys := must(grain.NewView1[T](space, "keys", n))
	values := must(grain.NewView1[T](space, "values", n))
	defer keys.Free()
	defer values.Free()
	fill := func() error {
		return grain.For(space, keys.Range(), func(i int) {
			keys.Set(i, T(bits(1, i)))
			values.Set(i, T(i))
		})
	}
	// Pairs that come from the input and strictly ascend, by key and then by index, are its one stable order.
	sorted := func(compare func(a, b T) int) bool {
		k, v := must(keys.Download()), must(values.Download())
		return every(n, func(i int) bool {
			return v[i] < T(n) && k[i] == T(bits(1, int(v[i]))) && (i == 0 || cmp.Or(compare(k[i-1], k[i]), cmp.Compare(v[i-1], v[i])) < 0)
		})
	}

	t := b.timePrepared(reps, fill, func() error { return algo.SortByKey(space, keys, values) })
	b.report(name, t, n, "Gitem/s", sorted(cmp.Compare[T]))

	descending := func(a, b T) int { return cmp.Compare(b, a) }
	t = b.timePrepared(reps, fill, func() error { return algo.SortByKeyFunc(space, keys, values, descending) })
	b.report(name+"_cmp", t, n, "Gitem/s", sorted(descending))
}
