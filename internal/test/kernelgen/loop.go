package kernelgen

import (
	"fmt"
	"strings"
)

// maxTurns bounds the turns of every loop.
const maxTurns = 10

// few returns a count of at most maxTurns, which is constant, the same for every point, or not.
func (g *generator) few(t typ) string {
	if g.inKernel && g.oneIn(3) {
		return convert(t, "int", "p")
	}
	return pick(g, fmt.Sprintf("%s(%d)", t, g.IntN(5)), fmt.Sprintf("(%s & 7)", g.safe(t, 1)), fmt.Sprintf("(%s & 7)", g.index(t, 1)))
}

func (g *generator) loop() {
	g.labelled([]string{"break", "continue"}, func() {
		k, t := g.name("k"), pick(g, "int", g.someInteger())
		g.choose(
			option{3, func() { g.line("for %s := range %s {", k, g.few(t)) }},
			option{3, func() {
				g.line("for %s := %s(%d); %[1]s < %[4]s; %[1]s += %[5]d {", k, t, g.IntN(3), g.few(t), 1+g.IntN(2))
			}},
			option{1, func() { g.line("for %s := %s; %[1]s > 0; %[1]s-- {", k, g.few(t)) }},
			option{g.by(3, 3, 12), func() { g.wildLoop(k, t) }},
			option{2, func() {
				g.line("for %s := %s(0); %s; {\nif %[1]s++; %[1]s > %[4]d {\nbreak\n}", k, t, pick(g, "", g.risky("bool", 2)), 1+g.IntN(maxTurns-1))
			}},
			option{2, func() {
				t = "int"
				g.line("for %s := range %s(%s) {", k, pick(g, "Upward", "Skipping"), g.few(t))
			}},
			option{when(g.inKernel, g.by(1, 0, 2)), func() {
				t = "int"
				v, from := g.name("v"), g.index(t, 1)
				g.line("for %s, %s := range e.Bytes[%s:][:%s] {\n_ = %[2]s", k, v, fmt.Sprintf("uint(%s)%%uint(a.Len())", from), g.few(t))
				g.mutable(v, "uint8")
			}},
			option{when(len(g.arrays) > 0, 4), func() {
				a, v := pick(g, g.arrays...), g.name("v")
				g.line("for %s, %s := range %s {\n_ = %[2]s", k, v, a.text)
				if a.len > maxTurns {
					g.line("if %s == %d {\nbreak\n}", k, maxTurns)
				}
				g.mutable(v, a.elem)
				t = "int"
			}},
		)
		g.line("_ = %s", k)
		g.constant(k, t)
		g.runs *= maxTurns
		g.block()
		g.line("}")
	})
}

// wildLoop opens a loop whose counter may wrap, or never reach its limit. A second counter ends it.
func (g *generator) wildLoop(k string, t typ) {
	n := g.name("n")
	first, limit := g.indexOperand(t, 1), g.indexOperand(t, 1)
	step := pick(g, "1", "1", "2", "3", g.indexOperand(t, 0))
	sign, test := "+", pick(g, "<", "<", "<=")
	if g.oneIn(3) {
		sign, test = "-", pick(g, ">", ">=")
	}
	if g.oneIn(6) {
		test = g.comparison()
	}
	next := fmt.Sprintf("%s %s %s", k, sign, step)
	if g.oneIn(8) {
		next = k + pick(g, " * 2", " >> 1", " / 3")
	}
	if g.oneIn(4) { // the body may move the counter too
		g.mutable(k, t)
	}
	g.line("for %s, %s := %s(%s), 0; %[1]s %[5]s %[6]s && %[2]s < %[7]d; %[1]s, %[2]s = %[8]s, %[2]s+1 {", k, n, t, first, test, limit, maxTurns, next)
}

// gotos writes blocks, each followed by a label. A block may jump to any later label, and if loops is set, for a bounded
// time to any earlier one. Such loops can have several entries.
func (g *generator) gotos(loops bool) {
	fuel, labels := g.name("n"), make([]*jump, 1+g.IntN(2)+when(loops, 1))
	for i := range labels {
		labels[i] = &jump{text: "goto " + g.name("L")}
	}
	blocks := make([]string, len(labels))
	for i := range labels {
		blocks[i] = g.aside(func() {
			g.nested(func() {
				g.jumps = append(g.jumps, labels[i:]...)
				g.runs *= max(1, when(loops, maxTurns))
				g.line("if %s {", pick(g, "true", g.risky("bool", 2)))
				g.block()
				g.line("}")
				to, test := pick(g, labels[i:]...), g.safe("bool", 2)
				if loops && i > 0 {
					to, test = pick(g, labels[:i]...), fmt.Sprintf("%s++; %[1]s < %d && %s", fuel, maxTurns, test)
				}
				to.used = true
				g.line("if %s {\n%s\n}", test, to.text)
			})
		})
	}
	g.line("{\n%s := 0", fuel)
	for i, l := range labels {
		if g.out.WriteString(blocks[i]); l.used {
			g.line("%s:", strings.TrimPrefix(l.text, "goto "))
		}
	}
	g.line("h += %s\n}", fuel)
}
