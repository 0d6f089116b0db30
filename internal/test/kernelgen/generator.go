package kernelgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A style is what a kernel is mostly made of.
type style int

const (
	mixed     style = iota // the whole language
	divergent              // branches and loops over cheap arithmetic, which the host vectorises
	indexing               // a few accesses, at indices that the bounds prover can follow
)

// A generator holds what is in scope at the point of a kernel that is being written.
type generator struct {
	*rand.Rand
	seed    uint64
	kind    Kind
	style   style
	topics  topics
	shape   [2]string // of its type arguments
	types   []typ     // that this kernel prefers, so that its variables meet
	names   int
	grid    bool // it is a gridKernel
	numeric bool // it is a numericKernel

	pkg     pkg // that is being written
	exports int // how many names the kernel has declared there
	classes []class
	makers  []maker
	stores  []store
	bins    *bins

	relaunched bool // the harness launches one closure in every trial
	// These are written after the kernel's closure is made, before each launch of it but the first, and at package level.
	afterBody, again, globals string

	scope
	out    *strings.Builder
	budget int  // of statements
	work   int  // a bound on the statements that one call of the function runs
	risk   risk // of the expression that is being written
}

// A scope is the part of a generator that the end of a block restores.
type scope struct {
	places       []place
	arrays       []array
	funcs        []function
	objects      []object
	unaries      []string
	hooks        []string // slices of unaries
	jumps        []*jump
	ret          func() string // writes the function's return statement, without any risk
	runs         int           // a bound on how often this block runs in one call of the function
	inKernel     bool          // the views and the point are in scope
	beforeLaunch bool          // the statements run as plain Go, and must not fail
}

// A place is an expression that names a scalar, and cannot fail.
type place struct {
	text     string
	typ      typ
	writable bool
	tame     bool // it does not come from memory, so the prover may know its range

	pointer string // through which it is reached, if that may be assigned
	arrays  int    // how many are older than the pointer
}

// An array is an array, or a slice of one, whose length is fixed.
type array struct {
	text string
	elem typ
	len  int
}

// A function is a func(x, y T, p *T) (T, bool).
type function struct {
	name     string
	typ      typ // generic if any integer will do
	work     int
	variable bool
}

// A jump is a statement that leaves the block, and may need its label to be written.
type jump struct {
	text string
	used bool
}

// maxWork bounds the statements that a point runs.
const maxWork = 4000

// An option is one way to go on, and how likely it is.
type option struct {
	weight int
	write  func()
}

func (g *generator) choose(options ...option) {
	total := 0
	for _, o := range options {
		total += o.weight
	}
	n := g.IntN(total)
	for _, o := range options {
		if n -= o.weight; n < 0 {
			o.write()
			return
		}
	}
}

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// by returns the weight for the kernel's style.
func (g *generator) by(mixed, divergent, indexing int) int {
	return [...]int{mixed, divergent, indexing}[g.style]
}

func when(ok bool, weight int) int {
	if ok {
		return weight
	}
	return 0
}

func (g *generator) name(stem string) string {
	g.names++
	return fmt.Sprint(stem, g.names)
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(g.out, format+"\n", args...) }

// aside returns what write writes.
func (g *generator) aside(write func()) string {
	outer := g.out
	g.out = new(strings.Builder)
	write()
	text := g.out.String()
	g.out = outer
	return text
}

// nested calls write in a scope of its own.
func (g *generator) nested(write func()) {
	outer := g.scope
	write()
	g.scope = outer
}

// recent picks with a liking for the last.
func recent[T any](g *generator, from []T) T { return from[max(g.IntN(len(from)), g.IntN(len(from)))] }

// find returns a place that suits, with a liking for the latest.
func (g *generator) find(suits func(place) bool) (place, bool) {
	found := slices.DeleteFunc(slices.Clone(g.places), func(p place) bool { return !suits(p) })
	if len(found) == 0 {
		return place{}, false
	}
	return recent(g, found), true
}

// variable returns a place that can be assigned. There is always h, the hash of what a function has seen.
func (g *generator) variable() place {
	p, _ := g.find(func(p place) bool { return p.writable })
	return p
}

func (g *generator) constant(text string, t typ) {
	g.places = append(g.places, place{text: text, typ: t, tame: true})
}

func (g *generator) mutable(text string, t typ) {
	g.places = append(g.places, place{text: text, typ: t, writable: true})
}

// readOnly adds a place that the kernel cannot assign, and of whose range the prover knows nothing.
func (g *generator) readOnly(text string, t typ) {
	g.places = append(g.places, place{text: text, typ: t})
}

// function writes a function that has its own h, between the texts before and after, and adds it to the scope as name.
func (g *generator) function(before string, t typ, after, name string) {
	g.budget = 2 + g.IntN(6)
	g.line("%s%s {\nh := 0", before, signature(t))
	work := g.functionBody(t, func() { g.mutable("h", "int") })
	g.line("}%s", after)
	g.funcs = append(g.funcs, function{name: name, typ: t, work: work})
}

func signature(t typ) string { return fmt.Sprintf("(x, y %s, ptr *%[1]s) (r %[1]s, ok bool)", t) }

// functionBody writes the statements of a function, and returns a bound on how many a call runs.
func (g *generator) functionBody(t typ, declare func()) (work int) {
	outer := g.work
	g.nested(func() {
		g.jumps, g.runs, g.work, g.beforeLaunch = nil, 1, 0, false
		// The parameters hide those of any function around this one.
		g.places = slices.DeleteFunc(slices.Clone(g.places), func(p place) bool {
			return slices.Contains([]string{"x", "y", "(*ptr)", "r", "ok"}, p.text)
		})
		declare()
		g.mutable("ok", "bool")
		for _, name := range []string{"r", "(*ptr)", "y", "x"} {
			g.mutable(name, t)
		}
		g.ret = func() string {
			if g.oneIn(4) {
				return "return"
			}
			return fmt.Sprintf("return %s, %s", g.safe(t, 2), g.safe("bool", 1))
		}
		g.body(1 + g.IntN(4))
		g.line("return %s, h&1 == 0 != ok", g.safe(t, 2))
	})
	work, g.work = g.work+1, outer
	return work
}
