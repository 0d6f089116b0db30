//go:build long

package faults

import (
	"cmp"
	"os"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/algo"
	"github.com/grainhpc/grain/graintest"
)

func TestSecondSortAllocatesNothingOnTheDevice(t *testing.T) {
	const n = 10_007 // a prime, so that the keys below are a permutation
	shuffled := make([]int, n)
	for i := range shuffled {
		shuffled[i] = i * 7919 % n
	}
	sorted := grain.Wrap1(slices.Sorted(slices.Values(shuffled)))
	each(t, []string{"omp", "cuda", "vulkan"}, func(t *testing.T, name string) {
		s := open(t, name)
		keys, err := grain.NewView1[int](s, "keys", n)
		must(t, err)
		for kind, sort := range map[string]func() error{
			"radix": func() error { return algo.Sort(s, keys) },
			"merge": func() error { return algo.SortFunc(s, keys, cmp.Compare[int]) },
		} {
			if name == "omp" && kind == "radix" && os.Getenv("GRAIN_TEST_LARGE") == "" {
				continue // its kernels are slow to compile there
			}
			var blocks, bytes [3]int
			for i := range blocks {
				must(t, grain.Copy(s, keys, grain.Wrap1(shuffled)))
				must(t, sort())
				blocks[i], bytes[i] = held(t, s)
				graintest.Equal(t, keys, sorted)
			}
			if bytes[0] < 2*8*n || slices.Max(blocks[:]) != blocks[0] || slices.Max(bytes[:]) != bytes[0] {
				t.Errorf("after each %s sort the device holds %v blocks, of %v bytes", kind, blocks, bytes)
			}
		}
	})
}
