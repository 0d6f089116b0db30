package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
)

type ints = grain.View1[int]

// A check that is wrongly proved away is memory corruption. These accesses are affine, or look it until something
// wraps, or are guarded by a condition that is nearly enough. Each is its own kernel, since one doubt keeps all checks.
var temptations = map[string]func(v ints, i, k int) int{
	"offset":       func(v ints, i, k int) int { return v.At(i + k) },
	"stencil":      func(v ints, i, _ int) int { return v.At(i-1) + v.At(i+1) },
	"scaled":       func(v ints, i, k int) int { return v.At(k * i) },
	"reversed":     func(v ints, i, k int) int { return v.At(v.Len() - k - i) },
	"square":       func(v ints, i, k int) int { return v.At(i * (k - i)) },
	"shifted":      func(v ints, i, k int) int { return v.At(i<<62>>62 + k) },
	"int8":         func(v ints, i, k int) int { return v.At(int(int8(i + k))) },
	"uint8":        func(v ints, i, k int) int { return v.At(int(uint8(i) - uint8(k))) },
	"int32":        func(v ints, i, k int) int { return v.At(int(int32(i)*int32(k)) / max(k, 1)) },
	"unsigned":     func(v ints, i, k int) int { return v.At(int(uint(i-k) / 2)) },
	"remainder":    func(v ints, i, k int) int { return v.At((i + k) % v.Len()) },
	"mask":         func(v ints, i, k int) int { return v.At(i&k | 1) },
	"clamped":      func(v ints, i, k int) int { return v.At(min(max(i+k, 0), v.Len())) },
	"absolute":     func(v ints, i, k int) int { return v.At(min(max(i+k, -(i+k)), 99)) },
	"loaded":       func(v ints, i, _ int) int { return v.At(v.At(i) + 1) },
	"part of view": func(v ints, i, k int) int { return v.Slice(0, 1, 99).Step(0, 2).At(i/2 + k) },
	"guard that wraps": func(v ints, i, k int) int {
		if i >= 0 && i+k < v.Len() && k >= 0 {
			return v.At(i)
		}
		return -1
	},
	"guard on a stale value": func(v ints, i, k int) int {
		if i < 0 || i >= v.Len() {
			return -1
		}
		if p := &i; i%8 == 3 {
			*p += k
		}
		return v.At(i)
	},
	"either guard": func(v ints, i, k int) int {
		if uint(i) < uint(v.Len()) || i == k {
			return v.At(i)
		}
		return -1
	},
	"inclusive loop": func(v ints, i, k int) (sum int) {
		for j := 0; j <= k&3; j++ {
			sum += v.At(i + j)
		}
		return sum
	},
	"loop that skips": func(v ints, i, k int) (sum int) {
		for j := 90; j < v.Len(); j++ {
			j += (i ^ k) & 2
			sum += v.At(j)
		}
		return sum
	},
	"loop that wraps": func(v ints, i, k int) (sum int) {
		for j := int8(i & 63); j < 100; j += int8(k&63 | 1) {
			sum += v.At(int(j))
		}
		return sum
	},
	"after a loop": func(v ints, i, k int) int {
		j := 0
		for j < v.Len() && j != i+k {
			j++
		}
		return v.At(j)
	},
}

func TestBoundsProver(t *testing.T) {
	ranges := [][2]int{
		{0, 100}, {0, 101}, {-1, 50}, {1, 99}, {0, 2}, {0, 34}, {0, 51}, {0, 256}, {0, 257},
		{1 << 32, 1<<32 + 9}, {math.MinInt, math.MinInt + 9}, {math.MaxInt - 9, math.MaxInt},
	}
	ks := []int{0, 1, -1, 2, 3, 33, 50, 100, 1 << 30, 1 << 32, -1 << 32, 1 << 62, math.MaxInt, math.MinInt}
	tests := map[string]test{}
	for name, access := range temptations {
		tests[name] = func(t *testing.T, s *grain.Space) {
			passed, failed := 0, 0
			for _, extent := range []int{100, 256} {
				plain, out := grain.Wrap1(sequence(extent)), zeros[int](t, s, "out", 257)
				// With a margin, an access that escapes its check gives a wrong result rather than a crash.
				v := upload(t, s, "v", tabulate(extent+600, func(i int) int { return i - 300 })).Slice(0, 300, 300+extent)
				for _, c := range cross(ranges, ks) {
					lo, hi, k := c.A[0], c.A[1], c.B
					err := wait(s, grain.For(s, grain.Range(lo, hi), func(i int) { out.Set(i-lo, access(v, i, k)) }))
					got, _ := err.(*grain.KernelError)
					want, faults, matched := make([]int, hi-lo), 0, false
					for i := lo; i < hi && !matched; i++ {
						if e := boundsFailure(func() { want[i-lo] = access(plain, i, k) }); e != nil {
							faults++
							matched = got != nil && slices.Equal(got.Index, e.Index) && slices.Equal(got.Extent, e.Extent)
						}
					}
					switch {
					case matched:
						failed++
					case faults > 0 || err != nil:
						t.Fatalf("extent %d, range %v, k = %d: got error %v, which is not among plain Go's %d", extent, c.A, k, err, faults)
					default:
						passed++
						equal(t, download(t, out)[:hi-lo], want, "extent %d, range %v, k = %d", extent, c.A, k)
					}
				}
			}
			if passed == 0 || failed == 0 {
				t.Errorf("%d launches passed and %d failed: the table should have some of each", passed, failed)
			}
		}
	}
	eachOf(t, tests)
}

// boundsFailure returns what host code panics with when it misuses a view, or nil.
func boundsFailure(f func()) (e *grain.KernelError) {
	defer func() {
		if value := recover(); value != nil {
			e = value.(*grain.KernelError)
		}
	}()
	f()
	return nil
}

// Dimensions that are contiguous may run as one, but each index still has its own extent.
func TestBoundsInEachDimension(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		for _, layout := range layouts {
			v := try(grain.NewView3[int32](s, "v", 9, 10, 11, layout)).must(t)
			launch := func(lo, hi [3]int) error {
				return grain.For(s, grain.MDRange(lo, hi), func(p [3]int) { v.Set(p[0], p[1], p[2], 1) })
			}
			must(t, wait(s, launch([3]int{}, v.Shape())))
			for d := range 3 {
				lo, hi := [3]int{1, 1, 1}, [3]int{8, 9, 10}
				hi[d] += 2
				e := failure(t, s, launch(lo, hi))
				equal(t, [2][]int{e.Index[d : d+1], e.Extent}, [2][]int{{9 + d}, {9, 10, 11}}, "%v, past dimension %d", layout, d)
				lo[d], hi[d] = -1, 5
				equal(t, failure(t, s, launch(lo, hi)).Index[d], -1, "%v, before dimension %d", layout, d)
			}
		}
	})
}
