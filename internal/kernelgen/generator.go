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
	style style
	types []typ // that this kernel prefers, so that its variables meet
	names int
	grid  bool // it is a gridKernel

	scope
	out    *strings.Builder
	budget int  // of statements
	work   int  // a bound on the statements that one call of the function runs
	risk   risk // of the expression that is being written
}

// A scope is the part of a generator that the end of a block restores.
type scope struct {
	places   []place
	arrays   []array
	funcs    []function
	jumps    []*jump
	ret      func() string // writes the function's return statement, without any risk
	runs     int           // a bound on how often this block runs in one call of the function
	inKernel bool          // the views and the point are in scope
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

// find returns a place that suits, with a liking for the latest.
func (g *generator) find(suits func(place) bool) (place, bool) {
	found := slices.DeleteFunc(slices.Clone(g.places), func(p place) bool { return !suits(p) })
	if len(found) == 0 {
		return place{}, false
	}
	return found[max(g.IntN(len(found)), g.IntN(len(found)))], true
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

// kernel returns the declarations of the kernel with that seed.
func kernel(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), out: new(strings.Builder)}
	g.style = pick(g, mixed, mixed, divergent, divergent, indexing, indexing)
	g.types = []typ{"int", pick(g, integers...), pick(g, integers...), pick(g, scalars...), pick(g, scalars...)}
	g.line("\n// Kernel %d.\n", seed)
	for range g.IntN(g.by(3, 2, 1)) {
		g.helper(fmt.Sprintf("k%d%s", seed, g.name("f")))
	}

	if g.oneIn(10) {
		g.gridKernel(seed)
		return g.out.String()
	}
	field, signature := "For", "(i int)"
	g.ret = func() string { return "out.Set(own, h)\nreturn" }
	own := "i"
	switch g.IntN(8) {
	case 0:
		field, signature = "Reduce", "(i int) int"
		g.ret = func() string { return "return h" }
	case 1:
		field, signature, own = "For2", "(i, j int)", "i*e.Columns + j"
		g.constant("j", "int")
	case 2:
		field, own = "Shifted", "i - e.Base"
	}
	g.line("func init() {\nKernels = append(Kernels, Kernel{Seed: %d, %s: func(e *Env) func%s {", seed, field, signature)
	g.line("a, b, out, p, q := e.A, e.B, e.Out, e.P, e.Q\nreturn func%s {", signature)
	g.line("own, h := %s, 0\n_, _, _, _, _, _ = a, b, out, p, q, own", own)
	g.inKernel, g.runs, g.work = true, 1, 0
	for _, name := range []string{"e.Wild", "a.Len()", "q", "p", "own", "i"} {
		g.constant(name, "int")
	}
	g.mutable("h", "int")
	for range g.by(3, 4, 0) {
		g.declare(g.someType(), g.load)
	}
	g.budget = g.by(8, 6, 1) + g.IntN(g.by(24, 20, 6))
	g.body(g.budget)
	g.observe(0)
	g.line("%s\n}\n}})\n}", g.ret())
	return g.out.String()
}

// helper writes a package-level function.
func (g *generator) helper(name string) {
	t, parameters := g.someType(), ""
	if g.oneIn(2) {
		t, parameters = generic, "[T grain.Integer]"
	}
	g.budget = 2 + g.IntN(6)
	g.line("func %s%s%s {\nh := 0", name, parameters, signature(t))
	work := g.functionBody(t, func() { g.mutable("h", "int") })
	g.line("}\n")
	g.funcs = append(g.funcs, function{name: name, typ: t, work: work})
}

func signature(t typ) string { return fmt.Sprintf("(x, y %s, ptr *%[1]s) (r %[1]s, ok bool)", t) }

// functionBody writes the statements of a function, and returns a bound on how many a call runs.
func (g *generator) functionBody(t typ, declare func()) (work int) {
	outer := g.work
	g.nested(func() {
		g.jumps, g.runs, g.work = nil, 1, 0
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
