package kernelgen

import (
	"fmt"
	"slices"
)

// A maze is a kernel whose points reach a few elements of their own under many names, in loops and across barriers.
// It tries the passes that move a load past stores, most of all those that run once pointers are in vectors or in a thread's frame.
type maze struct {
	*generator
	elem     typ
	width    int      // how many elements a point has in each array
	rows     []string // the names of those, as slices or arrays
	pointers []string
	team     bool
}

// mazeKernel writes one.
func (g *generator) mazeKernel() {
	m := maze{generator: g, elem: pick(g, integers...), width: pick(g, 1, 2, 3, 4, 8, 9), team: g.IntN(5) < 2}
	field, signature := "For", "(i int)"
	if m.team {
		field, signature = "Team", "(i int, barrier func())"
	}
	g.register(field, signature, func() {
		g.line("a := Track(fx, make([]%s, e.Height*%d))", m.elem, m.width)
		g.line("b := Choose(e.Overlap == Apart, Track(fx, make([]%s, len(a))), a)", m.elem)
		g.line("turns, fixed, out := %d, %d, e.Out", m.width, g.IntN(m.width))
		g.line("return func%s {", signature)
		g.line("var x %s\nvar local [%d]%[1]s\nvaried := i %% %[2]d\nlocal[varied] = 3", m.elem, m.width)
		g.line("first, second := a[i*%d:][:%[1]d], b[i*%[1]d:][:%[1]d]\n_, _, _ = first, second, turns", m.width)
		m.rows = []string{"first", "second", "local"}[:pick(g, 2, 3)]
		g.line("p, q := &%s, &%s\n_, _ = p, q", m.element(nil), m.element(nil))
		m.pointers = []string{"p", "q"}
		m.statements(4+g.IntN(5), nil)
		g.line("out.Set(i, int(x+local[fixed]))\n}")
	})
}

// element returns one of the point's, inside loops with those counters.
func (m maze) element(counters []string) string {
	if len(m.pointers) > 0 && m.oneIn(3) {
		return "(*" + pick(m.generator, m.pointers...) + ")"
	}
	indices := slices.Concat([]string{fmt.Sprint(m.IntN(m.width)), "fixed", "varied"}, counters, counters)
	return fmt.Sprintf("%s[%s]", pick(m.generator, m.rows...), pick(m.generator, indices...))
}

func (m maze) value(counters []string) string {
	return fmt.Sprintf(pick(m.generator, "%[2]s + x", "%[2]s*%s + 1", "%[1]s(Churn(int32(%s)))", "%[1]s(Churn(int32(%s ^ x)))"),
		m.elem, m.element(counters), m.element(counters))
}

func (m maze) statements(n int, counters []string) {
	for range n {
		m.choose(
			option{when(len(counters) < 2, 5), func() {
				j := m.name("j")
				m.line(pick(m.generator, "for %s := range turns {", "for %s := range varied + 1 {", "for %s := turns - 1; %[1]s >= 0; %[1]s-- {")+"\n_ = %[1]s", j)
				m.statements(1+m.IntN(3), append(slices.Clip(counters), j))
				m.line("}")
			}},
			option{when(m.team && counters == nil, 4), func() { m.line("barrier()") }},
			option{2, func() {
				m.line("if %s&1 == 0 {\n%s = &%s\n}", m.element(counters), pick(m.generator, m.pointers...), m.element(counters))
			}},
			option{2, func() { m.line("x += %s", m.value(counters)) }},
			option{4, func() { m.line("%s %s %s", m.element(counters), pick(m.generator, "=", "+="), m.value(counters)) }},
		)
	}
}
