package conformance

import (
	"cmp"
	"math"
	"testing"
	"unsafe"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/test/conformance/sample"
)

func divMod(a, b int) (quo, rem int) {
	quo, rem = a/b, a%b
	if rem == 0 {
		return
	}
	if quo := quo + 1; quo > 50 {
		return -quo, rem
	}
	return rem, quo
}

func digitsOf(base int, digits ...int) (n int) {
	if digits == nil {
		return -1
	}
	for _, d := range digits {
		n = n*base + d
	}
	digits[0]++
	return n
}

func threeOf(x int) (int, int, int) { return 10, x, x + 1 }

func adjusted(x int) (n int, unset float32, _ bool) {
	func() { n += x }()
	addTwice(&n, &x)
	return
}

func TestCalls(t *testing.T) {
	type results struct {
		Quo, Rem, Chained, Second, None, One, Spread, Forwarded, Adjusted, Own, Other int
		Cells                                                                         [3]int
		Unset                                                                         float32
		Blank                                                                         bool
	}
	language(t, func(x int) (r results) {
		r.Quo, r.Rem = divMod(x, 1+x%7)
		r.Chained, _ = divMod(divMod(2*x+101, 100))
		_, r.Second, _ = threeOf(x)
		r.Cells = [3]int{x, 2, 3}
		r.None, r.One, r.Spread = digitsOf(10), digitsOf(10, x), digitsOf(7, r.Cells[x%3:]...)
		r.Forwarded = digitsOf(threeOf(x))
		r.Adjusted, r.Unset, r.Blank = adjusted(x)
		r.Own, r.Other = Step(x), sample.Step(x)
		return r
	})
}

// Step has the name of a different function in package sample.
func Step(x int) int { return x + 1 }

func double(x int) int { return 2 * x }

func counter(from int) (next func() int, reset func()) {
	n := from
	return func() int { n++; return n }, func() { n = -from }
}

func repeat(n int, f func()) {
	for range n {
		f()
	}
}

func TestClosures(t *testing.T) {
	language(t, func(x int) (r struct{ Late, Nested, Counted, Separate, Repeated, Curried, Composed, Array int }) {
		y := x
		read := func() int { return y }
		y += 5
		r.Late = read()

		outer := func(a int) int {
			z := a
			inner := func(b int) {
				func() { y, z = y+b, z*b }()
			}
			inner(2)
			inner(x % 5)
			return z
		}
		r.Nested = outer(3)
		r.Nested += 1000 * y

		next, reset := counter(x)
		other, _ := counter(x)
		repeat(x%4, func() { next() })
		if x%3 == 0 {
			reset()
		}
		r.Counted, r.Separate = next(), other()
		repeat(3, func() { repeat(x%3, func() { r.Repeated += y }) }) // the same function twice on the stack is not recursion

		add := func(a int) func(int) func(int) int {
			return func(b int) func(int) int { return func(c int) int { return a*100 + b*10 + c } }
		}
		r.Curried = add(x)(2)(x % 3)
		r.Composed = sample.Compose(sample.Compose(double, add(1)(x)), Step)(x)
		var big [40]int
		put := func(j int) { big[j%40] += j }
		put(x)
		put(x + 40)
		r.Array = big[x%40]
		return r
	})
}

func TestFuncValuesChosenAtRunTime(t *testing.T) {
	type operation struct {
		apply func(int) int
		times int
	}
	language(t, func(x int) (r struct{ Branch, Table, Loop, Field, Optional, SameCode, Calls int }) {
		f := double
		if x%3 == 1 {
			f = func(v int) int { r.Calls++; return v - x }
		} else if x%3 == 2 {
			f = sample.Step
		}
		r.Branch = f(9)
		table := [...]func(int) int{Step, double, f, scaler{x}.apply}
		r.Table = table[x/3%4](x)
		g := Step
		for range x % 6 {
			r.Loop = f(r.Loop)
			f, g = g, f
		}
		op := choose(x&1 != 0, operation{double, 3}, operation{g, 2})
		for range op.times {
			r.Field = op.apply(r.Field + 1)
		}
		var optional func(int) int
		if x&2 != 0 {
			optional = double
		}
		if optional != nil {
			r.Optional = optional(x)
		}
		r.SameCode = choose(x&4 != 0, adder(x), adder(-7))(1)
		return r
	})
}

func adder[T integer | float](k T) func(T) T { return func(v T) T { return v + k } }

type scaler struct{ by int }

func (s scaler) apply(x int) int { return s.by * x }

type tally struct{ total int }

func (c *tally) apply(x int) int { c.total += x; return c.total }

type celsius float32

func (c celsius) apply(x int) int { return int(c) + x }

type unary func(int) int

func (f unary) apply(x int) int { return f(f(x)) }

type triple [3]int

func (a triple) apply(x int) int { a[0] += x; return a[x%3] }

type applier interface{ apply(int) int }

func TestMethods(t *testing.T) {
	type embedsPointer struct{ *tally }
	type embedsValue struct {
		pad int8
		tally
	}
	type results struct{ Bound, BoundPointer, Expression, PointerExpression, Promoted, Embedded, OfFloat, OfFunc, OfArray, Total int }
	language(t, func(x int) (r results) {
		s, c := scaler{x}, tally{1}
		byValue, byPointer := s.apply, c.apply // the first copies its receiver now
		s.by, c.total = -1, 100
		r.Bound, r.BoundPointer = byValue(3), byPointer(x)
		r.Expression, r.PointerExpression = scaler.apply(s, x)+(*scaler).apply(&s, 2), (*tally).apply(&c, 5)
		r.Promoted = embedsPointer{&c}.apply(7) + embedsPointer.apply(embedsPointer{&c}, 1)
		e := embedsValue{pad: 1}
		promoted := e.apply
		promoted(x)
		r.Embedded = e.apply(int(e.pad))
		a := triple{1, 2, 3}
		r.OfFloat, r.OfFunc, r.OfArray = celsius(x).apply(1), unary(double).apply(x), a.apply(x)
		r.Total = c.total + a[0]
		return r
	})
}

type stack[T any] struct {
	items [4]T
	n     int
}

func (s *stack[T]) push(v T) { s.items[s.n] = v; s.n++ }

func (s *stack[T]) pop() (v T, ok bool) {
	if s.n == 0 {
		return v, false
	}
	s.n--
	return s.items[s.n], true
}

func fold[S ~[]E, E, A any](s S, a A, f func(A, E) A) A {
	for _, e := range s {
		a = f(a, e)
	}
	return a
}

func applyTwice[A applier](a A, x int) int { return a.apply(a.apply(x)) }

func applyToZero[T any, P interface {
	*T
	applier
}](x int) T {
	var v T
	bound := P(&v).apply
	bound(x)
	P.apply(&v, 1)
	return v
}

// In T, 7/2 is 3 or 3.5, and the product wraps or rounds.
func halfOfSeven[T integer | float](x T) T { return T(T(7)/2*x) * 100 }

func sizeOfPair[T any]() uintptr {
	type local struct {
		flag bool
		v    T
	}
	return unsafe.Sizeof(local{flag: true, v: *new(T)})
}

func TestGenerics(t *testing.T) {
	type vec = sample.Vec[int16]
	type results struct {
		Popped                     point
		Byte                       uint8
		Int8                       int8
		Celsius                    celsius
		Folded, Dot                float64
		Vec                        vec
		Tally                      tally
		ByValue, ByPointer, Sorted int
		Sizes                      [3]uintptr
		Ok                         bool
	}
	language(t, func(x int) (r results) {
		var points stack[point]
		var stacks stack[stack[uint8]]
		for j := range x % 4 {
			points.push(point{int32(j), int32(x)})
			stacks.push(stack[uint8]{[4]uint8{uint8(x + j)}, 1})
		}
		r.Popped, r.Ok = points.pop()
		top, _ := stacks.pop()
		r.Byte, _ = top.pop()
		r.Int8, r.Celsius = halfOfSeven(int8(x)), halfOfSeven(celsius(x))
		r.Folded = fold([]int{x, 2, 3}, 0.5, func(a float64, e int) float64 { return a * float64(e) })
		r.Vec = sample.NewVec[int16](int16(x), 300).Add(sample.NewVec[int16](1, 2))
		r.Vec.Scale(int16(x))
		r.Dot = sample.NewVec(0.1, float64(x)).Dot(sample.NewVec(float64(x), 0.7))
		r.ByValue, r.ByPointer, r.Tally = applyTwice(scaler{x}, 3), applyTwice(&tally{x}, 1), applyToZero[tally](x)
		compare := cmp.Compare[int8]
		r.Sorted = compare(int8(x), 5) + 10*cmp.Compare(uint8(x), 5)
		r.Sizes = [3]uintptr{sizeOfPair[int8](), sizeOfPair[complex64](), sizeOfPair[padded]()}
		return r
	})
}

func epsilon[T any]() float64 {
	var zero T
	switch any(zero).(type) {
	case float32:
		return 0x1p-23
	case float64:
		return 0x1p-52
	case int, uint8:
		return 1
	}
	return math.Inf(1)
}

func describe(v any) int {
	switch v := v.(type) {
	case nil:
		return -1
	case int:
		return v + 1
	case int32, int64:
		if v == int32(3) {
			return -3
		}
		return -2
	case point:
		return int(v.norm())
	case *tally:
		return v.total
	case applier:
		return v.apply(1000)
	default:
		return -9
	}
}

func TestTypeSwitches(t *testing.T) {
	type results struct {
		Epsilon   [4]float64
		Described [8]int
		Asserted  int
		Ok, NotOk bool
	}
	language(t, func(x int) (r results) {
		r.Epsilon = [4]float64{epsilon[float32](), epsilon[float64](), epsilon[uint8](), epsilon[celsius]()}
		r.Described = [8]int{
			describe(nil), describe(x), describe(int32(x)), describe(int64(x)),
			describe(point{int32(x), -2}), describe(&tally{x}), describe(scaler{x}), describe(uint(x)),
		}
		var v any = x
		r.Asserted = v.(int)
		_, r.NotOk = v.(int64)
		_, r.Ok = any(celsius(x)).(applier)
		return r
	})
}

func TestInterfacesChosenAtRunTime(t *testing.T) {
	type results struct {
		Applied, Described, Total int
		Nil, Equal                bool
	}
	language(t, func(x int) (r results) {
		var a applier
		c, s := tally{x}, scaler{x % 3}
		switch x % 5 {
		case 0:
			a = s
		case 1:
			a = &c
		case 2:
			a = triple{x, 5, 6}
		case 3:
			a = celsius(x)
		}
		s.by = 99 // a holds a copy
		if r.Nil = a == nil; !r.Nil {
			r.Applied = a.apply(x)
		}
		r.Described, r.Equal = describe(a), a == scaler{1}
		r.Total = c.total + s.by
		return r
	})
}

type (
	multiplier interface{ scale(x int) int }
	byFactor   int
	relay      struct {
		table [70]int // which keeps it in memory
		multiplier
	}
)

func (f byFactor) scale(x int) int { return int(f) * x }

// The second is stored after the first has been read, in each turn of the schedule's loop.
func TestInterfacesInMemory(t *testing.T) {
	scenario(t, func(x *trial) {
		out := view(x, "out", make([]int, points))
		x.For(points, func(i int) {
			early := &relay{multiplier: byFactor(3)}
			early.table[i%70] = 1
			first := early.scale(i)
			late := &relay{multiplier: byFactor(i)}
			late.table[i%70] = 2
			out.Set(i, first+late.scale(i+1)+early.table[5]+late.table[6])
		})
	})
}

func TestEmbeddedInterfaceThatHoldsItself(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		needCompiled(t, s)
		endless := new(relay)
		endless.multiplier = endless
		_, err := grain.Reduce(s, grain.Range(0, 2), grain.Sum[int](), func(i int) int { return endless.scale(i) })
		refused(t, s, err, "recursion")
	})
}
