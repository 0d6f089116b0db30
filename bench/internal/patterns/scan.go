package patterns

import (
	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

func init() { harness.Register("scan", scan) }

// scan measures an exclusive prefix sum.
func scan(b *harness.Bench) {
	space, n := b.Space, harness.Size(b, 1<<25, 1<<27, 100003)
	in := harness.Must(grain.NewView1[int64](space, "in", n))
	out := harness.Must(grain.NewView1[int64](space, "out", n))
	defer in.Free()
	defer out.Free()
	harness.Check(grain.For(space, in.Range(), func(i int) {
		in.Set(i, scanInput(i))
		out.Set(i, -7)
	}))

	// Like the peers, it leaves the total in the space's memory.
	sum := harness.Must(grain.NewView0[int64](space, "sum"))
	defer sum.Free()
	t := b.Time(func() error {
		return grain.ScanInto(space, in.Range(), grain.Sum[int64](), sum,
			func(i int) int64 { return in.At(i) },
			func(i int, before, _ int64) { out.Set(i, before) })
	})
	got := harness.Must(out.Mirror())
	ok := got.At(0) == 0 &&
		every(n-1, func(i int) bool { return got.At(i+1) == got.At(i)+scanInput(i) }) &&
		harness.Must(sum.Download())[0] == got.At(n-1)+scanInput(n-1)
	b.Report("scan_i64", t, 16*n, "GB/s", ok)
}

func scanInput(i int) int64 { return int64(harness.Bits(1, i) >> 44) }
