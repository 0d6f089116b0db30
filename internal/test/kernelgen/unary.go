package kernelgen

import (
	"fmt"
	"strings"
)

// unaryType is the type of a unary: a function that changes nothing and cannot fail.
const unaryType = "func(int) int"

// A maker is a package-level function that returns a unary.
type maker struct {
	name       string
	parameters []typ // the first is generic if the maker is
}

func (g *generator) declareUnary() {
	f := g.name("u")
	g.hold(f, unaryType, g.unary)
	g.unaries = append(g.unaries, f)
}

// unary returns an expression of the type unaryType.
func (g *generator) unary() (f string) {
	g.choose(
		option{5, func() { f = g.closureLiteral() }},
		option{when(len(g.makers) > 0, 8), func() { f = g.made(pick(g, g.makers...)) }},
		option{when(len(g.unaries) > 0, 1), func() { f = pick(g, g.unaries...) }},
		option{1, func() { f = fmt.Sprintf("%sWrap[%s]", g.somePackage().qualifier(), g.someInteger()) }},
		option{1, func() { f = fmt.Sprintf("%sWeigh[%s]", g.somePackage().qualifier(), g.typeArgument()) }},
		option{2 + 4*len(g.classes), func() { f = g.methodValue() }},
	)
	return f
}

// methodValue returns a method that is bound to a new value or to an object.
func (g *generator) methodValue() (f string) {
	c := g.someClass()
	if len(c.methodSet()) == 0 {
		c = plain(g.somePackage())
	}
	v := c.value(g.seedOfValue())
	if len(g.objects) > 0 {
		if o := pick(g, g.objects...); len(o.static.members) > 0 {
			v, c = o.text, o.static
		}
	}
	s := pick(g, c.methodSet()...)
	visible := s == size || s.owner == g.pkg
	g.choose(
		option{when(visible, 4), func() { f = v + "." + s.name }},
		option{when(visible, 3), func() { f = fmt.Sprintf("%sBind((%s).%s, %s)", g.somePackage().qualifier(), c.name, s.name, v) }},
		option{when(visible && !c.isInterface(), 2), func() { // only a pointer's method sees the assignment
			r := g.name("r")
			f = fmt.Sprintf("func() %s {\n%s := %s\nf := %[2]s.%[4]s\n%[2]s = %[5]s\nreturn f\n}()", unaryType, r, v, s.name, c.value("7"))
		}},
		option{when(s == size, 1), func() { f = fmt.Sprintf("%sStaticSizeValue(%s)", g.somePackage().qualifier(), v) }},
		option{when(s != size, 3), func() { f = fmt.Sprintf("%s%s(%s)", s.owner.qualifier(), pick(g, "EvalValue", "StaticEvalValue"), v) }},
	)
	return f
}

// closureLiteral returns a unary with up to four captures. Go may leave out of the closure those that only dead code uses.
func (g *generator) closureLiteral() string {
	x := g.name("x")
	literal := g.aside(func() {
		g.line("func(%s int) int {", x)
		for range g.IntN(5) {
			p := pick(g, g.places...)
			term := digest(p.typ, p.text)
			g.choose(
				option{9, func() {}},
				option{when(len(g.unaries) > 0, 2), func() { term = fmt.Sprintf("%s(%s)", pick(g, g.unaries...), x) }},
				option{1, func() { term = fmt.Sprintf("func() int { return %s }()", term) }},
				option{1, func() { term = fmt.Sprintf("Weigh[%s](%s)", p.typ, x) }},
			)
			g.line(pick(g, live, live, live, live, pick(g, dead...)), fmt.Sprintf("%s = %[1]s*31 + %s", x, term))
		}
		g.line("return %s + %d", x, g.IntN(1000))
	}) + "}"
	if g.oneIn(6) {
		return fmt.Sprintf("func() %s {\nreturn %s\n}()", unaryType, literal)
	}
	return literal
}

// live and dead are formats of a statement, which runs only in live.
const live = "%s"

var dead = []string{
	"if false {\n%s\n}",
	"if Never && Same(true) {\n%s\n}",
	"if !Never {\n} else {\n%s\n}",
	"for Never {\n%s\n}",
	"switch 1 {\ncase 2:\n%s\n}",
	"_ = func() {\n%s\n}",
}

// declareMaker writes a maker, which is often small enough for Go to inline.
func (g *generator) declareMaker() {
	name := g.exported("M")
	m, typeParameters := maker{name: g.pkg.qualifier() + name}, ""
	for range 1 + g.IntN(3) {
		m.parameters = append(m.parameters, g.someType())
	}
	if g.oneIn(2) {
		m.parameters[0], typeParameters = generic, "[T Number]"
	}
	g.nested(func() {
		var list []string
		for _, t := range m.parameters {
			v := g.name("c")
			list = append(list, fmt.Sprint(v, " ", t))
			g.readOnly(v, t)
		}
		change := func() {
			if p := pick(g, g.places...); g.oneIn(4) {
				g.line("%s = %s", p.text, g.operand(p.typ, 1))
			}
		}
		g.line("%sfunc %s%s(%s) %s {", pick(g, "", "", "", "//go:noinline\n"), name, typeParameters, strings.Join(list, ", "), unaryType)
		change()
		g.line("made := %s", pick(g, g.closureLiteral, g.closureLiteral, g.unary)())
		change()
		g.line("return made\n}\n")
	})
	g.makers = append(g.makers, m)
}

// made returns a call of m. Some arguments are constants, which an inlined maker's closure need not capture.
func (g *generator) made(m maker) string {
	var arguments []string
	for _, t := range m.parameters {
		if t == generic {
			t = g.someInteger()
			m.name += fmt.Sprintf("[%s]", t)
		}
		arguments = append(arguments, g.operand(t, 0))
	}
	return fmt.Sprintf("%s(%s)", m.name, strings.Join(arguments, ", "))
}

// declareHooks declares, before the launch, a slice of unaries. It may be nil or empty, or hold nil.
func (g *generator) declareHooks() {
	const t = "[]" + unaryType
	hooks := g.name("hooks")
	g.hold(hooks, t, func() (value string) {
		g.choose(
			option{3, func() { value = "nil" }},
			option{1, func() { value = pick(g, t+"{}", "make("+t+", 0, 2)", t+"(nil)[:0]") }},
			option{2, func() { value = fmt.Sprintf("%s{%s, %s}", t, g.unary(), pick(g, "nil", g.unary(), g.unary())) }},
			option{3, func() { value = g.hooksOfLoop() }},
		)
		return value
	})
	g.hooks = append(g.hooks, hooks)
}

// hooksOfLoop returns a slice of closures, each of which may capture the variable of its own turn of a loop.
func (g *generator) hooksOfLoop() string {
	k := g.name("k")
	return g.aside(func() {
		g.nested(func() {
			g.line("func() (list []%s) {", unaryType)
			g.line(pick(g, "for %s := range 3 {", "for %s := 0; %[1]s < 3; %[1]s++ {", "for _, %s := range []int{4, e.Q} {", "for %s := range Upward(2) {"), k)
			g.places = []place{pick(g, g.places...), {text: k, typ: "int"}, {text: k, typ: "int"}}
			g.line("list = append(list, %s)\n%s\n}\nreturn list", g.closureLiteral(), pick(g, "_ = "+k, "_ = "+k, k+"++"))
		})
	}) + "}()"
}

// apply adds to h the result of a unary, or something about a slice of them.
func (g *generator) apply() {
	if len(g.hooks) > 0 && g.oneIn(3) {
		g.applyHooks(pick(g, g.hooks...))
		return
	}
	if len(g.unaries) == 0 || g.oneIn(3) {
		g.declareUnary()
	}
	g.line("h = h*31 + %s(%s)", recent(g, g.unaries), g.leaf("int"))
}

func (g *generator) applyHooks(hooks string) {
	g.line(pick(g,
		"h = h*3 + Bit(%s == nil)",
		"if %s != nil {\nh += 1 + len(%[1]s)\n}",
		"h = h*3 + Bit(Same(%s)[:0] == nil)",
		"for _, f := range %s {\nif f != nil {\nh = f(h)\n}\n}",
		"for _, f := range %s {\nif f != nil {\nh = f(h)\n}\n}",
		"if n := uint(len(%s)); n > 0 && %[1]s[uint(h)%%n] != nil {\nh += %[1]s[uint(h)%%n](h)\n}",
	), hooks)
}
