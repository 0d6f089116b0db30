package conformance

import (
	"iter"
	"math"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/test/conformance/sample"
)

// seeds drive the tests of the language. Neighbours differ, so that the lanes of one vector take different paths.
var seeds = slices.Concat(sequence(40), noise(91, 1000))

// language checks f against plain Go at each seed.
func language[Out any](t *testing.T, f func(x int) Out) {
	t.Helper()
	each(t, func(t *testing.T, s *grain.Space) { agree(t, s, seeds, f) })
}

// A trace records the order of events, as the digits of a number.
type trace int

// note records an event, and returns v.
func note[T any](tr *trace, event int, v T) T {
	*tr = *tr*10 + trace(event)
	return v
}

func TestBranches(t *testing.T) {
	type results struct {
		Chain, Shadowed, Guarded int
		And, Or, Mixed           trace
		Value, Differ            bool
	}
	language(t, func(x int) (r results) {
		a, b, c := x&1 != 0, x&2 != 0, x&4 != 0
		if y := x % 7; y < 2 {
			r.Chain = y
		} else if z := y * y; z < 20 {
			r.Chain = z + y
		} else {
			x := -z
			r.Chain = x
		}
		r.Shadowed = x
		if d := x % 3; d != 0 && x/d > 10 || d == 0 && x > 20 {
			r.Guarded = 1
		}
		_ = note(&r.And, 1, a) && note(&r.And, 2, b) && note(&r.And, 3, c)
		_ = note(&r.Or, 1, a) || note(&r.Or, 2, b) || note(&r.Or, 3, c)
		r.Value = !(note(&r.Mixed, 1, a) || note(&r.Mixed, 2, b)) != (note(&r.Mixed, 3, c) && !note(&r.Mixed, 4, a))
		r.Differ = a != b == c
		return r
	})
}

func TestSwitch(t *testing.T) {
	type results struct {
		Tagged, Tagless, Broken, InLoop, Float, Array int
		Order                                         trace
	}
	language(t, func(x int) (r results) {
		switch y := x % 9; y {
		case 0, 4:
			r.Tagged += 1
			fallthrough
		default:
			r.Tagged += 10
			fallthrough
		case 1:
			r.Tagged += 100
		case 2:
		case 3, x / 9:
			r.Tagged += 1000
		}
		switch {
		case x > 500:
			r.Tagless = 1
		case x > 20, x%2 == 0:
			r.Tagless = 2
		}
		switch x & 1 {
		case 1:
			if x&2 != 0 {
				break
			}
			r.Broken = x
		}
	loop:
		for j := range 10 {
			switch (x + j) % 7 {
			case 0:
				continue
			case 1:
				if j > 3 {
					break loop
				}
			case 2:
				if j > 1 {
					break
				}
				r.InLoop += 100
			}
			r.InLoop += j
		}
		switch y := float64(x % 3); y / (y * -float64(x%2)) {
		case -1:
			r.Float = 1
		case math.Inf(-1), math.Inf(1):
			r.Float = 2
		//lint:ignore SA4012 that no value matches is what is tested
		case math.NaN():
			r.Float = 3
		}
		switch [2]int{x % 2, x % 3} {
		case [2]int{0, 0}, [2]int{1, 2}:
			r.Array = 1
		}
		switch note(&r.Order, 1, x%5) {
		case note(&r.Order, 2, 0), note(&r.Order, 3, 1):
		//lint:ignore ST1015 a default between cases is what is tested
		default:
			note(&r.Order, 9, 0)
		case note(&r.Order, 4, 2):
		}
		return r
	})
}

func TestLoops(t *testing.T) {
	type results struct{ Collatz, Down, Wrapping, Unsigned, Post, Fibonacci, Last, AtLimit, Triangle, Never int }
	language(t, func(x int) (r results) {
		for n := x + 1; n != 1; r.Collatz++ {
			if n%2 == 0 {
				n /= 2
				continue
			}
			n = 3*n + 1
		}
		for j := x; j >= -5; j -= 7 {
			r.Down += j
		}
		for j := int8(x); j > 0; j += 9 {
			r.Wrapping++
		}
		for j := uint16(x % 20); j < 100; j-- {
			r.Unsigned += int(j) + 1
		}
		for j := 0; j < x%30; j++ {
			if j%4 == 1 {
				j += x % 3
				continue
			}
			r.Post += j
		}
		for a, b, n := 0, 1, x%100; n > 0; a, b, n = b, a+b, n-1 {
			r.Fibonacci = a
		}
		for {
			if r.Last++; r.Last*r.Last > x {
				break
			}
		}
		for j := math.MaxInt - x%5; j > 0; j++ {
			r.AtLimit++
		}
		for j := range x % 9 {
			var fresh [2]int
			for k := j; k < 6; k++ {
				fresh[k&1] += k
			}
			r.Triangle += fresh[0] - 2*fresh[1]
		}
		for j := x; j < x-1; j++ {
			r.Never++
		}
		return r
	})
}

func firstFactors(n int) (int, int, bool) {
	for a := 2; a < 12; a++ {
		for b := a; a*b <= n; b++ {
			if a*b == n {
				return a, b, true
			}
		}
	}
	return 1, n, false
}

func TestLabels(t *testing.T) {
	type results struct {
		Sum, A, B int
		Found     bool
	}
	language(t, func(x int) (r results) {
	outer:
		for i := range 6 {
		middle:
			for j := range 5 {
				for k := 0; ; k++ {
					switch hash(x+i*100+j*10+k) % 16 {
					case 0:
						break outer
					case 1, 2:
						continue outer
					case 3:
						break middle
					case 4, 5, 6:
						continue middle
					}
					if k == 3 {
						break
					}
					r.Sum++
				}
				r.Sum += 100
			}
			r.Sum += 10_000
		}
		r.A, r.B, r.Found = firstFactors(x)
		return r
	})
}

func TestGoto(t *testing.T) {
	language(t, func(x int) (r struct{ Backward, Forward, OutOfLoop int }) {
		n := x
	again:
		var fresh int
		fresh += n % 10
		r.Backward += fresh
		if n /= 10; n > 0 {
			goto again
		}
		if x%3 == 0 {
			goto skip
		}
		r.Forward = 5
	skip:
		r.Forward++
		for i := range 5 {
			for j := range 5 {
				if i*5+j == x%30 {
					goto done
				}
				r.OutOfLoop++
			}
		}
		r.OutOfLoop = -1
	done:
		return r
	})
}

// This loop has two entries, so no nesting of structured loops is the same graph.
func TestIrreducibleGoto(t *testing.T) {
	language(t, func(x int) (sum int) {
		n := x % 13
		if x&1 != 0 {
			goto odd
		}
	even:
		sum = sum*3 + 1
		if n--; n < 0 {
			return sum
		}
	odd:
		sum = sum*2 + n
		if n--; n >= 0 {
			goto even
		}
		return -sum
	})
}

func TestRange(t *testing.T) {
	type results struct {
		Int, Negative, Narrow, Changed, Outer, Copy, Pointer, Slice, Shrunk, Nil int
		Into                                                                     [4]int
		Once                                                                     trace
	}
	language(t, func(x int) (r results) {
		for j := range x % 11 {
			r.Int += j
		}
		for range 5 - x {
			r.Negative++
		}
		for j := range uint8(x) {
			r.Narrow += int(j + 200)
		}
		n := x % 6
		for j := range n {
			n, j = n+1, j+10
			r.Changed += j
		}
		r.Outer = -1
		for r.Outer = range x % 4 {
		}
		a := [4]int{x, 1, 2, 3}
		for j, v := range a {
			a[(j+1)%4] += v
			r.Copy += v
		}
		for j, v := range &a {
			a[(j+1)%4] += v
			r.Pointer += v
		}
		rest := a[x%4:]
		for j, v := range rest {
			a[3]++
			rest = rest[:0]
			r.Slice += j * v
		}
		r.Shrunk = len(rest)
		var none *[3]int
		for j := range none {
			r.Nil += j
		}
		var j int
		for j, r.Into[j] = range a {
		}
		for range note(&r.Once, 1, 3) {
			note(&r.Once, 2, 0)
		}
		return r
	})
}

func countdown(n int, stopped *int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for j := n; j > 0; j-- {
			if !yield(j) {
				*stopped += j
				return
			}
		}
	}
}

func filter[T any](seq iter.Seq[T], keep func(T) bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		for v := range seq {
			if keep(v) && !yield(v) {
				return
			}
		}
	}
}

func placeOf(digit, n int) (place int, ok bool) {
	for place, d := range sample.Digits(n, 4) {
		if d == digit {
			return place, true
		}
	}
	return -1, false
}

func TestRangeOverFunc(t *testing.T) {
	type results struct {
		Sum, Filtered, Nested, Stopped, Place, Twice int
		Found                                        bool
	}
	//lint:ignore SA4000 each call has an effect
	twice := func(yield func() bool) { _ = yield() && yield() }
	language(t, func(x int) (r results) {
		for place, d := range sample.Digits(x, 3) {
			r.Sum += d << place
		}
		for j := range filter(countdown(x%20, &r.Stopped), func(j int) bool { return j%3 != x%3 }) {
			if j == 4 {
				break
			}
			if j == 8 {
				continue
			}
			r.Filtered += j
		}
	outer:
		for i := range countdown(4, &r.Stopped) {
			for j := range countdown(x%7, &r.Stopped) {
				if i == j {
					continue outer
				}
				if i*j == 10 {
					break outer
				}
				r.Nested += i * j
			}
			r.Nested += 1000
		}
		r.Place, r.Found = placeOf(3, x)
		for range twice {
			if r.Twice++; x&1 != 0 {
				return r
			}
		}
		r.Twice += 10
		return r
	})
}

func TestLoopVariablesArePerIteration(t *testing.T) {
	language(t, func(x int) (r struct{ Pointers, Closures, Copied int }) {
		var first, second *int
		for j := 5; j < 7; j++ { // only a loop that is unrolled can keep its variables without the heap
			first, second = second, &j
		}
		*first += x
		r.Pointers = *first*10_000 + *second

		var readers [3]func() int
		for j := range readers {
			readers[j] = func() int { return j * x }
		}
		r.Closures = readers[0]() + 10*readers[1]() + 100*readers[2]()

		for j := 0; j < x%20; j++ {
			skip := func() { j += 2 }
			if j%5 == 0 {
				skip()
			}
			r.Copied += j
		}
		return r
	})
}

func TestAssignmentAndOrder(t *testing.T) {
	type results struct {
		Rotated                                [3]int
		Indexed, Twice, Swapped                [4]int
		Through                                [2]int
		Operands, Arguments, Targets, Compound trace
		Literal                                trace
		Sum                                    int
	}
	language(t, func(x int) (r results) {
		a, b, c := x, x+1, x*x
		for range x % 4 {
			a, b, c = b, c, a
		}
		r.Rotated = [3]int{a, b, c}

		i := x % 4
		i, r.Indexed[i] = (i+1)%4, 7 // the index is the old i
		r.Indexed[i] += 100
		r.Twice[x%4], r.Twice[x/4%4] = 1, 2
		r.Swapped = [4]int{2, 3, 1, 0}
		r.Swapped[i], r.Swapped[r.Swapped[i]] = r.Swapped[r.Swapped[i]], r.Swapped[i]
		p := &r.Through[0]
		p, *p = &r.Through[1], x
		*p = -1

		r.Sum = note(&r.Operands, 1, x) - note(&r.Operands, 2, 3)*(note(&r.Operands, 3, a)+note(&r.Operands, 4, b))
		r.Sum += max(note(&r.Arguments, 1, x), note(&r.Arguments, 2, note(&r.Arguments, 3, 9)), note(&r.Arguments, 4, i))
		var cells [4]int
		cells[note(&r.Targets, 1, i)], *note(&r.Targets, 2, &a) = note(&r.Targets, 3, 5), note(&r.Targets, 4, 6)
		cells[note(&r.Compound, 1, i)] += note(&r.Compound, 2, a)
		cells[note(&r.Compound, 3, 0)]++
		v := pair[int, [2]int]{B: [2]int{1: note(&r.Literal, 1, x), 0: note(&r.Literal, 2, 1)}, A: note(&r.Literal, 3, 2)}
		r.Sum += cells[0] + cells[i] + v.A*v.B[1] + v.B[0]
		return r
	})
}
