package algo_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
	"pgregory.net/rapid"
)

// seedRapid makes the properties quick and repeatable, unless the command line says otherwise.
var seedRapid = sync.OnceFunc(func() {
	settings := map[string]string{"rapid.seed": "1", "rapid.checks": "40", "rapid.nofailfile": "true"}
	flag.Visit(func(f *flag.Flag) { delete(settings, f.Name) })
	for name, value := range settings {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
})

// forAll checks f on every space, for many of its random draws.
func forAll(t *testing.T, f func(t *rapid.T, s *grain.Space)) {
	seedRapid()
	graintest.Run(t, func(t *testing.T, s *grain.Space) { rapid.Check(t, func(t *rapid.T) { f(t, s) }) })
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func noError(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func errorWith(t failer, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got error %v, want one that mentions %q", err, word)
		}
	}
}

// sameValue compares as printed, so that NaNs are alike and zeros have their signs.
func sameValue[T comparable](t failer, what string, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

// holds checks the elements of v.
func holds[T comparable](t failer, v grain.View1[T], want []T) {
	t.Helper()
	got, err := v.Download()
	noError(t, err)
	sameValue(t, "the length of "+v.Label(), len(got), len(want))
	var zero T
	_, signed := any(zero).(float64)
	for i := range got {
		if got[i] != want[i] || signed && got[i] == zero {
			sameValue(t, fmt.Sprintf("%s[%d] of %d", v.Label(), i, len(got)), got[i], want[i])
		}
	}
}

func uploaded[T any](t failer, s *grain.Space, label string, data ...T) grain.View1[T] {
	t.Helper()
	v, err := grain.Upload(s, label, data)
	noError(t, err)
	return v
}

// A placement is the stride of all the views in one draw, which keeps down the kernels that are compiled.
type placement struct {
	t      *rapid.T
	s      *grain.Space
	stride int
}

func drawPlacement(t *rapid.T, s *grain.Space) placement {
	return placement{t, s, rapid.SampledFrom([]int{1, 3}).Draw(t, "stride")}
}

func place[T any](p placement, label string, data []T) grain.View1[T] {
	spread := make([]T, len(data)*p.stride)
	for i, x := range data {
		spread[i*p.stride] = x
	}
	return uploaded(p.t, p.s, label, spread...).Step(0, p.stride)
}

// drawLength favors the sides of powers of two, where vectors, warps and tiles end.
func drawLength(t *rapid.T) int {
	if rapid.IntRange(0, 3).Draw(t, "kind of length") == 0 {
		return rapid.IntRange(0, 3000).Draw(t, "length")
	}
	return 1<<rapid.SampledFrom([]int{0, 1, 3, 5, 8, 10, 11, 12, 13, 15}).Draw(t, "power") + rapid.IntRange(-1, 1).Draw(t, "side")
}

func drawSource(t *rapid.T) *rand.Rand {
	return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
}

// drawInts returns integers that are constant, few-valued or varied, and sorted, reversed or in no order.
func drawInts(t *rapid.T) []int {
	data, source := make([]int, drawLength(t)), drawSource(t)
	values := rapid.SampledFrom([]int{1, 3, 50, 1 << 20}).Draw(t, "values")
	for i := range data {
		data[i] = source.IntN(values) - values/2
	}
	if order := rapid.IntRange(0, 3).Draw(t, "order"); order > 1 {
		if slices.Sort(data); order == 3 {
			slices.Reverse(data)
		}
	}
	return data
}

// drawFloats is drawInts with a few of the values that break comparisons.
func drawFloats(t *rapid.T) []float64 {
	data, source := mapped(drawInts(t), func(x int) float64 { return float64(x) }), drawSource(t)
	odd := rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1)})
	for _, x := range rapid.SliceOfN(odd, 0, min(len(data), 4)).Draw(t, "odd values") {
		data[source.IntN(len(data))] = x
	}
	return data
}

// A tagged is a key with its first position, by which stability shows.
type tagged struct{ Key, From int32 }

func drawTagged(t *rapid.T, from int) []tagged {
	return mapped(drawInts(t), func(x int) tagged { from++; return tagged{int32(x), int32(from)} })
}

func compareTagged(a, b tagged) int { return int(a.Key) - int(b.Key) }

func mapped[A, B any](as []A, f func(A) B) []B {
	bs := make([]B, len(as))
	for i, a := range as {
		bs[i] = f(a)
	}
	return bs
}

func filtered[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(x T) bool { return !keep(x) })
}
