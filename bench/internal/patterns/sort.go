package patterns

import (
	"cmp"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/algo"
	"github.com/grainhpc/grain/bench/internal/harness"
)

func init() { harness.Register("sort", sorts) }

// sorts sorts uniform keys with their indices: ascending by value, and descending by a comparator.
func sorts(b *harness.Bench) {
	sortPairs[uint32](b, "sort_u32")
	sortPairs[uint64](b, "sort_u64")
}

func sortPairs[T uint32 | uint64](b *harness.Bench, name string) {
	space, n, reps := b.Space, harness.Size(b, 1<<23, 1<<26, 100003), harness.Size(b, 3, 9, 1)
	keys := harness.Must(grain.NewView1[T](space, "keys", n))
	values := harness.Must(grain.NewView1[T](space, "values", n))
	defer keys.Free()
	defer values.Free()
	fill := func() error {
		return grain.For(space, keys.Range(), func(i int) {
			keys.Set(i, T(harness.Bits(1, i)))
			values.Set(i, T(i))
		})
	}
	// Pairs that come from the input and strictly ascend, by key and then by index, are its one stable order.
	sorted := func(compare func(a, b T) int) bool {
		k, v := harness.Must(keys.Download()), harness.Must(values.Download())
		return every(n, func(i int) bool {
			return v[i] < T(n) && k[i] == T(harness.Bits(1, int(v[i]))) && (i == 0 || cmp.Or(compare(k[i-1], k[i]), cmp.Compare(v[i-1], v[i])) < 0)
		})
	}

	t := b.TimePrepared(reps, fill, func() error { return algo.SortByKey(space, keys, values) })
	b.Report(name, t, n, "Gitem/s", sorted(cmp.Compare[T]))

	descending := func(a, b T) int { return cmp.Compare(b, a) }
	t = b.TimePrepared(reps, fill, func() error { return algo.SortByKeyFunc(space, keys, values, descending) })
	b.Report(name+"_cmp", t, n, "Gitem/s", sorted(descending))
}
