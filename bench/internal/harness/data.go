package harness

import (
	"runtime"
	"sync"
)

// Bits returns element i of random stream s. It is a pure function, so checks compute their inputs again on the host.
func Bits(s, i int) uint64 {
	z := uint64(i+1)*0x9e3779b97f4a7c15 + uint64(s)*0xd1342543de82ef95
	z = (z ^ z>>32) * 0xd6e8feb86659fd93
	z = (z ^ z>>32) * 0xd6e8feb86659fd93
	return z ^ z>>32
}

// Uniform returns element i of stream s as a number in [0, 1).
func Uniform(s, i int) float64 { return float64(int64(Bits(s, i)>>11)) * 0x1p-53 }

// InParts cuts [0, n) into one part for each CPU, and returns f of each, in order.
// Checks use it rather than grain, which is what they are checking.
func InParts[T any](n int, f func(lo, hi int) T) []T {
	results := make([]T, runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	for p := range results {
		wg.Go(func() { results[p] = f(p*n/len(results), (p+1)*n/len(results)) })
	}
	wg.Wait()
	return results
}
