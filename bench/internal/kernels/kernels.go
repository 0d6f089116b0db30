// Package kernels has rows of the kinds of kernel in Rodinia, Parboil, HeCBench, CloverLeaf, LULESH and miniWeather.
//
// Each is written as a scientist would write it, with default policies, and has a twin in the file of the same name in
// peers/kokkos/kernels. The twins have the same algorithm, sizes, data and layouts, and the same values are constants in both.
// A name that ends in 0 is the function that gives a view's initial elements, from which plain Go computes the reference.
package kernels

import (
	"fmt"
	"math"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

// A result is what a kernel's row shows.
type result struct {
	seconds float64
	work    int // bytes or items in each run
	unit    string
	verdict
}

// register adds a group of one row.
func register(name string, kernel func(*harness.Bench) result) {
	harness.Register(name, func(b *harness.Bench) {
		r := kernel(b)
		b.Report(name, r.seconds, r.work, r.unit, r.ok, fmt.Sprintf("checksum %.9g", r.checksum))
	})
}

// A verdict says whether a kernel's output is right. Its checksum lets the comparison see that the twins computed the same thing.
type verdict struct {
	ok       bool
	checksum float64
}

// mostSamples bounds the cost of a reference, which for a whole output would take far longer than the benchmark.
const mostSamples = 4096

// verify compares the n numbers of an output with their reference: all of them, or the first, the last and a random sample.
// Integers must be equal. The error allowed in a float is relative to the largest in the sample, since sums may cancel.
func verify[T grain.Number](n int, at func(p int) (got, want T)) verdict {
	samples := make([][2]float64, min(n, mostSamples))
	harness.InParts(len(samples), func(lo, hi int) struct{} {
		for s := lo; s < hi; s++ {
			got, want := at(samplePlace(s, n))
			samples[s] = [2]float64{float64(got), float64(want)}
		}
		return struct{}{}
	})
	var worst, largest, checksum float64
	for s, sample := range samples {
		got, want := sample[0], sample[1]
		worst, largest = max(worst, math.Abs(got-want)), max(largest, math.Abs(want))
		checksum += math.Abs(got) * harness.Uniform(1, s)
	}
	return verdict{worst <= tolerance[T]()*largest && largest > 0 && !math.IsInf(largest, 0), checksum}
}

func samplePlace(s, n int) int {
	switch {
	case n <= mostSamples || s == 0:
		return s
	case s == 1:
		return n - 1
	}
	return int(harness.Bits(0, s) % uint64(n))
}

func tolerance[T grain.Number]() float64 {
	switch any(T(0)).(type) {
	case float64:
		return 1e-10
	case float32:
		return 1e-4
	}
	return 0
}
