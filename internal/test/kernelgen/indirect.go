package kernelgen

import (
	"fmt"
	"slices"
)

func (g *generator) closure() {
	f, t := g.name("f"), g.someType()
	g.line("%s := func%s {", f, signature(t))
	work := g.functionBody(t, func() {})
	g.line("}\n_ = %s", f)
	g.funcs = append(g.funcs, function{name: f, typ: t, work: work})
	g.call()
}

// call is a statement of its own, since Go does not order a call's effects and the reads beside it.
func (g *generator) call() {
	f := recent(g, g.funcs)
	if g.work+g.runs*f.work > maxWork {
		g.assign()
		return
	}
	g.work += g.runs * f.work
	t := f.typ
	if t == generic {
		t = g.someInteger()
	}
	target, ok := g.find(func(p place) bool { return p.writable && p.typ == t })
	if !ok {
		g.declare(t, g.literal)
		target = g.places[len(g.places)-1]
	}
	v, flag := g.name("v"), g.name("v")
	g.line("%s, %s := %s(%s, %s, &%s)\n_, _ = %[1]s, %[2]s", v, flag, f.name, g.risky(t, 1), pick(g, g.literal(t), g.safe(t, 1)), target.text)
	g.mutable(flag, "bool")
	g.mutable(v, t)
}

// funcVariable declares or assigns a variable that holds a function. That is an older one, so that nothing recurses.
func (g *generator) funcVariable() {
	i := g.IntN(len(g.funcs))
	f := g.funcs[i]
	others := slices.DeleteFunc(slices.Clone(g.funcs[:i]), func(o function) bool {
		return o.typ != f.typ && !(o.typ == generic && f.typ.isInteger()) || f.variable && o.work > f.work
	})
	switch {
	case f.typ == generic || len(others) == 0:
		g.assign()
	case f.variable:
		g.line("%s = %s", f.name, pick(g, others...).name)
	default:
		v, other := g.name("f"), pick(g, others...)
		g.line("%s := %s\nif %s {\n%[1]s = %[4]s\n}\n_ = %[1]s", v, f.name, g.risky("bool", 2), other.name)
		g.funcs = append(g.funcs, function{v, f.typ, max(f.work, other.work), true})
		g.call()
	}
}

// pointer declares a pointer, or points one at an older place, which lives at least as long.
func (g *generator) pointer() {
	p, ok := g.find(func(p place) bool { return p.pointer != "" })
	if !ok || g.oneIn(3) {
		v, name := g.variable(), g.name("p")
		g.line("%s := &%s\n_ = %[1]s", name, v.text)
		p = place{text: "(*" + name + ")", typ: v.typ, writable: true, pointer: name, arrays: len(g.arrays)}
		g.places = append(g.places, p)
	}
	var targets []string
	for _, older := range g.places[:slices.Index(g.places, p)] {
		if older.writable && older.typ == p.typ {
			targets = append(targets, "&"+older.text)
		}
	}
	for _, a := range g.arrays[:p.arrays] {
		if a.elem == p.typ {
			targets = append(targets, "&"+g.element(a), "&"+g.element(a))
		}
	}
	if g.inKernel && p.typ == "int32" {
		targets = append(targets, "e.Narrow.Ptr(own)")
	}
	if len(targets) > 0 {
		g.line("if %s {\n%s = %s\n}", g.risky("bool", 2), p.pointer, pick(g, targets...))
		if g.oneIn(4) {
			g.line("h += Bit(%s == %s)", p.pointer, pick(g, targets...))
		}
	}
}

// composite declares an array or a struct, and copies, compares or slices it.
func (g *generator) composite() {
	v, w := g.name("s"), g.name("s")
	if g.oneIn(2) {
		t, n := g.someType(), pick(g, 2, 3, 4, 5, maxTurns, 70)
		g.line("%s := [%d]%s{%s, %d: %s}\n_ = %[1]s", v, n, t, g.risky(t, 1), n-1, g.safe(t, 1))
		g.arrays = append(g.arrays, array{v, t, n})
		g.mutable(v+"[0]", t)
		g.mutable(fmt.Sprintf("%s[%d]", v, n-1), t)
		g.choose(
			option{2, func() {}},
			option{1, func() {
				g.line("%s := %s[1:]\n_ = %[1]s", w, v)
				g.arrays = append(g.arrays, array{w, t, n - 1})
			}},
			option{1, func() {
				g.line("%s := %s[%s&1:]\n_ = %[1]s", w, v, g.safe("int", 0))
				g.arrays = append(g.arrays, array{w, t, n - 1})
			}},
			option{1, func() {
				g.line("%s := [2][%d]%s{%s, 1: {%s}}", w, n, t, v, g.safe(t, 1))
				g.line("%s[%s&1], %s = %[3]s, %[1]s[%[4]s&1]", w, g.safe("int", 0), v, g.safe("int", 0))
				g.arrays = append(g.arrays, array{fmt.Sprintf("%s[h&1]", w), t, n})
			}},
			option{1, func() { g.line("h += copy(%s[%s&1:], %[1]s[%[3]s&1:])", v, g.safe("int", 0), g.safe("int", 0)) }},
		)
		return
	}
	g.line("%s := Record{A: %s, B: %s, F: %s}\n%s := %[1]s", v, g.risky("int8", 1), g.safe("int32", 1), g.safe("float32", 1), w)
	if g.inKernel && g.oneIn(2) {
		g.line("%s = e.Records[own]", w)
	}
	for _, field := range []place{{text: ".A", typ: "int8"}, {text: ".B", typ: "int32"}, {text: ".F", typ: "float32"}, {text: ".V[2]", typ: "uint16"}} {
		g.mutable(pick(g, v, w)+field.text, field.typ)
	}
	g.arrays = append(g.arrays, array{v + ".V", "uint16", 3})
	g.line("for range %s {", pick(g, "1", g.few("int")))
	g.nested(func() {
		g.runs *= maxTurns
		g.assign()
		g.line(pick(g, "%s, %s = %[2]s, %[1]s", "%s = %s.Turned()", "%s.Absorb(%s)", "h += Bit(%s == %s)", "%s = Record{B: %[1]s.B + 1, V: %s.V}"), v, w)
		g.assign()
	})
	g.line("}")
}

// dynamic calls a method of an interface value whose type is chosen at run time.
func (g *generator) dynamic() {
	r, m := g.name("s"), g.name("m")
	g.line("%s := Record{B: %s}\nvar %s Mixer = %s", r, g.risky("int32", 1), m, g.safe("Word", 1))
	g.line("for range %s {\nif %s {\n%s = &%s\n}", g.few("int"), g.risky("bool", 2), m, r)
	g.line("h = %s(h)\n}", pick(g, m+".Mix", m+".Mix", "Same("+m+".Mix)"))
	g.line("switch m := %s.(type) {\ncase Word:\nh += int(m)\ncase *Record:\nm.B++\n}", m)
	g.mutable(r+".B", "int32")
}
