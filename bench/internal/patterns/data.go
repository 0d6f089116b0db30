// Package patterns has the rows of the patterns, the libraries and a few small applications. A file is a group.
package patterns

import (
	"math"
	"slices"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

// randomVector returns the first n elements of stream s.
func randomVector(b *harness.Bench, label string, n, s int) grain.View1[float64] {
	v := harness.Must(grain.NewView1[float64](b.Space, label, n))
	harness.Check(grain.For(b.Space, v.Range(), func(i int) { v.Set(i, harness.Uniform(s, i)) }))
	return v
}

// near is false for NaN.
func near(got, want float64) bool { return math.Abs(got-want) <= 1e-10*math.Abs(want) }

// every reports whether ok holds for all of [0, n).
func every(n int, ok func(i int) bool) bool {
	return !slices.Contains(harness.InParts(n, func(lo, hi int) bool {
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
	for _, part := range harness.InParts(n, func(lo, hi int) (part float64) {
		for i := lo; i < hi; i++ {
			part += f(i)
		}
		return part
	}) {
		sum += part
	}
	return sum
}
