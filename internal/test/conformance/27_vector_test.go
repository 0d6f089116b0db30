package conformance

import (
	"math"
	"testing"

	"github.com/grainhpc/grain"
)

// These kernels have the indices and loops for which the host has a quicker way than lane by lane.
// Their numbers are small integers, so that fusion changes nothing.

// inBothWidths runs a scenario with narrow elements and with wide ones, since a vector then has different numbers of lanes.
func inBothWidths(t *testing.T, narrow, wide func(x *trial, n int)) {
	each(t, func(t *testing.T, s *grain.Space) {
		for _, n := range []int{1, 7, 33, 200, 1031} {
			both(t, s, func(x *trial) { narrow(x, n); wide(x, n) })
		}
	})
}

func bentIndices[T float](x *trial, n int) {
	in, out := view(x, "in", converted[T](noise(n, 100))), marked[T](x, "out", n)
	period, mask := min(n, 37), 1<<(int(math.Log2(float64(n))))-1
	x.For(n, func(i int) { out.Set(i, in.At(max(i-2, 0))+2*in.At(min(i+1, n-1))+4*in.At((i+n-1)%n)) })
	x.For(n, func(i int) {
		left, right := i-1, i+1
		if left < 0 {
			left = n - 1
		}
		if right >= n {
			right -= n
		}
		if i != n/2 && i > 2 {
			out.Set(i, in.At(left)-in.At(right))
		}
	})
	x.For(n, func(i int) {
		out.Set(i, in.At(i%period)+2*in.At(i/period)+4*in.At(i&mask)+8*in.At(i>>6)+in.At(max((i-40)%period, 0)))
	})
	x.For(n, func(i int) {
		var sum T
		for d := -period; d <= period; d++ {
			sum += in.At(min(max(i+d, 0), n-1))
		}
		out.Set(i, sum)
	})
}

func TestBentIndices(t *testing.T) { inBothWidths(t, bentIndices[float32], bentIndices[float64]) }

func scatteredIndices[T float](x *trial, n int) {
	in, out, order := view(x, "in", converted[T](noise(5*n+2, 100))), marked[T](x, "out", 5*n), view(x, "order", converted[int32](permutation(n)))
	heavy := func(v T) T { // enough work that vectors pay
		for range 12 {
			v = T(math.Abs(float64(v-50))) + 1
		}
		return v
	}
	x.For(n, func(i int) { out.Set(i, heavy(in.At(2*i+1))) })
	x.For(n, func(i int) {
		a, b := in.At(3*i+2), in.At(3*i)
		out.Set(3*i+1, heavy(a))
		out.Set(3*i, b)
		out.Set(3*i+2, a+b)
	})
	x.For(n, func(i int) { out.Set(5*i, heavy(in.At(4*i+1)+2*in.At(4*i+2)+4*in.At(4*i+5))) })
	x.For(n, func(i int) {
		if at := int(order.At(i)); in.At(i) > 30 {
			out.Set(at, heavy(heavy(heavy(in.At(at)))))
		}
	})
	x.For(n, func(i int) {
		upwind := i + 2
		if in.At(i) > 50 {
			upwind = i
		}
		out.Set(i, heavy(in.At(upwind)))
	})
}

func TestScatteredIndices(t *testing.T) {
	inBothWidths(t, scatteredIndices[float32], scatteredIndices[float64])
}

func localArrays[T float](x *trial, n int) {
	in, out := view(x, "in", converted[T](noise(n, 100))), marked[T](x, "out", n)
	length := min(n, 70)
	x.For(n, func(i int) {
		var window [70]T
		for k := range length {
			window[k] = in.At(i) + T(k)
		}
		for k := 1; k < length; k++ {
			if window[k] > 80 {
				window[k] -= window[k-1]
			}
		}
		out.Set(i, window[length/2]+window[i%length]+window[69])
	})
}

func TestLocalArraysInLanes(t *testing.T) {
	inBothWidths(t, localArrays[float32], localArrays[float64])
}

func rowLoops[T float](x *trial, n int) {
	const rows = 5
	in, out := view(x, "in", converted[T](noise(rows*n, 100))), marked[T](x, "out", rows*n)
	found, last := marked[int](x, "found", 3*rows), int32(n-1)
	x.For(rows, func(i int) {
		grain.AtomicFetchAdd(found.Ptr(i), 1) // which keeps the points out of lanes
		for j := range n {
			out.Set(i*n+j, 2*in.At(i*n+j))
		}
		for j := 1; j < n; j++ { // each turn needs the last one's store
			out.Set(i*n+j, max(out.At(i*n+j), out.At(i*n+j-1))-1)
		}
		large, largest, best, total := 3, T(-1), 0, T(0)
		for j := int32(0); j <= last; j++ {
			v := in.At(i*n + int(j))
			if v > 50 {
				large++
			}
			root := T(math.Sqrt(math.Sqrt(float64(v * v * v * v))))
			if total += root; root > largest {
				largest, best = root, int(j)
			}
		}
		found.Set(rows+i, large)
		found.Set(2*rows+i, best+int(total))
	})
}

func TestLoopsInLanes(t *testing.T) { inBothWidths(t, rowLoops[float32], rowLoops[float64]) }

func sharedLoads[T float](x *trial, n int) {
	rows, columns, depth := n%23, min(n, 75), 9
	a, b := view(x, "a", converted[T](noise(rows*depth+1, 10))), view(x, "b", converted[T](noise(depth*columns, 10)))
	c := marked[T](x, "c", rows*columns)
	x.For2(rows, columns, func(i, j int) {
		var sum T
		for k := range depth {
			if factor := a.At(i*depth + k); factor != 3 {
				sum += factor * b.At(k*columns+j)
			}
			sum -= b.At(k*columns + j)
		}
		*c.Ptr(i*columns + j) += sum
	})
}

func TestJammedRows(t *testing.T) { inBothWidths(t, sharedLoads[float32], sharedLoads[float64]) }

// Of a loop's checks, the one that fails is the first that would in Go.
func TestFailureInALoop(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		long, short := zeros[float64](t, s, "long", 100), zeros[float64](t, s, "short", 61)
		for _, c := range []struct {
			from, to, index int
			view            string
		}{{0, 200, 62, "short"}, {-1, 5, -1, "long"}, {29, 32, 62, "short"}, {100, math.MaxInt, 100, "long"}} {
			bounds := upload(t, s, "bounds", []int{c.from, c.to})
			e := failure(t, s, grain.For(s, grain.Range(0, 1), func(int) {
				for j := bounds.At(0); j < bounds.At(1); j++ {
					long.Set(j, 1)
					short.Set(2*j, 1)
				}
			}))
			if e.View != c.view || e.Index[0] != c.index {
				t.Errorf("from %d to %d: got %v, want index %d of %s", c.from, c.to, e, c.index, c.view)
			}
		}
	})
}
