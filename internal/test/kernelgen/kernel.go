package kernelgen

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// topics say which parts of the language a kernel has, besides the statements of its style.
type topics struct {
	types    bool // declared types, in interfaces
	closures bool // func values, and what they capture
	aliases  bool // memory that it writes under several names
	serial   bool // bins that its points share
	foreign  bool // what grain may refuse
}

// kernel returns the declarations of the kernel with that seed, for each package.
func kernel(kind Kind, seed uint64) (texts [numPackages]string) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), seed: seed, kind: kind}
	if g.IntN(5) < 2 || kind == Inexact {
		texts[home] = g.aside(g.numericKernel)
		return texts
	}
	if g.oneIn(6) {
		texts[home] = g.aside(g.mazeKernel)
		return texts
	}
	g.style = pick(g, mixed, mixed, divergent, divergent, indexing, indexing)
	g.types = []typ{"int", pick(g, integers...), pick(g, integers...), pick(g, scalars...), pick(g, scalars...)}
	g.shape = pick(g, shapes...)
	g.topics = pick(g,
		topics{}, topics{}, topics{}, topics{}, topics{}, topics{}, topics{},
		topics{types: true}, topics{types: true}, topics{types: true}, topics{types: true},
		topics{types: true, closures: true}, topics{types: true, closures: true},
		topics{closures: true}, topics{closures: true},
		topics{aliases: true}, topics{aliases: true}, topics{aliases: true, closures: true},
		topics{serial: true}, pick(g, topics{serial: true}, topics{foreign: true}),
	)
	if g.topics.serial {
		g.style = divergent
	}
	for g.pkg = range numPackages {
		text := g.aside(g.declarations)
		if g.pkg != home { // names are written as other packages see them
			text = strings.ReplaceAll(text, g.pkg.qualifier(), "")
		}
		texts[g.pkg] = text
	}
	texts[home] += g.aside(func() {
		if g.topics == (topics{}) && g.oneIn(5) {
			g.gridKernel()
		} else {
			g.pointKernel()
		}
	}) + g.globals
	return texts
}

// declarations writes the types and functions that the kernel has in one package.
func (g *generator) declarations() {
	g.exports = 0
	for range when(g.topics.types, 1+g.IntN(2)) {
		g.declareClass()
	}
	for range when(g.topics.closures, g.IntN(2)) {
		g.declareMaker()
	}
	for range when(g.pkg == home, g.IntN(g.by(3, 2, 1))) {
		name, t, parameters := g.exported("F"), g.someType(), ""
		if g.oneIn(2) {
			t, parameters = generic, "[T grain.Integer]"
		}
		g.function("func "+name+parameters, t, "\n", name)
	}
}

// exported returns a name for a package-level declaration. The kernel's other packages use the same ones.
func (g *generator) exported(stem string) string {
	g.exports++
	return fmt.Sprintf("K%d%s%d", g.seed, stem, g.exports)
}

// register writes the kernel's entry for the harness. Its field is a function that write gives the statements of.
func (g *generator) register(field, signature string, write func()) {
	g.line("func init() {\nRegister(Kernel{Seed: %d, Serial: %t, Refusable: %t, Numeric: %t, Inexact: %t, %s: func(e *Env, fx *Fixture) func%s {",
		g.seed, g.topics.serial, g.topics.foreign, g.numeric, g.kind, field, signature)
	write()
	g.line("}})\n}")
}

// pointKernel writes a kernel whose points each have their own element of the outputs.
func (g *generator) pointKernel() {
	field, signature, own, ret := "For", "(i int)", "i", "out.Set(own, h)\nreturn"
	switch g.IntN(8) {
	case 0:
		field, signature, ret = "Reduce", "(i int) int", "return h"
	case 1:
		field, signature, own = "For2", "(i, j int)", "i*e.Columns + j"
	case 2:
		field, own = "Shifted", "i - e.Base"
	}
	g.relaunched = g.oneIn(3)
	g.register(field, signature, func() {
		g.prelude()
		g.line("body := func%s {", signature)
		g.line("own, h := %s, 0\n_, _, _, _, _, _ = a, b, out, p, q, own", own)
		g.ret = func() string { return ret }
		if field == "For2" {
			g.constant("j", "int")
		}
		g.pointBody()
		g.line("%s\n}\n%s", ret, g.afterBody)
		if g.relaunched {
			g.line("fx.Again = func() {\n%s}", g.again)
		}
		g.line("return body")
	})
}

// prelude writes what runs as plain Go before the launch. None of it can fail.
func (g *generator) prelude() {
	g.beforeLaunch = true
	g.line("a, b, out, p, q := e.A, e.B, e.Out, e.P, e.Q")
	g.again = "a, b, out, p, q = e.A, e.B, e.Out, e.P, e.Q\n"
	for _, name := range []string{"e.Wild", "q", "p"} {
		g.constant(name, "int")
	}
	for range when(g.topics.types, g.IntN(4)) {
		pick(g, g.declareObject, g.declareObject, g.declareObject, g.localType)()
	}
	for range when(g.topics.closures, 2+g.IntN(5)) {
		g.capturable()
	}
	for range when(g.topics.aliases, 1+g.IntN(2)) {
		g.declareStore()
	}
	if g.topics.serial {
		g.declareBins()
	}
	if g.topics.foreign {
		g.declareForeign()
	}
	g.beforeLaunch = false
}

func (g *generator) pointBody() {
	g.inKernel, g.runs, g.work = true, 1, 0
	for _, name := range []string{"a.Len()", "own", "i"} {
		g.constant(name, "int")
	}
	g.mutable("h", "int")
	for range g.by(3, 4, 0) {
		g.declare(g.someType(), g.load)
	}
	g.budget = g.by(8, 6, 1) + g.IntN(g.by(24, 20, 6))
	if g.topics != (topics{}) {
		// These come first, where no return or failure keeps them from running, and take the place of other statements.
		g.budget = pick(g, 1, g.budget/3+1)
		g.topical()
	}
	g.body(g.budget)
	g.observe(0)
}

// topical writes statements of each of the kernel's topics.
func (g *generator) topical() {
	for _, o := range g.objects {
		g.inspectObject(o)
	}
	for range when(g.topics.types, 2+g.IntN(4)) {
		pick(g, g.inspect, g.inspect, g.inspect, g.inspect, g.inspect, g.declareObject, g.declareObject, g.localType)()
	}
	for _, f := range g.unaries {
		g.line("h = h*31 + %s(own)", f)
	}
	for _, hooks := range g.hooks {
		g.applyHooks(hooks)
	}
	for range when(g.topics.closures, 1+g.IntN(2)) {
		g.apply()
	}
	if len(g.funcs) > 0 && (g.topics.types || g.topics.closures) {
		g.call()
	}
	for range 2 * len(g.stores) {
		g.alias()
	}
	if g.topics.serial {
		g.update()
	}
	if g.topics.foreign {
		g.foreign()
	}
}
