package identity

import (
	"cmp"
	"os"
	"slices"
	"testing"
	"unsafe"

	units "github.com/grainhpc/grain/internal/test/conformance/identity/units.v2"
)

func call(f func() int) func(int) int { return func(i int) int { return f() + i } }

func callOn[T any](x T, f func(T) int) func(int) int { return func(i int) int { return f(x) + i } }

func named() (result int, f func(int) int) {
	result = 3
	return 4, func(int) int { return result }
}

var global = func(n int) func(int) int { return func(i int) int { return n * i } }(6)

func TestCaptures(t *testing.T) {
	const debug = false
	constant, before, after, addressed := 1, 0, 0, 4
	before = 2
	p, pp := &addressed, new(*int)
	*pp = p
	small, large, empty := [16]int{5}, [17]int{6}, struct{}{}
	_, result := named()
	funcs := []func(int) int{
		func(int) int { return constant + 10*before + 100*after + 1000*addressed },
		func(i int) int { return *p + **pp + small[i] + large[i] + is[struct{}](empty) },
		func(i int) int {
			if debug {
				return after
			}
			if i > 0 && debug && before > 0 {
				return addressed
			}
			return constant - 10*after
		},
		func(i int) int {
			if debug {
				return after
			}
			return i
		},
		func(int) (sum int) {
			for x := range slices.Values(small[:before]) {
				sum += x * constant
			}
			return sum
		},
		result, global,
	}
	after = 3
	for i := 0; i < 2; i++ {
		for _, v := range []int{7} {
			funcs = append(funcs, func(int) int { return 10*i + v })
		}
	}
	for v := range slices.Values([]int{8}) {
		switch x := any(v).(type) {
		case int:
			funcs = append(funcs, func(int) int { return 10*x + v + after })
		}
	}
	agree(t, funcs...)
}

func TestLiteralsOnOneLine(t *testing.T) {
	a, b := 2, 30
	add, sub := units.Pair(a)
	add2, sub2 := units.Pair(b)
	outer, inner := func(i int) int { return func(n int) func() int { return func() int { return n } }(i)() }, func() func(int) int { return func(int) int { return b } }
	agree(t, add, sub, add2, sub2, outer, inner(),
		func(int) int { return 1 }, func(int) int { return 2 }, func(int) int { return a - b }, func(int) int { return b - a },
	)
}

func TestInlinedNeighbours(t *testing.T) {
	var funcs []func(int) int
	keep := func(f func(int) int) bool { funcs = append(funcs, f); return true }
	if cube := func(x int) int { return x * x * x }; keep(func(i int) int { return cube(i) + 1 }) {
		keep(cube)
	}
	square, wrap := func(x int) int { return x * x }, func(f func(int) int) func(int) int { return func(i int) int { return f(i) + 1 } }
	local := func(i int) int { twice := func() int { return 2 * i }; return twice() }
	agree(t, append(funcs, wrap(square), square, local)...)
}

type box[T any] struct {
	padding [20]int
	v       T
}

func (b box[T]) get() int  { return b.padding[0] + weight[T]{}.code() }
func (b *box[T]) ref() int { return b.padding[1] + weight[T]{}.code() }

type holder[T any] struct {
	n int
	*box[T]
	sizer
}

type getter[T any] interface{ get() int }

func code[T any](i int) int { return i + weight[T]{}.code() }

func unused[T any]() func(int) int { return func(i int) int { return -i } }

// generic makes func values for which the compiler uses the dictionary of the function around them.
func generic[T any, G getter[T], S sizer](g G, s S) []func(int) int {
	type local struct{ box[T] }
	b := box[T]{padding: [20]int{1, 2}}
	h := holder[T]{3, &b, s}
	var dynamic getter[T] = b
	return []func(int) int{
		code[T], code[[]T], code[local], func(i int) int { return code[T](i) + b.get() },
		call(b.get), call(b.ref), call(h.get), call(h.size), call(dynamic.get), call(g.get), call(s.size), call(local{b}.get),
		callOn(b, box[T].get), callOn(&b, (*box[T]).get), callOn(h, holder[T].ref), callOn(h, holder[T].size),
		callOn(dynamic, getter[T].get), callOn(g, G.get), callOn(s, S.size),
	}
}

func TestGenericFuncValues(t *testing.T) {
	agree(t, slices.Concat(
		generic[kilos](box[kilos]{}, &byRef{9}),
		generic[pounds, getter[pounds]](&box[int8]{}, struct{ right }{}),
		generic[pounds](&holder[kilos]{box: new(box[kilos])}, &struct{ left }{}),
	)...)
	agree(t, code[kilos], code[pounds], code[tagged], unused[kilos](), unused[pounds](), callOn(2, func(x int) int { return cmp.Compare(x, 1) }))
}

// These have no variable of a type that depends on a parameter, so their dictionaries are empty and have one address.

func sizeOf[T any](i int) int { return i * int(unsafe.Sizeof([3]T{})) }

func wraps[T ~int8 | ~int16]() func(int) int { return func(i int) int { return int(T(100 * i)) } }

func sizes[T, U any]() func(int) int {
	return func(i int) int { return int(unsafe.Sizeof(*new(T))) + 100*i*int(unsafe.Sizeof(*new(U))) }
}

func sizesVia[T, U any]() []func(int) int {
	return []func(int) int{sizeOf[U], sizeOf[[2]T], sizeOf[box[T]], sizes[U, [5]T](), sizes[**T, box[U]]()}
}

func TestEmptyDictionaries(t *testing.T) {
	type small int8
	agree(t, wraps[int8](), wraps[int16](), wraps[small](), sizes[int8, int64](), sizes[int64, int8](), sizes[mine, *int]())
	refuse(t, "declare a variable of that type", sizes[tagged, int]()) // the name of its shape is so long that only a hash is kept
	agree(t, slices.Concat(sizesVia[int8, string](), sizesVia[small, mine](), sizesVia[complex128, any]())...)
}

// changing captures its argument by reference.
func changing[T any](x, y T, f func(T) int) func(int) int {
	g := func(i int) int { return f(x) + i }
	x = y
	return g
}

// The compiler's type for a type argument that is a pointer depends on what it points to.
func pointers[T any](x T, f func(T) int) []func(int) int {
	p, b := &x, &box[T]{v: x}
	direct, boxed, twice := func(p *T) int { return f(*p) }, func(b *box[T]) int { return f(b.v) }, func(b **box[T]) int { return f((*b).v) }
	deep, deeper := func(p **T) int { return f(**p) }, func(p ***T) int { return f(***p) }
	return []func(int) int{
		callOn(x, f), callOn(p, direct), callOn(b, boxed), callOn(&b, twice),
		changing(x, x, f), changing(nil, p, direct), changing(nil, b, boxed), changing(nil, &b, twice),
		callOn(&p, deep), changing(nil, &p, deep), callOn(new(&p), deeper), changing(nil, new(&p), deeper),
	}
}

func TestPointersAsTypeArguments(t *testing.T) {
	p := new(new(5))
	type named *int
	agree(t, slices.Concat(pointers(4, func(x int) int { return x }), pointers(p, func(p **int) int { return **p }))...)
	agree(t, slices.Concat(pointers(*p, func(p *int) int { return *p }), pointers(named(*p), func(p named) int { return *p }))...)
}

// One closure's code serves every instance of one shape, so a launch must not take it for the last.
func TestOneShape(t *testing.T) {
	agree(t, generic[kilos](box[kilos]{}, left{})[:4]...)
	agree(t, generic[pounds](box[kilos]{}, left{})[:4]...)
}

// iter has the name of a package.
type iter struct{ units.Base }

func (iter) next() int  { return 11 }
func (iter) func1() int { return 12 }

func TestMethodValues(t *testing.T) {
	b, m := box[kilos]{padding: [20]int{1, 2}}, mine{units.Base{N: 1}}
	h := holder[kilos]{3, &b, right{}}
	dynamic, byParameter := units.Bind(m)
	type unnamed = struct{ mine }
	_, anonymous := units.Bind(&unnamed{m})
	agree(t,
		call(b.get), call(b.ref), call(h.get), call(h.size), call(m.eval), call(dynamic), call(byParameter), call(anonymous),
		callOn(b, box[kilos].get), callOn(&b, (*box[kilos]).get), callOn(h, holder[kilos].ref), callOn(h.sizer, sizer.size),
		callOn(m, mine.eval), callOn(m, units.Unbound[mine]()), callOn(unnamed{m}, unnamed.eval),
		call(iter{}.next), callOn(iter{}, iter.next), callOn(iter{}, iter.func1), callOn(iter{}, units.Unbound[iter]()),
		func(i int) int { return holder[kilos].ref(h) + sizer.size(h) + (*box[kilos]).get(&b) + i },
	)
}

func TestFuncValuesWithoutIR(t *testing.T) {
	refuse(t, "package os is not available to kernels", call(os.Getpid))
	refuse(t, "the method ExitCode of os.ProcessState", call(new(os.ProcessState).ExitCode))
}

func TestSlicesOfFuncs(t *testing.T) {
	var hooks []func() int
	none, all := []func() int{}, []func() int{func() int { return 1 }, func() int { return 2 }}
	some := all[:1]
	each := func(hooks []func() int) (sum int) {
		for _, hook := range hooks {
			sum += hook()
		}
		return 1000*sum + 100*len(hooks) + 10*cap(hooks) + bit(hooks == nil)
	}
	agree(t, func(int) int { return each(hooks) }, func(int) int { return each(none) }, func(int) int { return each(some) })
	agree(t, func(i int) int { return each(some[:i]) })
}
