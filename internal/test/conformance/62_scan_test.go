package conformance

import (
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"pgregory.net/rapid"
)

// prefixesOf returns the exclusive scan of data, and its total.
func prefixesOf[T any](data []T, identity T, join func(a, b T) T) (before []T, total T) {
	before, total = make([]T, len(data)), identity
	for i, x := range data {
		before[i], total = total, join(total, x)
	}
	return before, total
}

func scanInPlace[T any](t reporter, s *grain.Space, r grain.Reducer[T], v grain.View1[T]) T {
	t.Helper()
	return try(grain.Scan(s, v.Range(), r, func(i int) T { return v.At(i) }, func(i int, before, _ T) { v.Set(i, before) })).must(t)
}

// equalLong is [equal] for millions of values that == tells apart.
func equalLong[T comparable](t reporter, got, want []T, what string) {
	t.Helper()
	if !slices.Equal(got, want) {
		equal(t, got, want, "%s of %d values", what, len(want))
	}
}

func TestProductScan(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		v := upload(t, s, "v", []int{1, 2, 3, 4, 5})
		equal(t, scanInPlace(t, s, grain.Prod[int](), v), 120, "the total")
		equal(t, download(t, v), []int{1, 1, 2, 6, 24}, "before")
	})
}

// An affine is the map x → A·x + B. Composition is associative, but does not commute.
type affine struct{ A, B uint32 }

func (f affine) then(g affine) affine { return affine{g.A * f.A, g.A*f.B + g.B} }

func newAffine(i int) affine { return affine{uint32(hash(i)) | 1, uint32(hash(i) >> 32)} }

// A tile is some small multiple of a power of two, which depends on the back end and the type.
func TestScanAroundTiles(t *testing.T) {
	sizes := append([]int{1<<20 + 1, 3_000_001}, lengths...)
	for tile := 128; tile <= 1<<16; tile *= 2 {
		sizes = append(sizes, tile-1, tile, tile+1, 3*tile, 15*tile/4+1)
	}
	eachOf(t, map[string]test{
		"int64":  scans(sizes, grain.Sum[int64](), 0, add, func(i int) int64 { return int64(hash(i)) }),
		"uint8":  scans(sizes, grain.Sum[uint8](), 0, add, func(i int) uint8 { return uint8(hash(i)) }),
		"affine": scans(sizes, grain.NewReducer(affine{1, 0}, affine.then), affine{1, 0}, affine.then, newAffine),
		"max":    scans(sizes[2:], grain.Max[float32](), float32(-inf), greatest, func(i int) float32 { return float32(i-1e6) - float32(hash(i)%99) }),
	})
}

func scans[T comparable](sizes []int, r grain.Reducer[T], identity T, join func(a, b T) T, value func(int) T) test {
	return func(t *testing.T, s *grain.Space) {
		data := tabulate(slices.Max(sizes)+1, value)
		want, _ := prefixesOf(data, identity, join)
		for _, n := range sizes {
			v := upload(t, s, "v", data[:n])
			equal(t, scanInPlace(t, s, r, v), want[n], "the total of %d values", n)
			equalLong(t, download(t, v), want[:n], "the scan")
			v.Free()
		}
	}
}

func TestScanCallsValueOnceThenEmit(t *testing.T) {
	property(t, func(t *rapid.T, s *grain.Space) {
		lo := rapid.SampledFrom([]int{0, 5, -1000, 1<<31 - 100, -1 << 40}).Draw(t, "lo")
		n := rapid.IntRange(0, 40_000).Draw(t, "n")
		p := grain.Range(lo, lo+n)
		if rapid.Bool().Draw(t, "chunked") {
			p = p.Chunk(rapid.IntRange(1, 5000).Draw(t, "chunk")).Dynamic()
		}
		calls, after := zeros[trace](t, s, "calls", n), zeros[affine](t, s, "after", n)
		result := upload(t, s, "result", []affine{{7, 7}}).Index(0, 0)
		flip := func(f affine) affine { return affine{f.B, f.A} }
		must(t, grain.ScanInto(s, p, grain.NewReducer(affine{1, 0}, affine.then).Finally(flip), result,
			func(i int) affine { return note(calls.Ptr(i-lo), 1, newAffine(i)) },
			func(i int, before, value affine) { after.Set(i-lo, note(calls.Ptr(i-lo), 2, before.then(value))) }))
		before, total := prefixesOf(tabulate(n, func(i int) affine { return newAffine(lo + i) }), affine{1, 0}, affine.then)
		equalLong(t, download(t, calls), slices.Repeat([]trace{12}, n), "the calls")
		equalLong(t, download(t, after), append(before, total)[1:], "the inclusive scan")
		equal(t, download(t, result)[0], flip(total), "the total, with Finally")
	})
}

func TestScanCompactsIntoASlice(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		data := noise(50_000, 1000)
		kept := make([]int, len(data))
		n, err := grain.Scan(s, grain.Range(0, len(data)), grain.Sum[int32](),
			func(i int) int32 { return choose[int32](data[i]%3 == 0, 1, 0) },
			func(i int, before, keep int32) {
				if keep != 0 {
					kept[before] = data[i]
				}
			})
		equal(t, kept[:try(n, err).must(t)], slices.DeleteFunc(data, func(x int) bool { return x%3 != 0 }), "the multiples of 3")
	})
}
