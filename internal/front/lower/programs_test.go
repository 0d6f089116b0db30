package lower

// These functions are run twice, as plain Go and as IR. Each that is named progX is listed in programs.

var programs = map[string]func(int) int{
	"progOrder": progOrder, "progTuples": progTuples, "progSwitch": progSwitch, "progLabels": progLabels,
	"progGoto": progGoto, "progIrreducible": progIrreducible, "progLoopVars": progLoopVars, "progLoopHeader": progLoopHeader,
	"progRanges": progRanges, "progIterators": progIterators, "progStubborn": progStubborn, "progMethods": progMethods,
	"progInterfaces": progInterfaces, "progLiterals": progLiterals, "progResults": progResults,
}

// A trace is a hash of the events of a run, in order.
type trace struct{ hash int }

func (t *trace) note(x int) int {
	t.hash = (t.hash*31 + x) % 1000003
	return x
}

func (t *trace) test(x int, result bool) bool {
	t.note(x)
	return result
}

func progOrder(n int) int {
	var t trace
	x := n
	bump := func() int { x += 10; return t.note(1) }
	t.note(x + bump()*t.note(2))
	var a [4]int
	a[t.note(n%4)] += t.note(5)
	a[t.note(1)]++
	if t.test(6, n > 2) && t.test(7, n%2 == 0) || !t.test(8, n == 1) {
		t.note(9)
	}
	p := pair{b: t.note(10), a: t.note(11)}
	return t.note(a[0]+2*a[1]+p.a-p.b) + t.hash
}

func progTuples(n int) int {
	a, i := [3]int{1, 2, 3}, n%3
	i, a[i] = 0, 9
	a[0], a[2] = a[2], a[0]
	p, q := &a[0], &a[1]
	p, *p = q, 7
	s, other := a[:], []int{4, 5}
	s, s[1] = other, 6
	i, j := n, i
	i, j = divide(i+j+20, 3)
	return a[0] + 10*a[1] + 100*a[2] + 1000**p + s[1]*i + j + sum(divide(n, 2)) + sum() + sum(s...)
}

func divide(a, b int) (int, int) { return a / b, a % b }

func sum(list ...int) (total int) {
	for _, x := range list {
		total += x
	}
	return
}

func progSwitch(n int) int {
	var t trace
	switch k := n % 6; k {
	case t.note(0), t.note(1):
		t.note(10)
		fallthrough
	default:
		t.note(11)
		if n > 6 {
			break
		}
		fallthrough
	case t.note(3):
		switch {
		case n > 3:
			t.note(12)
			fallthrough
		case n == 0:
			t.note(13)
		}
		fallthrough
	case 4:
		t.note(14)
	case 5:
	}
	switch n++; n {
	default:
		t.note(15)
	case t.note(n - n%2):
		n = 100
	case 100, 3:
		t.note(16)
	}
	return t.hash + n
}

func progLabels(n int) int {
	var t trace
outer:
	for i := 0; i < 5; i++ {
		for j := range 5 {
		choice:
			switch {
			case i+j == n:
				continue outer
			case i*j == n:
				break outer
			case j == 1:
				continue
			case j == 2:
				for {
					break choice
				}
			}
			t.note(i*5 + j)
		}
	}
	return t.hash
}

func progGoto(n int) int {
	var t trace
	if n%2 == 0 {
		goto first
	}
	if n%3 == 0 {
		goto second
	}
	t.note(1)
first:
	if t.note(n) > 7 {
		goto last
	}
second:
	t.note(2)
last:
	count := 0
again:
	x := count
	for range 3 {
		if count++; count < n {
			goto again
		}
	}
	return t.hash + x + count
}

func progIrreducible(n int) int {
	var t trace
	if n%4 == 1 {
		goto c
	} else if n%4 == 2 {
		goto b
	} else if n%4 == 3 {
		goto d
	}
a:
	for i := range 3 {
		if t.note(i) == 1 {
			continue a
		}
	}
b:
	t.note(2)
c:
	if n--; t.note(n)%3 == 0 && n > 0 {
		goto a
	}
d:
	if n--; n > 4 {
		goto b
	} else if n > 0 {
		goto c
	}
	return t.hash
}

func progLoopVars(n int) int {
	var t trace
	var gets [20]func() int
	var pointers [20]*int
	count := 0
	for i, j := 0, 100; i < n; i, j = i+1, j-1 {
		gets[count], pointers[count] = func() int { i += 100; return i }, &j
		if count++; i%3 == 0 {
			i++
			continue
		}
	}
	for i := range 3 {
		gets[count], pointers[count] = func() int { return i }, &i
		count++
		i += 5
	}
	for k, get := range gets[:count] {
		t.note(get() + get() + *pointers[k])
	}
	return t.hash
}

func progLoopHeader(n int) int {
	var t trace
	var pointers [20]*int
	count := 0
	keep := func(p *int) bool { pointers[count] = p; count++; return true }
	for i := 0; keep(&i) && i < n; func() { i += 2 }() {
		if i == 4 {
			continue
		}
		t.note(i)
	}
	for _, p := range pointers[:count] {
		t.note(*p)
	}
	return t.hash
}

func progRanges(n int) int {
	var t trace
	a := [3]int{1, 2, 3}
	for i, v := range a {
		a[2] = n
		t.note(i + v)
	}
	for _, v := range &a {
		a[2]++
		t.note(v)
	}
	s := a[:2]
	for range s {
		s = a[:]
		t.note(len(s))
	}
	var i int
	var none *[2]int
	for i = range none {
	}
	for i, a[i] = range []int{7, 8, 9} {
	}
	for k := range n {
		n--
		t.note(k)
	}
	return t.hash + i + a[0] + 10*a[1] + 100*a[2]
}

func (t *trace) upTo(n int) func(func(int, int) bool) {
	return func(yield func(int, int) bool) {
		for i := range n {
			if !yield(i, i*i) {
				t.note(-1)
				return
			}
		}
		t.note(-2)
	}
}

func iterate(t *trace, n int) (int, int) {
	var last int
outer:
	for i := range t.upTo(4) {
		for _, last = range t.upTo(4) {
			switch t.note(4*i + last) {
			case n:
				return i, last
			case n - 1:
				continue outer
			case n - 3:
				break outer
			case 2 * n:
				goto done
			case 5:
				continue
			}
			if last == 4 && i == 0 {
				break
			}
		}
		t.note(100)
	}
	t.note(101)
done:
	return -1, last
}

func progIterators(n int) int {
	var t trace
	a, b := iterate(&t, n)
	return t.hash + 10*a + b
}

// progStubborn panics for some n.
func progStubborn(n int) int {
	for i := range func(yield func(int) bool) { yield(1); yield(2) } {
		if i == n {
			break
		}
	}
	return n
}

type pair struct{ a, b int }

func (p pair) total() int   { return p.a + p.b }
func (p *pair) scale(k int) { p.a *= k }

type middle struct{ *pair }

type whole struct {
	tag int
	middle
	trace
}

func progMethods(n int) int {
	w := whole{middle: middle{&pair{n, 2}}}
	total, scale := w.total, w.scale
	scale(3)
	w.scale(2)
	w.note(total())
	w.note(whole.total(w))
	(*whole).note(&w, (*pair).total(w.pair))
	f := (*pair).scale
	f(w.pair, 5)
	return w.hash + w.a + w.tag
}

type totaller interface{ total() int }

func progInterfaces(n int) int {
	var t trace
	p := pair{n, 1}
	for _, x := range []any{nil, n, p, &p, true, "text"} {
		p.b++
		switch v := x.(type) {
		case nil:
			t.note(1)
		case int:
			t.note(v)
		case bool, string:
			if v == "text" {
				t.note(2)
			}
		case pair:
			t.note(totaller(v).total())
		default:
			t.note(v.(*pair).b)
		}
		if k, ok := x.(int); ok || x == nil || x == 3 || n == x {
			t.note(k)
		}
	}
	return t.hash
}

func progLiterals(n int) int {
	sparse, far := [...]int{3: n, 4, 1: 2}, [1000]int{999: n}
	list := []*pair{{1, 2}, 2: {b: n}}
	p, q := new(int), new(n+1)
	*p += *q
	clear(sparse[4:])
	return sum(sparse[:]...) + far[999] + far[5] + list[2].b + len(list) + *p + copy(far[:], sparse[:2]) + far[1] + min(n, 3) + max(n, 5)
}

func swapped(n int) (a, b int) {
	a, b = n, 1
	func() { a++ }()
	if n > 5 {
		return
	}
	return b, a
}

func progResults(n int) int {
	a, b := swapped(n)
	return 100*a + b
}
