//go:build long

package faults

import (
	"testing"

	"github.com/grainhpc/grain"
)

func mix(x int) int { return x*x ^ x>>7 }

// nest returns wrap applied to mix so many times.
func nest(times int, wrap func(f func(int) int) func(int) int) func(int) int {
	f := mix
	for range times {
		f = wrap(f)
	}
	return f
}

func once(f func(int) int) func(int) int  { return func(x int) int { return f(x) + 1 } }
func twice(f func(int) int) func(int) int { return func(x int) int { return f(f(x)) } }

func twiceAndMore(f func(int) int) func(int) int {
	return func(x int) int {
		x = f(f(x))
		for range 8 {
			x = x*x ^ x>>7
		}
		return x
	}
}

// twiceInVain leaves no operation behind, so only the calls can be counted.
func twiceInVain(f func(int) int) func(int) int {
	return func(x int) int { f(0); f(0); return x }
}

func looped(f func(int) int) func(int) int {
	return func(x int) int {
		for n := x & 1; n >= 0; n-- {
			x = f(x)
		}
		return x
	}
}

// unrollable could be unrolled into a billion turns, none of which leaves an operation behind.
func unrollable(x int) int {
	if x >= 0 {
		return x
	}
	for range 32 {
		for range 32 {
			for range 32 {
				for range 32 {
					for range 32 {
						for range 32 {
							x = 1
						}
					}
				}
			}
		}
	}
	return x
}

type (
	wide1 struct{ A, B, C, D, E, F, G, H int8 }
	wide2 struct{ A, B, C, D, E, F, G, H wide1 }
	wide3 struct{ A, B, C, D, E, F, G, H wide2 }
	wide4 struct{ A, B, C, D, E, F, G, H wide3 }
	wide5 struct{ A, B, C, D, E, F, G, H wide4 }
	wide6 struct{ A, B, C, D, E, F, G, H wide5 }
	wide7 struct{ A, B, C, D, E, F, G, H wide6 }
	wide8 struct{ A, B, C, D, E, F, G, H wide7 }
)

// A kernel that is far past a limit would take years to inline, so these tests end only if it is refused on the way.
func TestKernelsPastTheLimits(t *testing.T) {
	needCompiled(t)
	s := open(t, "serial")
	wide := make([]wide8, 2)
	for name, c := range map[string]struct {
		f    func(int) int
		want string
	}{
		"deep":                {nest(10_000, once), "nested more than 200 deep"},
		"large":               {nest(12, twiceAndMore), "past the limit of 100000"},
		"exponential":         {nest(60, twice), "100000 calls once they are inlined"},
		"exponential in vain": {nest(60, twiceInVain), "100000 calls once they are inlined"},
		"local array":         {func(x int) int { var a [1 << 30]int; a[x] = 1; return a[x/2] }, "bytes of local arrays"},
		"wide struct":         {func(x int) int { w := wide[x]; w.A.A.A.A.A.A.A.A++; wide[1-x] = w; return x }, "a struct of 16777216 fields"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := apply(s, c.f)
			failsWith(t, err, c.want, "limits_test.go:")
		})
	}
	works(t, s)
}

func TestKernelsWithinTheLimits(t *testing.T) {
	s := open(t, "serial")
	for name, f := range map[string]func(int) int{
		"deep":       nest(180, once),
		"large":      nest(7, twice),
		"loops":      nest(16, looped),
		"unrollable": unrollable,
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := apply(s, f); err != nil || got != [2]int{f(0), f(1)} {
				t.Errorf("got %d, %v; want %d and %d", got, err, f(0), f(1))
			}
		})
	}
}

func apply(s *grain.Space, f func(int) int) ([2]int, error) {
	results := make([]int, 2)
	err := grain.For(s, grain.Range(0, 2), func(i int) { results[i] = f(i) })
	return [2]int(results), err
}
