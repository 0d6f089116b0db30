package fixed

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/container"
	"github.com/grainhpc/grain/internal/test/testspace"
)

// A line of the cache holds five elements of 12 bytes, which is no count of lanes.
func TestStoresOfTriples(t *testing.T) {
	f := func(x float64) [3]float32 {
		y := math.Sqrt(x) + 1
		return [3]float32{float32(x), float32(y), float32(y / (x + 2))}
	}
	testspace.Run(t, func(t *testing.T, s *grain.Space) {
		got := make([][3]float32, 100)
		must(t, grain.For(s, grain.Range(0, len(got)), func(i int) { got[i] = f(float64(i)) }))
		for i := range got {
			if want := f(float64(i)); got[i] != want {
				t.Fatalf("point %d stores %v, want %v", i, got[i], want)
			}
		}
	})
}

// The lanes load from one of two places, and the distance to each is itself loaded, or is a quotient.
func TestForkedLoadsThroughStatements(t *testing.T) {
	values, reach := make([]float64, 120), []int{1, 3}
	for i := range values {
		values[i] = float64(i * i % 7)
	}
	asPlainGo(t, func(i int) int {
		side := pick(values[i] > 2, 1, 0)
		x := values[i+side+reach[side]] + values[i+side+side*9/reach[1]]
		return int(math.Float64bits(math.Sqrt(math.Sqrt(x)+1) / 3))
	})
}

// Rows whose loops share loads must not be interleaved if they add to their worker's copy of a target.
func TestScatterFromRowsThatShareLoads(t *testing.T) {
	const n, turns = 64, 16
	a, b := make([]int, n*turns), make([]int, turns*n)
	for i := range a {
		a[i], b[i] = i%5, i%7
	}
	left, right := grain.Wrap2(a, n, turns), grain.Wrap2(b, turns, n)
	product := func(left, right grain.View2[int], i, j int) (sum int) {
		for k := range left.Extent(1) {
			sum += left.At(i, k) * right.At(k, j)
		}
		return sum
	}
	want := make([]int, 4)
	for p := range n * n {
		want[product(left, right, p/n, p%n)&3]++
	}
	testspace.Run(t, func(t *testing.T, s *grain.Space) {
		left, right := upload2(t, s, left), upload2(t, s, right)
		counts, err := grain.NewView1[int](s, "counts", len(want))
		must(t, err)
		scatter, err := container.NewScatter1(s, counts)
		must(t, err)
		must(t, grain.For2(s, grain.MDRange([2]int{}, [2]int{n, n}), func(i, j int) { scatter.Add(product(left, right, i, j)&3, 1) }))
		got, err := counts.Download()
		if must(t, err); !slices.Equal(got, want) {
			t.Errorf("the counts are %v, want %v", got, want)
		}
	})
}

func upload2[T any](t *testing.T, s *grain.Space, from grain.View2[T]) grain.View2[T] {
	v, err := grain.NewView2[T](s, "matrix", from.Extent(0), from.Extent(1))
	must(t, err)
	must(t, grain.Copy(s, v, from))
	return v
}

// The most negative step has no magnitude, and takes a negative counter round to the top.
func TestCheckInLoopWhoseStepWraps(t *testing.T) {
	testspace.Run(t, func(t *testing.T, s *grain.Space) {
		values, sums := make([]int, 20), make([]int, 1)
		first, limit, most := len(values)-25, len(values)-30, len(values)
		err := grain.For(s, grain.Range(0, 1), func(i int) {
			for k := first; k > limit; k += math.MinInt64 {
				if sums[i] += values[k+10] + 1; sums[i] > most {
					break
				}
			}
		})
		var failure *grain.KernelError
		if err = errors.Join(err, s.Fence()); !errors.As(err, &failure) || !slices.Equal(failure.Index, []int{math.MaxInt64 - 4 + 10 - 1<<64}) {
			t.Errorf("got %v, want the index of the second turn to be out of range", err)
		}
	})
}

// Each condition uses both of those before it, so there are 2⁴⁸ paths from the last to the first.
func TestConditionsThatShareOperands(t *testing.T) {
	limit := []int{100}
	asPlainGo(t, func(i int) int {
		x, y := i >= 0, i < limit[0]
		for j := range 6 {
			for k := range 8 {
				x, y = x && y && i != -1-k-8*j, y && x && i > -1-k-8*j
			}
		}
		grain.Require(x && y, "both hold")
		return int(math.Float64bits(math.Sqrt(math.Sqrt(float64(i))) / 3))
	})
}

// The lanes have a quick way and a slow one through the clamped index, and both end in the failure.
func TestAPointThatAlwaysFailsAfterAClampedIndex(t *testing.T) {
	testspace.Run(t, func(t *testing.T, s *grain.Space) {
		x, y := make([]int, 100), make([]int, 100)
		err := grain.For(s, grain.Range(0, len(x)), func(i int) {
			count := -1
			y[i] = x[max(i-1, 0)]
			y[i] >>= count
		})
		if failure, ok := errors.AsType[*grain.KernelError](errors.Join(err, s.Fence())); !ok || failure.Reason != "negative shift amount" {
			t.Errorf("got %v, want a negative shift", err)
		}
	})
}

// The loop loads what it has stored, through a pointer of which each lane has its own.
func TestLoopStoresThroughALanesPointer(t *testing.T) {
	const n, stride = 64, 7
	turns := 5
	sum := func(from, to *float64) (sum float64) {
		for range turns {
			sum += math.Sqrt(*from) / 3
			*to = math.Floor(math.Sqrt(sum+1) * 7)
		}
		return sum
	}
	for name, body := range map[string]func(a, out []float64) func(int){
		"chosen": func(a, out []float64) func(int) {
			other := make([]float64, len(a))
			return func(i int) {
				to := &a[stride*i]
				if out[i] > 1 {
					to = &other[stride*i]
				}
				out[i] = sum(&a[stride*i], to)
			}
		},
		"loaded": func(a, out []float64) func(int) {
			rows := slices.Collect(slices.Chunk(a, stride))
			return func(i int) { out[i] = sum(&a[stride*i], &rows[i][0]) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			want := make([]float64, n)
			for i, f := 0, body(make([]float64, n*stride), want); i < n; i++ {
				f(i)
			}
			testspace.Run(t, func(t *testing.T, s *grain.Space) {
				got := make([]float64, n)
				must(t, grain.For(s, grain.Range(0, n), body(make([]float64, n*stride), got)))
				if !slices.Equal(got, want) {
					t.Errorf("got %v, want %v", got, want)
				}
			})
		})
	}
}
