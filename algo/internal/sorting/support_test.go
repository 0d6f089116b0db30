//go:build long

package sorting

import (
	"bytes"
	"cmp"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
)

// onEachSpace runs f with the sorter of every space.
func onEachSpace(t *testing.T, f func(t *testing.T, s Sorter)) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) { f(t, On(s)) })
}

// withEachSorter is onEachSpace, but also runs a device's algorithms on a host space with several workers.
// Their warps have one thread there, and only a few of their teams run at once.
func withEachSorter(t *testing.T, f func(t *testing.T, s Sorter)) {
	onEachSpace(t, func(t *testing.T, s Sorter) {
		f(t, s)
		if s.space.IsHost() && s.space.Concurrency() > 1 {
			s.device = true
			t.Run("as a device", func(t *testing.T) { f(t, s) })
		}
	})
}

// withEachVariety is for a test of many types, each of which is a large kernel for the host's compiler if its teams take turns.
func withEachVariety(t *testing.T, f func(t *testing.T, s Sorter)) {
	if os.Getenv("GRAIN_TEST_LARGE") != "" {
		withEachSorter(t, f)
	} else {
		onEachSpace(t, f)
	}
}

// slow reports whether the threads of the sorter's teams take turns on the host, which only short inputs can afford.
func (s Sorter) slow() bool { return s.device && s.space.Capabilities().SerialTeams }

func (s Sorter) compiled() bool { return s.space.Capabilities().Compiled }

// long returns a length that takes the sorter through all its stages.
func (s Sorter) long() int {
	switch {
	case s.slow():
		return 13_001
	case s.device:
		return 1_500_007
	}
	return 140_003
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("the error is %v, want one with %q", err, text)
	}
}

func upload[T any](t testing.TB, s Sorter, label string, data []T) grain.View1[T] {
	t.Helper()
	v, err := grain.Upload(s.space, label, data)
	must(t, err)
	return v
}

func download[T any](t testing.TB, v grain.View1[T]) []T {
	t.Helper()
	data, err := v.Download()
	must(t, err)
	return data
}

func tabulate[T any](n int, f func(i int) T) []T {
	table := make([]T, n)
	for i := range table {
		table[i] = f(i)
	}
	return table
}

func indices[T grain.Integer](n int) []T { return tabulate(n, func(i int) T { return T(i) }) }

// hash is the finaliser of SplitMix64.
func hash(i int) uint64 {
	x := uint64(i) + 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// stableOrder returns the indices of keys in the order of the standard library's stable sort.
func stableOrder[K any](keys []K, compare func(a, b K) int) []int {
	order := indices[int](len(keys))
	slices.SortStableFunc(order, func(a, b int) int { return compare(keys[a], keys[b]) })
	return order
}

func gather[T any](data []T, order []int) []T {
	return tabulate(len(order), func(i int) T { return data[order[i]] })
}

// sameBits fails the test unless got and want, whose type has no padding, hold the same bytes.
func sameBits[T any](t *testing.T, what string, got, want []T) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d elements, want %d", what, len(got), len(want))
	}
	raw := func(p *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(p)), sizeOf[T]()) }
	for i := range got {
		if !bytes.Equal(raw(&got[i]), raw(&want[i])) {
			t.Fatalf("%s: element %d of %d is %v, want %v", what, i, len(got), got[i], want[i])
		}
	}
}

// checkSort compares what sort does to the pairs with the stable order of compare.
func checkSort[K, V any](t *testing.T, s Sorter, what string, keys []K, values []V, compare func(a, b K) int, sort func(grain.View1[K], grain.View1[V]) error) {
	t.Helper()
	k, v := upload(t, s, "keys", keys), upload(t, s, "values", values)
	defer k.Free()
	defer v.Free()
	must(t, sort(k, v))
	order := stableOrder(keys, compare)
	sameBits(t, what+": keys", download(t, k), gather(keys, order))
	sameBits(t, what+": values", download(t, v), gather(values, order))
}

func checkByKey[K cmp.Ordered, V any](t *testing.T, s Sorter, what string, keys []K, values []V) {
	t.Helper()
	checkSort(t, s, what, keys, values, cmp.Compare[K], func(k grain.View1[K], v grain.View1[V]) error { return ByKey(s, k, v) })
}

func checkByKeyFunc[K, V any](t *testing.T, s Sorter, what string, keys []K, values []V, compare func(a, b K) int) {
	t.Helper()
	checkSort(t, s, what, keys, values, compare, func(k grain.View1[K], v grain.View1[V]) error { return ByKeyFunc(s, k, v, compare) })
}

// distributions give the bits of key i of n.
var distributions = []struct {
	name string
	key  func(i, n int) uint64
}{
	{"uniform", func(i, n int) uint64 { return hash(i + n) }},
	{"sorted", func(i, n int) uint64 { return uint64(i) }},
	{"reversed", func(i, n int) uint64 { return uint64(n - i) }},
	{"constant", func(i, n int) uint64 { return 0x0123456789abcdef }},
	{"few values", func(i, n int) uint64 { return hash(int(hash(i) % 5)) }},
	{"some values", func(i, n int) uint64 { return hash(int(hash(i) % uint64(n/40+1))) }},
	{"one digit", func(i, n int) uint64 { return hash(i) & 0xff00 }},
	{"three digits", func(i, n int) uint64 { return hash(i) & 0xff00_0000_00ff_00ff }},
	{"round zero", func(i, n int) uint64 { return hash(i)%2001 - 1000 }},
	{"any magnitude", func(i, n int) uint64 { return hash(i) >> (hash(i+n) % 64) }},
	{"sparse bits", func(i, n int) uint64 { return hash(i) & hash(i+n) & hash(i+2*n) & hash(i+3*n) }},
	{"one outlier", func(i, n int) uint64 { return hash(i)&0xfffff | uint64(maskOf(i == n/2)) }},
	{"periodic", func(i, n int) uint64 { return uint64(i)<<53 | uint64(i)<<21&math.MaxUint32 }},
	{"fractions", func(i, n int) uint64 { return math.Float64bits(float64(hash(i)>>11) * 0x1p-53) }},
}

// around returns each size with its neighbours.
func around(sizes ...int) (all []int) {
	for _, n := range sizes {
		all = append(all, n-1, n, n+1)
	}
	return all
}
