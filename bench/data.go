package main

import (
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/grainhpc/grain"
)

// bits returns element i of random stream s. It is a pure function, so checks compute their inputs again on the host.
func bits(s, i int) uint64 {
	z := uint64(i+1)*0x9e3779b97f4a7c15 + uint64(s)*0xd1342543de82ef95
	z = (z ^ z>>32) * 0xd6e8feb86659fd93
	z = (z ^ z>>32) * 0xd6e8feb86659fd93
	return z ^ z>>32
}

// uniform returns element i of stream s as a number in [0, 1).
func uniform(s, i int) float64 { return float64(int64(bits(s, i)>>11)) * 0x1p-53 }

// randomVector returns the first n elements of stream s.
func (b *bench) randomVector(label string, n, s int) grain.View1[float64] {
	v := must(grain.NewView1[float64](b.space, label, n))
	check(grain.For(b.space, v.Range(), func(i int) { v.Set(i, uniform(s, i)) }))
	return v
}

// near is false for NaN.
func near(got, want float64) bool { return math.Abs(got-want) <= 1e-10*math.Abs(want) }

// inParts cuts [0, n) into one part for each CPU, and returns f of each, in order.
// Checks use it rather than grain, which is what they are checking.
func inParts[T any](n int, f func(lo, hi int) T) []T {
	results := make([]T, runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	for p := range results {
		wg.Go(func() { results[p] = f(p*n/len(results), (p+1)*n/len(results)) })
	}
	wg.Wait()
	return results
}

// every reports whether ok holds for all of [0, n).
func every(n int, ok func(i int) bool) bool {
	return !slices.Contains(inParts(n, func(lo, hi int) bool {
		for i := lo; i < hi; i++ {
			if !ok(i) {
				return false
			}
		}
		return true
	}), false)
}

// total returns the sum of f over [0, n). Its rounding, about √n units in the last place, is far within what near allows.
func total(n int, f func(i int) float64) float64 {
	sum := 0.0
	for _, part := range inParts(n, func(lo, hi int) (part float64) {
		for i := lo; i < hi; i++ {
			part += f(i)
		}
		return part
	}) {
		sum += part
	}
	return sum
}
