package conformance

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/grainhpc/grain"
	"pgregory.net/rapid"
)

func TestChunkAndDynamic(t *testing.T) {
	property(t, func(t *rapid.T, s *grain.Space) {
		lo, n := rapid.IntRange(-1000, 1000).Draw(t, "lo"), rapid.IntRange(0, 20_000).Draw(t, "n")
		p := grain.Range(lo, lo+n)
		if chunk := rapid.SampledFrom([]int{1, 0, 3, 64, 1001, math.MaxInt}).Draw(t, "chunk"); chunk > 0 {
			p = p.Chunk(chunk)
		}
		if rapid.Bool().Draw(t, "dynamic") {
			p = p.Dynamic()
		}
		v := zeros[int](t, s, "v", n)
		must(t, grain.For(s, p, func(i int) { *v.Ptr(i - lo) += i - lo + 1 }))
		equalLong(t, download(t, v), sequence(n + 1)[1:], "For")
		sum := func(s *grain.Space) float64 {
			return try(grain.Reduce(s, p, grain.Sum[float64](), func(i int) float64 { return 1 / float64(v.At(i-lo)) })).must(t)
		}
		got, want := sum(s), exactly(tabulate(n, func(i int) float64 { return 1 / float64(i+1) }))
		if !(math.Abs(got-want) < 1e-11) {
			t.Fatalf("the sum is %v, want %v", got, want)
		}
		equal(t, sum(s), got, "the sum, a second time")
	})
}

// stir is a step that does not commute with the same step for another k.
func stir(s *grain.Space, v grain.View1[uint64], k int) error {
	return grain.For(s, v.Range(), func(i int) { v.Set(i, hash(int(v.At(i))+i+k)) })
}

func stirred(n, steps int) []uint64 {
	return tabulate(n, func(i int) (x uint64) {
		for k := range steps {
			x = hash(int(x) + i + k)
		}
		return x
	})
}

func TestWorkRunsInOrder(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		const n, steps = 5000, 100
		a, b := zeros[uint64](t, s, "a", n), zeros[uint64](t, s, "b", n)
		for k := range steps {
			must(t, stir(s, a, k))
			must(t, grain.Copy(s, b, a))
			must(t, grain.Fill(s, a, 0))
			a, b = b, a
		}
		equalLong(t, download(t, a), stirred(n, steps), "the result")
	})
}

func TestAfter(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		const n, steps = 100_000, 20
		v := zeros[uint64](t, s, "v", n)
		ring := []*grain.Space{s, stream(t, s), stream(t, s)}
		for k := range steps {
			must(t, stir(ring[k%3], v, k))
			must(t, ring[(k+1)%3].After(ring[k%3]))
		}
		must(t, s.After(ring[steps%3]))
		must(t, s.After(s))
		equalLong(t, download(t, v), stirred(n, steps), "the result")
	})
}

func TestGoroutinesShareASpace(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		var wg sync.WaitGroup
		defer wg.Wait()
		for g := range 8 {
			// Half of them have a stream of their own, and fail on it, which the others must not see.
			own, n := g%2 == 1, 1000+777*g
			q := s
			if own {
				q = stream(t, s)
			}
			wg.Go(func() {
				t.Run("goroutine", func(t *testing.T) {
					for range 10 {
						v := zeros[uint64](t, q, "v", n)
						must(t, stir(q, v, 0))
						before, sum := prefixesOf(stirred(n, 1), 0, add)
						equal(t, scanInPlace(t, q, grain.Sum[uint64](), v), sum, "the total")
						equal(t, reduced(t, q, grain.Sum[uint64](), download(t, v)), total(before), "the sum of the prefixes")
						if own {
							e := failure(t, q, grain.For(q, grain.Range(0, n+1), func(i int) { v.Set(i, 0) }))
							equal(t, e.Index, []int{n}, "the failed index")
						}
						v.Free()
					}
				})
			})
		}
	})
}

// Nothing but the queued launches refers to the views and slices that they read.
func TestLaunchKeepsItsCapturesAlive(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		const n, steps = 50_000, 10
		sums := zeros[int](t, s, "sums", n)
		for k := range steps {
			v, host := upload(t, s, "v", slices.Repeat([]int{k}, n)), slices.Repeat([]int{100}, n)
			must(t, grain.For(s, v.Range(), func(i int) { *sums.Ptr(i) += v.At(i) + host[i] }))
			runtime.GC()
		}
		equalLong(t, download(t, sums), slices.Repeat([]int{100*steps + steps*(steps-1)/2}, n), "the sums")
	})
}

func TestRepeatedLaunchAllocatesNothing(t *testing.T) {
	alone(t, func(t *testing.T, s *grain.Space) {
		needCompiled(t, s)
		if s.Name() == "check" {
			t.Skip("check keeps a description of each launch")
		}
		v, m := zeros[float64](t, s, "v", 10_000), try(grain.NewView2[float64](s, "m", 100, 100)).must(t)
		sum, result, bins, step := grain.Sum[float64](), try(grain.NewView0[float64](s, "result")).must(t), zeros[float64](t, s, "bins", 4), 0.0
		body, body2 := func(i int) { *v.Ptr(i) += step }, func(i, j int) { m.Set(i, j, step) }
		value, emit := func(i int) float64 { return v.At(i) }, func(i int, _, x float64) { v.Set(i, x) }
		count := func(i int, acc []float64) { acc[i%4]++ }
		for name, launch := range map[string]func() error{
			"For":         func() error { return grain.For(s, v.Range(), body) },
			"For2":        func() error { return grain.For2(s, m.Range(), body2) },
			"Reduce":      func() error { return try(grain.Reduce(s, v.Range(), sum, value)).err },
			"ReduceInto":  func() error { return grain.ReduceInto(s, v.Range(), sum, result, value) },
			"ReduceArray": func() error { return grain.ReduceArray(s, v.Range(), sum, bins, count) },
			"Scan":        func() error { return try(grain.Scan(s, v.Range(), sum, value, emit)).err },
		} {
			once := func() {
				step++
				if err := wait(s, launch()); err != nil {
					t.Fatal(err)
				}
			}
			if strings.HasPrefix(s.Name(), "vulkan") { // its driver compiles again for each shape of group that is tried
				for range 100 {
					once()
				}
			}
			if allocations := testing.AllocsPerRun(50, once); allocations != 0 {
				t.Errorf("%s allocates %v times a launch", name, allocations)
			}
		}
	})
}
