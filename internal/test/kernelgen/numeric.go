package kernelgen

import (
	"fmt"
	"strings"
)

// A numeric writes a kernel of the kind that numerical programs have: short, over views of one type of number, with counted loops.
// Those are what the passes for vectors transform, whereas they give up on most kernels that use the whole language.
//
// Its variables are the writable places, and its coordinates and counters are the others. All that can fail is an access to a view.
type numeric struct {
	*generator
	t, other    typ    // of nearly all its values, and of a few
	fields      int    // of a tuple
	row, column string // the point's place in the matrices
	turn        string // the innermost counter that is an index of the matrices' other dimension, or ""
	depth       int    // of loops
	aim         aim
	together    bool // all the points come here, and in the same order
}

// An aim is the pass that a numeric kernel is made to suit.
type aim int

const (
	pointsInLanes aim = iota
	turnsInLanes      // an atomic keeps its points out of lanes, and its loops have simple indices
	jammedRows        // it has two dimensions, and starts with a loop whose loads the rows share
	barriers          // its points are the threads of teams, whose variables must last from one barrier to the next
)

var elements = []typ{"float32", "float32", "float32", "float64", "float64", "int32", "int32", "uint32", "int", "int16", "uint8"}

// numericKernel writes a kernel whose points each have their own element, tuple and row of the outputs.
func (g *generator) numericKernel() {
	n := numeric{generator: g, t: pick(g, elements...), other: pick(g, elements...), fields: 2 + g.IntN(4), row: "own", column: "own"}
	if g.kind == Inexact {
		n.t = pick[typ](g, "float32", "float64")
	}
	field, signature, own, columns := "For", "(i int)", "i", "e.Height"
	ret := "out.Set(own, acc)\nreturn"
	n.aim, n.together = pick(g, pointsInLanes, pointsInLanes, pointsInLanes, pointsInLanes, turnsInLanes, turnsInLanes, jammedRows, jammedRows, barriers), true
	switch kind := g.IntN(8); {
	case n.aim == barriers:
		field, signature = "Team", "(i int, barrier func())"
	case n.aim == jammedRows || kind == 0:
		field, signature, own, columns = "For2", "(i, j int)", "i*e.Columns + j", "e.Columns"
		n.row, n.column = "i", "j"
	case kind == 1:
		field, signature, ret = "Reduce", "(i int) int", "return "+digest(n.t, "acc")
	case kind == 2:
		field, own = "Shifted", "i - e.Base"
	}
	g.numeric, g.ret = true, func() string { return ret }
	g.register(field, signature, func() {
		g.line("n, m, w, points := e.Extent, e.Turns, e.Period, e.Height*e.Columns")
		g.line("x, y, out := Vector[%s](fx, n), Vector[%[1]s](fx, n), Vector[%[1]s](fx, points)", n.t)
		g.line("z, side := Vector[%s](fx, n), Vector[%[1]s](fx, points)", n.other)
		g.line("tuples, results := Tuples[[%d]%s, %[2]s](fx, n), Tuples[[%[1]d]%[2]s, %[2]s](fx, points)", n.fields, n.t)
		g.line("left, right := Matrix[%s](e, fx, e.Height, m+e.Shift), Matrix[%[1]s](e, fx, m+e.Shift, %s)", n.t, columns)
		g.line("rows, twin := Twins[%s](e, fx, points, m+8)", n.t)
		g.line("_ = []any{m, w, x, y, z, out, side, tuples, results, left, right, rows, twin}")
		g.line("return func%s {\nown := %s\n_ = own", signature, own)
		g.constant("own", "int")
		if field == "For2" {
			g.constant("j", "int")
		}
		g.line("acc := %s", n.value(1))
		g.mutable("acc", n.t)
		first := len(g.places)
		switch g.budget = 1 + g.IntN(5); n.aim {
		case turnsInLanes:
			g.line("grain.AtomicFetchAdd(e.Sums.Ptr(0), 1)")
			n.newVariable()
			n.loop()
		case jammedRows:
			g.budget /= 2
			n.loop()
		case barriers:
			g.budget += 6
			n.newVariable()
		}
		n.statements(g.budget)
		n.gather(first)
		g.line("%s\n}", ret)
	})
}

// statements writes up to that many, in a scope of their own.
func (n numeric) statements(most int) {
	n.nested(func() {
		first := len(n.places)
		for n.statement(); most > 1 && n.budget > 0; most-- {
			n.statement()
		}
		n.gather(first)
	})
}

// gather adds the variables from number first on to acc.
func (n numeric) gather(first int) {
	for _, p := range n.places[first:] {
		n.line("acc += %s", p.text)
	}
}

func (n numeric) statement() {
	n.budget--
	more := n.budget >= 0
	n.choose(
		option{when(n.depth == 0, 4), n.newVariable},
		option{6 + 8*n.depth, n.accumulate},
		option{when(n.depth == 0, 4), n.store},
		option{when(n.turn != "", 6+when(n.aim == turnsInLanes, 8)), n.storeInRow},
		option{when(len(n.arrays) > 0, 4), func() { n.line("%s %s %s", n.localElement(), pick(n.generator, "=", "+="), n.value(1)) }},
		option{when(more, 3), n.branch},
		option{when(more && n.depth < 2, 7-5*n.depth), n.loop},
		option{when(more && n.depth == 0, 2), n.local},
		option{when(n.aim == barriers && n.together, 10), func() { n.line("barrier()") }},
		option{when(n.aim != barriers, 1), func() {
			n.line("if %s {\n%s\n}", n.test(), pick(n.generator, []string{n.ret(), "break", "continue"}[:1+when(n.depth > 0, 2)]...))
		}},
	)
}

func (n numeric) newVariable() {
	v := n.name("v")
	n.line("%s := %s", v, n.value(3))
	n.mutable(v, n.t)
}

// accumulate updates a variable, as a sum, an extreme or a recurrence does.
func (n numeric) accumulate() {
	g, v := n.generator, n.variable().text
	x := n.value(1 + g.IntN(2))
	if n.turn != "" && n.aim != turnsInLanes && g.oneIn(2) {
		x = n.product()
	}
	g.choose(
		option{6, func() { g.line("%s %s %s", v, pick(g, "+=", "+=", "-="), x) }},
		option{3, func() { g.line("%s = %s(%[1]s, %[3]s)", v, pick(g, "min", "max"), x) }},
		option{when(n.t.isInteger(), 2), func() { g.line("%s %s %s", v, pick(g, "^=", "|=", "&="), x) }},
		option{2, func() { g.line("%s = %s(%[1]s*3) - %[3]s", v, n.t, x) }},
		option{2, func() { g.line("if v := %s; v %s %s {\n%[3]s = v\n}", x, g.comparison(), v) }},
		option{1, func() { g.line("%s, acc = acc, %[1]s+%s", v, x) }},
	)
}

func (n numeric) store() {
	g := n.generator
	g.choose(
		option{2, func() { g.line("side.Set(own, %s)", convert(n.other, n.t, n.value(2))) }},
		option{1, func() { g.line("out.Set(own, %s)\nacc += out.At(own)", n.value(2)) }},
		option{1, func() { g.line("e.Flags[own] = %s", n.test()) }},
		option{1, func() { g.line("results.Ptr(own)[%d] = %s", g.IntN(n.fields), n.value(1)) }},
		option{4, func() {
			values := make([]string, n.fields)
			for i := range values {
				values[i] = n.value(g.IntN(3))
			}
			g.line("results.Set(own, [%d]%s{%s})", n.fields, n.t, strings.Join(values, ", "))
		}},
	)
}

// storeInRow writes an element of the point's row, perhaps from one that another turn writes.
func (n numeric) storeInRow() {
	g := n.generator
	element := func() string { return fmt.Sprintf("(own, %s+%d", n.turn, pick(g, 0, 0, 0, 1, 3, 4, 7)) }
	x := n.value(2)
	if g.oneIn(2) {
		x += fmt.Sprintf(" + %s.At%s)", pick(g, "rows", "twin"), element())
	}
	g.line("rows.Set%s, %s)", element(), x)
}

func (n numeric) branch() {
	if n.aim == barriers && !n.oneIn(3) {
		n.line("if %s {", pick(n.generator, "m > 8", "w&1 == 0", "x.At(0) > 3"))
	} else {
		n.line("if %s {", n.test())
		n.together = false
	}
	if n.statements(2); n.oneIn(2) {
		n.line("} else {")
		n.statements(2)
	}
	n.line("}")
}

// loop writes a counted loop of at most about m turns.
func (n numeric) loop() {
	g, k := n.generator, n.name("k")
	t := pick[typ](g, "int", "int", "int", "int", "int32", "int8", "uint8")
	counter, m := convert("int", t, k), convert(t, "int", "m")
	n.turn, n.depth = counter, n.depth+1
	apart := when(n.aim != jammedRows || n.depth > 1, 1) // the weight of loops that the points do not go round together
	g.choose(
		option{12 + when(n.aim == turnsInLanes, 20), func() { g.line("for %s := range %s {", k, m) }},
		option{3, func() {
			g.line("for %s := %s(%d); %[1]s %[4]s %[5]s; %[1]s += %[6]d {", k, t, g.IntN(3), pick(g, "<", "<", "<="), m, pick(g, 1, 1, 2, 3))
		}},
		option{when(t.isSigned(), 2), func() { g.line("for %s := %s - 1; %[1]s >= 0; %[1]s-- {", k, m) }},
		option{3 * apart, func() {
			n.together = false
			g.line("for %s := %s(%s); %[1]s < min(%[2]s(e.B.At(own)&63), %[4]s); %[1]s++ {", k, t, pick(g, "0", "own&3"), m)
		}},
		option{2 * apart, func() { // it takes no turn where either end wraps
			n.turn, counter = "", fmt.Sprintf("(%s - i + own)", k)
			g.line("for %s := i - %d; %[1]s < i+%[3]d; %[1]s++ {", k, g.IntN(3), 1+g.IntN(3))
		}},
	)
	g.line("_ = %s", k)
	g.nested(func() {
		g.constant(counter, "int")
		g.constant(fmt.Sprintf("(%s + %s)", n.column, counter), "int")
		if n.aim == jammedRows && n.turn != "" {
			g.line("acc += %s", n.product())
		}
		n.statements(1 + g.IntN(2))
	})
	g.line("}")
}

// local declares an array, and fills it in a loop.
func (n numeric) local() {
	a, k := array{n.name("a"), n.t, pick(n.generator, 3, 8, 20, 70)}, n.name("k")
	n.line("var %s [%d]%s\nfor %s := range min(m, %[2]d) {", a.text, a.len, a.elem, k)
	n.nested(func() {
		n.constant(k, "int")
		n.line("%s[%s] = %s\n}", a.text, k, n.value(1))
	})
	n.arrays = append(n.arrays, a)
	n.statements(2)
	n.line("acc += %s", n.localElement())
}
