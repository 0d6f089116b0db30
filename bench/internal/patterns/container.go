package patterns

import (
	"slices"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
	"github.com/grainhpc/grain/container"
)

func init() {
	harness.Register("scatter", scatter)
	harness.Register("hashmap", hashMap)
}

// scatter adds weights to uniformly chosen elements, and leaves the scatter ready for the next step.
// The weights are small integers, so the sums are exact in any order.
func scatter(b *harness.Bench) {
	space, n, bins := b.Space, harness.Size(b, 1<<25, 1<<26, 100003), harness.Size(b, 1<<18, 1<<20, 1009)
	bin := harness.Must(grain.NewView1[int32](space, "bin", n))
	weight := harness.Must(grain.NewView1[float64](space, "weight", n))
	total := harness.Must(grain.NewView1[float64](space, "total", bins))
	defer bin.Free()
	defer weight.Free()
	harness.Check(grain.For(space, bin.Range(), func(i int) {
		bin.Set(i, int32(harness.Bits(1, i)%uint64(bins)))
		weight.Set(i, float64(harness.Bits(2, i)%16))
	}))
	want := make([]float64, bins)
	for i := range n {
		want[harness.Bits(1, i)%uint64(bins)] += float64(harness.Bits(2, i) % 16)
	}

	sums := harness.Must(container.NewScatter1(space, total))
	t := b.TimePrepared(b.Reps(), func() error { return grain.Fill(space, total, 0.0) }, func() error {
		if err := grain.For(space, bin.Range(), func(i int) { sums.Add(int(bin.At(i)), weight.At(i)) }); err != nil {
			return err
		}
		return sums.Flush(space)
	})
	b.Report("scatter_add", t, n, "Gitem/s", slices.Equal(harness.Must(total.Download()), want))
}

// hashMap inserts n distinct keys into a map with room for just those, then looks up n keys, of which every other is there.
func hashMap(b *harness.Bench) {
	space, n := b.Space, harness.Size(b, 1<<22, 1<<24, 10007)
	keys := harness.Must(grain.NewView1[uint64](space, "keys", n))
	queries := harness.Must(grain.NewView1[uint64](space, "queries", n))
	found := harness.Must(grain.NewView1[int32](space, "found", n))
	m := harness.Must(container.NewMap[uint64, int32](space, "map", n))
	defer keys.Free()
	defer queries.Free()
	defer found.Free()
	defer m.Free()
	asked := func(i int) int { return int(harness.Bits(2, i)%uint64(n)) + i%2*n } // the place of a query in the stream of keys
	harness.Check(grain.For(space, keys.Range(), func(i int) {
		keys.Set(i, harness.Bits(1, i))
		queries.Set(i, harness.Bits(1, asked(i)))
	}))

	t := b.TimePrepared(b.Reps(), func() error { return m.Clear(space) }, func() error {
		return grain.For(space, keys.Range(), func(i int) { m.Insert(keys.At(i), int32(i)) })
	})
	b.Report("map_insert", t, n, "Gitem/s", harness.Must(m.Len()) == n)

	t = b.Time(func() error {
		return grain.For(space, queries.Range(), func(i int) {
			value, ok := m.Get(queries.At(i))
			if !ok {
				value = -1
			}
			found.Set(i, value)
		})
	})
	got := harness.Must(found.Download())
	b.Report("map_lookup", t, n, "Gitem/s", every(n, func(i int) bool { return i%2 == 0 && int(got[i]) == asked(i) || i%2 == 1 && got[i] == -1 }))
}
