//go:build long

package sorting

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/grainhpc/grain"
)

// coarse ties many different keys, so that an unstable sort shows in the keys too.
func coarse(a, b uint32) int { return cmp.Compare(b>>22, a>>22) }

func noise32(n int) []uint32 { return tabulate(n, func(i int) uint32 { return uint32(hash(i + n)) }) }

func TestRadixLengths(t *testing.T) {
	withEachSorter(t, func(t *testing.T, s Sorter) {
		lengths := around(1, fewToInsert, 1024, hostBins, s.bucket)
		if tile := s.sweepShape(8).tile(); s.device {
			lengths = around(1, warpSize, tile, s.fewKeys, 2*tile)
		}
		for _, n := range lengths {
			checkByKey(t, s, "as tuned", noise32(n), indices[uint32](n))
		}
		s.fewKeys, s.bucket = 0, 30
		for _, n := range around(3, line, warpSize, 1000, 4096) {
			checkByKey(t, s, "with no shortcut", noise32(n), indices[uint32](n))
		}
	})
}

func TestRadixDistributions(t *testing.T) {
	withEachSorter(t, func(t *testing.T, s Sorter) {
		for _, d := range distributions {
			for _, n := range []int{5000, s.long()} {
				if s.fewKeys = 0; n > 5000 && (s.slow() || !s.compiled()) && d.name != "any magnitude" {
					continue
				}
				checkByKey(t, s, d.name, tabulate(n, func(i int) int64 { return int64(d.key(i, n)) }), indices[uint32](n))
			}
		}
	})
}

// Ties within ties, as deep as a bucket's sort can nest: each level splits off a few keys, and leaves the rest alike.
func TestRadixNestedTies(t *testing.T) {
	onEachSpace(t, func(t *testing.T, s Sorter) {
		keys := tabulate(fewToInsert+1, func(i int) int64 { return int64(hash(i) & 3) })
		for shift := 62; shift > 2; shift -= 10 {
			keys = append(keys, 1<<shift)
		}
		checkByKey(t, s, "nested", keys, indices[uint32](len(keys)))
	})
}

func TestRadixPortions(t *testing.T) {
	withEachSorter(t, func(t *testing.T, s Sorter) {
		if tile := s.sweepShape(8).tile(); s.device {
			s.portion = 2 * tile
			for _, n := range []int{4 * tile, 4*tile + 1} {
				checkByKey(t, s, "in portions", noise32(n), indices[uint32](n))
			}
		}
	})
}

// Users get the host's algorithms on check, so only this shows that a device's have no races.
func TestDeviceAlgorithmsOnCheck(t *testing.T) {
	onEachSpace(t, func(t *testing.T, s Sorter) {
		if s.space.Name() != "check" {
			return
		}
		s.device, s.portion = true, s.sweepShape(8).tile()
		n := 2*s.portion + 1
		checkByKey(t, s, "by radix", noise32(n), indices[uint32](n))
		checkByKeyFunc(t, s, "by merging", noise32(n), indices[uint32](n), coarse)
		keys, values := upload(t, s, "keys", noise32(n)), upload(t, s, "values", indices[uint32](n))
		must(t, ByKeyFunc(s, keys, values, fickle(t, s, 30)))
		samePairs(t, keys, values, noise32(n))
	})
}

// checkKeyType sorts random keys mixed with the special ones.
func checkKeyType[K cmp.Ordered](fromBits func(uint64) K, special ...K) func(*testing.T) {
	return func(t *testing.T) {
		withEachVariety(t, func(t *testing.T, s Sorter) {
			s.bucket = 2000
			for _, n := range []int{300, s.fewKeys + 500} {
				checkByKey(t, s, "keys", tabulate(n, func(i int) K {
					if h := hash(-i); h%4 == 0 {
						return special[h/4%uint64(len(special))]
					}
					return fromBits(hash(i))
				}), indices[uint32](n))
			}
		})
	}
}

func checkInteger[K grain.Integer](least, greatest K) func(*testing.T) {
	return checkKeyType(func(x uint64) K { return K(x) }, least, least+1, 0, 1, ^K(0), greatest-1, greatest)
}

func TestKeyTypes(t *testing.T) {
	type cell int32
	type length float32
	f32 := func(x uint64) length { return length(math.Float32frombits(uint32(x))) }
	// Zero, the least and greatest numbers, infinity, and signalling and quiet NaNs, with either sign.
	signed := func(sign uint64, bits ...uint64) []uint64 {
		return append(bits, tabulate(len(bits), func(i int) uint64 { return bits[i] | sign })...)
	}
	edges32 := signed(1<<31, 0, 1, 0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fc00000, 0x7fffffff)
	edges64 := signed(1<<63, 0, 1, 0x7fef<<48|(1<<48-1), 0x7ff<<52, 0x7ff<<52|1, 0x7ff8<<48, 1<<63-1)

	t.Run("int8", checkInteger[int8](math.MinInt8, math.MaxInt8))
	t.Run("uint16", checkInteger[uint16](0, math.MaxUint16))
	t.Run("named int32", checkInteger[cell](math.MinInt32, math.MaxInt32))
	t.Run("int", checkInteger[int](math.MinInt, math.MaxInt))
	t.Run("uintptr", checkInteger[uintptr](0, math.MaxUint64))
	t.Run("named float32", checkKeyType(f32, tabulate(len(edges32), func(i int) length { return f32(edges32[i]) })...))
	t.Run("float64", checkKeyType(math.Float64frombits, tabulate(len(edges64), func(i int) float64 { return math.Float64frombits(edges64[i]) })...))
}

func TestMergeLengths(t *testing.T) {
	withEachSorter(t, func(t *testing.T, s Sorter) {
		lengths := around(1, 4, 8, 16, 32, 1024, 2048, 3072, 4096)
		if block, _ := s.mergeShapes(4); s.device {
			lengths = around(1, block.items, 2*block.items, block.tile(), 2*block.tile(), 3*block.tile())
		}
		for _, n := range append(lengths, s.long()) {
			checkByKeyFunc(t, s, "coarse", noise32(n), indices[uint32](n), coarse)
		}
	})
}

func TestMergeDistributions(t *testing.T) {
	withEachSorter(t, func(t *testing.T, s Sorter) {
		const n = 9001
		for _, d := range distributions[:5] {
			checkByKeyFunc(t, s, d.name, tabulate(n, func(i int) uint32 { return uint32(d.key(i, n)) << 18 }), indices[uint32](n), coarse)
		}
	})
}

// The comparator fails its bounds check if it sees anything but a key, such as the padding of a tile.
func TestComparatorCapturesView(t *testing.T) {
	withEachSorter(t, func(t *testing.T, s Sorter) {
		const n = 5000
		weights := noise32(n)
		view := upload(t, s, "weights", weights)
		checkSort(t, s, "by weight", tabulate(n, func(i int) uint32 { return uint32(i + 7) }), indices[uint32](n),
			func(a, b uint32) int { return coarse(weights[a-7], weights[b-7]) },
			func(k, v grain.View1[uint32]) error {
				return ByKeyFunc(s, k, v, func(a, b uint32) int { return coarse(view.At(int(a-7)), view.At(int(b-7))) })
			})
	})
}

// fickle returns a comparator that lies about one time in every, and does not even repeat its answers.
func fickle(t *testing.T, s Sorter, every int) func(a, b uint32) int {
	calls := upload(t, s, "calls", make([]int, 64))
	return func(a, b uint32) int {
		if hash(grain.AtomicFetchAdd(calls.Ptr(int(a%64)), 1)+int(b))%uint64(every) == 0 {
			return int(hash(int(a^b))%3) - 1
		}
		return cmp.Compare(a, b)
	}
}

// samePairs fails the test unless keys and values hold the original keys with their indices, in any order.
func samePairs(t *testing.T, keys, values grain.View1[uint32], original []uint32) {
	t.Helper()
	order := stableOrder(download(t, values), cmp.Compare[uint32])
	sameBits(t, "values", gather(download(t, values), order), indices[uint32](len(original)))
	sameBits(t, "keys", gather(download(t, keys), order), original)
}

func TestInconsistentComparator(t *testing.T) {
	withEachSorter(t, func(t *testing.T, s Sorter) {
		for _, every := range []int{1, 30, 20_000} {
			for _, n := range []int{100, 4500, min(s.long(), 100_000)} {
				original := noise32(n)
				keys, values := upload(t, s, "keys", original), upload(t, s, "values", indices[uint32](n))
				must(t, ByKeyFunc(s, keys, values, fickle(t, s, every)))
				samePairs(t, keys, values, original)
			}
		}
	})
}

// Cuts that cross are rare even with a fickle comparator. These keys, which are not in runs, make them certain.
func TestCrossedCuts(t *testing.T) {
	onEachSpace(t, func(t *testing.T, s Sorter) {
		const n, tile = 4096, 4
		cuts, err := borrow[int](s, n/tile+1)
		must(t, err)
		defer cuts.release()
		keys, covered := upload(t, s, "keys", noise32(n)), upload(t, s, "covered", make([]int32, n))
		data, err := checked(s, keys, covered)
		must(t, err)
		p := mergePass{n: n, tile: tile, tiles: n / tile, pair: n / tile, cuts: cuts.column}
		must(t, cut(s, p, data.keys, ascending[uint32]()))
		must(t, s.each("cover", p.tiles, func(i int) {
			in := p.input(i)
			for k := range in.aEnd - in.a {
				grain.AtomicFetchAdd(covered.Ptr(in.a+k), 1)
			}
			for k := range in.bEnd - in.b {
				grain.AtomicFetchAdd(covered.Ptr(in.b+k), 1)
			}
		}))
		sameBits(t, "times taken", download(t, covered), slices.Repeat([]int32{1}, n))
	})
}

func TestElementSizes(t *testing.T) {
	type wide [9]uint64
	toWide := func(i int) wide { return wide{0: hash(i) % 100, 8: uint64(i)} }
	withEachVariety(t, func(t *testing.T, s Sorter) {
		const n = 9000
		s.bucket = 2000
		keys := noise32(n)
		checkByKey(t, s, "5 bytes", keys, tabulate(n, func(i int) [5]byte { return [5]byte{byte(i), byte(i >> 8), 1} }))
		checkByKey(t, s, "16 bytes", keys, tabulate(n, func(i int) complex128 { return complex(float64(i), 1) }))
		checkByKey(t, s, "wide values", keys, tabulate(n, toWide))
		checkByKeyFunc(t, s, "wide values by comparator", keys, tabulate(n, toWide), coarse)
		checkByKeyFunc(t, s, "wide keys", tabulate(n, toWide), keys, func(a, b wide) int { return cmp.Compare(a[0], b[0]) })
		type point struct{ X, Y, Z float64 }
		checkByKeyFunc(t, s, "points", tabulate(n, func(i int) point { return point{float64(hash(i) % 9), float64(hash(-i) % 9), float64(i)} }), keys,
			func(a, b point) int { return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y)) })

		alone := upload(t, s, "keys", keys)
		must(t, ByKey(s, alone, grain.View1[None]{}))
		sameBits(t, "keys alone", download(t, alone), slices.Sorted(slices.Values(keys)))
	})
}

// Keys and values are two columns of one matrix, whose third must not change.
func TestStrides(t *testing.T) {
	withEachSorter(t, func(t *testing.T, s Sorter) {
		const n = 9000
		s.bucket = 2000
		cells := noise32(3 * n)
		for _, byFunc := range []bool{false, true} {
			matrix := upload(t, s, "matrix", cells)
			keys, values, compare := matrix.Step(0, 3), matrix.Slice(0, 2, 3*n).Step(0, 3), cmp.Compare[uint32]
			if byFunc {
				compare = coarse
				must(t, ByKeyFunc(s, keys, values, coarse))
			} else {
				must(t, ByKey(s, keys, values))
			}
			want := slices.Clone(cells)
			for i, from := range stableOrder(tabulate(n, func(i int) uint32 { return cells[3*i] }), compare) {
				want[3*i], want[3*i+2] = cells[3*from], cells[3*from+2]
			}
			sameBits(t, "matrix", download(t, matrix), want)
		}
	})
}

func checkArg[K any](t *testing.T, s Sorter, keys []K, stride int, compare func(a, b K) int, sort func(grain.View1[K], grain.View1[int]) error) {
	t.Helper()
	want := slices.Repeat([]int{-1}, stride*len(keys))
	k, perm := upload(t, s, "keys", keys), upload(t, s, "perm", want)
	must(t, sort(k, perm.Step(0, stride)))
	for i, from := range stableOrder(keys, compare) {
		want[stride*i] = from
	}
	sameBits(t, "perm", download(t, perm), want)
	sameBits(t, "keys", download(t, k), keys)
}

func TestArg(t *testing.T) {
	withEachVariety(t, func(t *testing.T, s Sorter) {
		for _, n := range []int{0, 1, 2, 9000} {
			for stride := 1; stride <= 2; stride++ {
				checkArg(t, s, tabulate(n, func(i int) uint32 { return uint32(hash(i) % 999) }), stride, cmp.Compare[uint32],
					func(k grain.View1[uint32], perm grain.View1[int]) error { return Arg(s, k, perm) })
			}
			checkArg(t, s, tabulate(n, func(i int) int64 { return int64(hash(i)) >> 52 }), 1, cmp.Compare[int64],
				func(k grain.View1[int64], perm grain.View1[int]) error { return Arg(s, k, perm) })
			checkArg(t, s, noise32(n), 1, coarse,
				func(k grain.View1[uint32], perm grain.View1[int]) error { return ArgFunc(s, k, perm, coarse) })
			middle := func(a, b [3]byte) int { return cmp.Compare(a[1], b[1]) }
			checkArg(t, s, tabulate(n, func(i int) [3]byte { return [3]byte{1: byte(hash(i))} }), 1, middle,
				func(k grain.View1[[3]byte], perm grain.View1[int]) error { return ArgFunc(s, k, perm, middle) })
		}
	})
}

func TestErrors(t *testing.T) {
	onEachSpace(t, func(t *testing.T, s Sorter) {
		data := []uint32{4, 3, 2, 1}
		keys, freed := upload(t, s, "keys", data), upload(t, s, "freed", data)
		freed.Free()
		wantError(t, ByKey(s, keys, upload(t, s, "short", data[:3])), `view "keys" has 4 elements, and view "short" has 3`)
		wantError(t, ByKey(s, keys, grain.View1[uint32]{}), "the lengths differ")
		wantError(t, ByKey(s, keys.Slice(0, 0, 2), keys.Slice(0, 1, 3)), `view "keys" overlaps view "keys"`)
		wantError(t, ByKeyFunc(s, keys, keys, coarse), "overlaps")
		wantError(t, ByKeyFunc(s, keys, grain.View1[None]{}, nil), "the comparison function is nil")
		wantError(t, ByKey(s, keys, freed), "used after Free")
		wantError(t, Arg(s, keys, upload(t, s, "perm", make([]int, 5))), "the lengths differ")
		if !s.space.IsHost() {
			wantError(t, ByKey(s, keys, grain.Wrap1(make([]uint32, 4))), "cannot touch")
		}
		sameBits(t, "keys", download(t, keys), data)

		err := ByKeyFunc(s, keys, grain.View1[None]{}, func(a, b uint32) int { panic("no order") })
		wantError(t, cmp.Or(err, s.space.Fence()), "no order")
	})
	if err := ByKey(On(nil), grain.Wrap1([]uint32{2, 1}), grain.View1[None]{}); err == nil {
		t.Error("a sort on a nil space succeeded")
	}
}

func TestSortsAtOnce(t *testing.T) {
	onEachSpace(t, func(t *testing.T, s Sorter) {
		const n = 20_000
		s.bucket = 2000
		original := noise32(n)
		var keys, values [4]grain.View1[uint32]
		var errs [4]error
		var wg sync.WaitGroup
		for i := range keys {
			keys[i], values[i] = upload(t, s, "keys", original), upload(t, s, "values", indices[uint32](n))
			wg.Go(func() { errs[i] = ByKey(s, keys[i], values[i]) })
		}
		wg.Wait()
		for i := range keys {
			must(t, errs[i])
			sameBits(t, "keys", download(t, keys[i]), slices.Sorted(slices.Values(original)))
			samePairs(t, keys[i], values[i], original)
		}
	})
}

func TestHostMemory(t *testing.T) {
	onEachSpace(t, func(t *testing.T, s Sorter) {
		if !s.space.IsHost() || !s.compiled() {
			t.Skip("this measures Go's heap, under compiled kernels")
		}
		defer debug.SetGCPercent(debug.SetGCPercent(-1))
		const n, bytes = 1 << 21, 8 << 21
		original := noise32(n)
		allocated := func() uint64 {
			keys, values := upload(t, s, "keys", original), upload(t, s, "values", original)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			must(t, ByKey(s, keys, values))
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		allocated() // compiles
		runtime.GC()
		if got := allocated(); got < bytes || got > bytes+bytes/20 {
			t.Errorf("after a collection, a sort of %d bytes allocated %d", bytes, got)
		}
		if got := allocated(); got > bytes/20 {
			t.Errorf("the next sort allocated %d bytes", got)
		}
	})
}

// The keys are a closed form, so that a kernel can check them, and there are more than 32 bits can count.
func TestHuge(t *testing.T) {
	onEachSpace(t, func(t *testing.T, s Sorter) {
		if os.Getenv("GRAIN_TEST_HUGE") == "" || !s.compiled() || s.space.Concurrency() == 1 {
			t.Skip("this needs 17 GiB, compiled kernels and several threads: set GRAIN_TEST_HUGE=1")
		}
		const each = 1<<16 + 3
		keys, err := grain.NewView1[uint16](s.space, "keys", each<<16)
		must(t, err)
		defer keys.Free()
		for _, byFunc := range []bool{false, true} {
			t.Run(fmt.Sprint("comparator=", byFunc), func(t *testing.T) {
				must(t, grain.For(s.space, keys.Range(), func(i int) { keys.Set(i, uint16(i*40503)) }))
				if byFunc {
					must(t, ByKeyFunc(s, keys, grain.View1[None]{}, cmp.Compare[uint16]))
				} else {
					must(t, ByKey(s, keys, grain.View1[None]{}))
				}
				ok, err := grain.Reduce(s.space, keys.Range(), grain.All(), func(i int) bool { return int(keys.At(i)) == i/each })
				must(t, err)
				if !ok {
					t.Error("the keys are not in order")
				}
			})
		}
	})
}

func TestShapesFit(t *testing.T) {
	for bytes := 1; bytes <= maxKeySize; bytes++ {
		block, merge := tuned.mergeShapes(bytes)
		shapes := []shape{block, merge}
		if bytes <= 8+maxValueSize {
			shapes = append(shapes, tuned.sweepShape(bytes))
		}
		for _, h := range shapes {
			if h.items < 1 || h.items > maxItems || h.tile() > math.MaxUint16 || h.threads < radix {
				t.Errorf("for %d bytes, the kernels cannot hold the shape %+v", bytes, h)
			}
		}
	}
}
