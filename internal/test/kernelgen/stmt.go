package kernelgen

import (
	"fmt"
	"slices"
)

// body writes up to n statements in the current scope.
func (g *generator) body(n int) {
	g.stmt()
	for ; n > 1 && g.budget > 0; n-- {
		g.stmt()
	}
}

// block writes the inside of a pair of braces.
func (g *generator) block() {
	g.nested(func() {
		first := len(g.places)
		g.body(1 + g.IntN(3))
		g.observe(first)
		if g.oneIn(6) {
			g.leave()
		}
	})
}

// observe adds most of the variables from number first on to h. The others may be dead.
func (g *generator) observe(first int) {
	for _, p := range g.places[first:] {
		if p.writable && p.text != "h" && !g.oneIn(8) {
			g.line("h = h*33 + %s", digest(p.typ, p.text))
		}
	}
}

func (g *generator) stmt() {
	g.budget--
	g.work += g.runs
	more := g.budget > 0
	loops := more && g.runs*maxTurns*4 < maxWork
	g.choose(
		option{g.by(10, 12, 1), g.assign},
		option{g.by(4, 4, 1), func() { g.declare(g.someType(), func(t typ) string { return g.risky(t, 3) }) }},
		option{g.by(2, 2, 1), func() { g.declare(g.someType(), g.literal) }},
		option{g.by(1, 1, 3), g.counter},
		option{2, g.swap},
		option{when(g.grid, 20), g.gridAccess},
		option{when(g.inKernel, g.by(1, 0, 3)), g.loadedIndex},
		option{when(g.inKernel, g.by(2, 1, 20)), g.access},
		option{when(g.inKernel, g.by(3, 3, 1)), g.store},
		option{when(more, 7), g.branch},
		option{when(more, g.by(3, 3, 1)), g.switchStmt},
		option{when(loops, g.by(7, 9, 12)), g.loop},
		option{when(more, g.by(2, 2, 1)), func() { g.gotos(false) }},
		option{when(loops, 2), func() { g.gotos(true) }},
		option{2 + min(2*len(g.jumps), 6), func() {
			g.line("if %s {", g.risky("bool", 2))
			g.leave()
			g.line("}")
		}},
		option{when(more && g.inKernel, g.by(3, 2, 0)), g.closure},
		option{when(len(g.funcs) > 0, 7), g.call},
		option{when(len(g.funcs) > 1 && g.inKernel, 2), g.funcVariable},
		option{g.by(4, 1, 0), g.pointer},
		option{g.by(4, 1, 1), g.composite},
		option{g.by(1, 0, 0), g.dynamic},
		option{when(g.topics.types, 12), g.inspect},
		option{when(g.topics.types, 4), g.declareObject},
		option{when(g.topics.types && more, 3), g.localType},
		option{when(g.topics.closures, 10), g.apply},
		option{when(g.inKernel && len(g.stores) > 0, 12), g.alias},
		option{when(g.inKernel && g.bins != nil, 8), g.update},
		option{when(g.oneIn(4), 1), g.failure},
	)
}

func (g *generator) declare(t typ, value func(typ) string) {
	v := g.name("v")
	g.line("var %s %s = %s\n_ = %[1]s", v, t, value(t))
	g.mutable(v, t)
}

// counter declares a variable that can be assigned, and that indices use.
func (g *generator) counter() {
	g.declare(g.someInteger(), func(t typ) string { return g.indexOperand(t, 1) })
	g.places[len(g.places)-1].tame = true
}

func (g *generator) assign() {
	p := g.variable()
	if len(g.arrays) > 0 && g.style != divergent && g.oneIn(3) {
		a := pick(g, g.arrays...)
		g.risk = single
		element := g.element(a)
		g.risk = none
		g.line("%s = %s", element, g.safe(a.elem, 2))
		return
	}
	integer := p.typ.isInteger()
	g.choose(
		option{when(p.text != "h" && !p.tame, 4), func() { g.line("%s = %s", p.text, g.risky(p.typ, 3)) }},
		option{when(p.text != "h", 1), func() { g.line("%s = %s", p.text, g.literal(p.typ)) }},
		option{when(p.tame, 6), func() { g.line("%s %s %s", p.text, pick(g, "=", "+=", "-="), g.indexOperand(p.typ, 2)) }},
		option{when(p.typ != "bool", 3), func() { g.line("%s %s %s", p.text, pick(g, "+=", "-="), g.risky(p.typ, 2)) }},
		option{when(p.typ != "bool", 1), func() { g.line("%s%s", p.text, pick(g, "++", "--")) }},
		option{when(integer && p.text != "h", 2), func() { g.line("%s %s %s", p.text, pick(g, "^=", "*=", "|=", "&^="), g.risky(p.typ, 2)) }},
	)
}

// swap assigns to two places at once, which may be the same one.
func (g *generator) swap() {
	x := g.variable()
	y, _ := g.find(func(p place) bool { return p.writable && p.typ == x.typ })
	g.line("%s, %s = %[2]s, %s", x.text, y.text, pick(g, x.text, g.safe(x.typ, 2)))
}

func (g *generator) leave() {
	if len(g.jumps) == 0 || g.oneIn(6) {
		g.line("%s", g.ret())
		return
	}
	j := pick(g, g.jumps...)
	j.used = true
	g.line("%s", j.text)
}

func (g *generator) failure() {
	rare := fmt.Sprintf("%s&63 == %d", g.safe("int", 1), g.IntN(64))
	p, v := g.name("p"), g.variable()
	g.choose(
		option{1, func() { g.line("if %s {\npanic(%s)\n}", rare, pick(g, `"100% wrong"`, "h")) }},
		option{1, func() {
			g.line("%s := &%s\nif %s {\n%[1]s = nil\n}\n*%[1]s = %[4]s", p, v.text, rare, g.safe(v.typ, 1))
		}},
	)
}

func (g *generator) branch() {
	g.line("if %s {", g.risky("bool", 2))
	g.block()
	for g.budget > 0 && g.oneIn(4) {
		g.line("} else if %s {", g.risky("bool", 2))
		g.block()
	}
	if g.oneIn(2) {
		g.line("} else {")
		g.block()
	}
	g.line("}")
}

// labelled writes a statement, with a label if any of the jumps to it is used.
func (g *generator) labelled(keywords []string, write func()) {
	label := g.name("L")
	var jumps []*jump
	text := g.aside(func() {
		g.nested(func() {
			for _, keyword := range keywords {
				j := &jump{text: keyword + " " + label}
				jumps, g.jumps = append(jumps, j), append(g.jumps, j, &jump{text: keyword})
			}
			write()
		})
	})
	if slices.ContainsFunc(jumps, func(j *jump) bool { return j.used }) {
		g.line("%s:", label)
	}
	g.out.WriteString(text)
}

func (g *generator) switchStmt() {
	g.labelled([]string{"break"}, func() {
		tagged, values, n := !g.oneIn(3), g.Perm(8), 2+g.IntN(3)
		if tagged {
			g.line("switch %s & 7 {", g.risky(g.someInteger(), 1))
		} else {
			g.line("switch {")
		}
		fallback := g.IntN(n + 1)
		for i := range n {
			switch {
			case i == fallback:
				g.line("default:")
			case !tagged:
				g.line("case %s:", g.risky("bool", 2))
			case g.oneIn(2):
				g.line("case %d, %d:", values[i], values[i+4])
			default:
				g.line("case %d:", values[i])
			}
			if g.block(); i < n-1 && g.oneIn(4) {
				g.line("fallthrough")
			}
		}
		g.line("}")
	})
}
