package kernelgen

import "fmt"

// hold declares a variable that later statements only read. Each call of value gives another expression that cannot fail.
// In a kernel, the choice between two of them may be made at run time. Before the launch, when the variable is last
// assigned decides whether Go captures its value or its address.
func (g *generator) hold(name, t string, value func() string) {
	g.line("var %s %s = %s\n_ = %[1]s", name, t, value())
	if !g.beforeLaunch {
		if g.oneIn(2) {
			g.line("if %s {\n%s = %s\n}", g.safe("bool", 1), name, value())
		}
		return
	}
	assignment := func() string { return fmt.Sprintf("%s = %s\n", name, value()) }
	g.choose(
		option{4, func() {}},
		option{2, func() { g.line("if e.Other {\n%s}", assignment()) }},
		option{1, func() { g.line("*Same(&%s) = %s", name, value()) }},
		option{1, func() { g.afterBody += assignment() }},
		option{when(g.relaunched, 3), func() { g.again += fmt.Sprintf("if e.Other {\n%s} else {\n%s}\n", assignment(), assignment()) }},
	)
}

// bind declares a variable that refers to the memory of one launch, and so is assigned again before the next.
func (g *generator) bind(name, value string) {
	g.line("%s := %s\n_ = %[1]s", name, value)
	g.again += fmt.Sprintf("%s = %s\n", name, value)
}

// capturable declares, before the launch, something for the kernel and other closures to capture.
func (g *generator) capturable() {
	v, t := g.name("c"), g.someType()
	g.choose(
		option{5, func() {
			g.hold(v, string(t), func() string { return g.operand(t, 1) })
			g.readOnly(v, t)
		}},
		option{1, func() {
			g.line("const %s %s = %s", v, t, g.literal(t))
			g.readOnly("Same("+v+")", t)
		}},
		option{1, func() {
			g.hold(v, "*"+string(t), func() string { return fmt.Sprintf("new(%s)", g.safe(t, 1)) })
			g.readOnly("(*"+v+")", t)
		}},
		option{2, func() { // Go captures at most 128 bytes by value
			n := pick(g, maxTurns, 16, 17, 32, 33, 128, 129)
			g.hold(v, fmt.Sprintf("[%d]%s", n, t), func() string {
				return fmt.Sprintf("[%d]%s{%s, %s, %d: %s}", n, t, g.leaf(t), g.leaf(t), n-1, g.leaf(t))
			})
			g.readOnly(fmt.Sprintf("%s[%s]", v, pick(g, "0", "e.P", fmt.Sprint(n-1))), t)
		}},
		option{1, func() {
			g.hold(v, "Record", func() string { return fmt.Sprintf("Record{A: %s, F: %s}", g.leaf("int8"), g.leaf("float32")) })
			g.readOnly(v+".A", "int8")
			g.readOnly(v+".F", "float32")
		}},
		option{1, func() {
			g.line("var %s [0]%s\n_ = %[1]s", v, t)
			g.readOnly(fmt.Sprintf("Bit(%s == Same(%[1]s))", v), "int")
		}},
		option{7, g.declareUnary},
		option{3, g.declareHooks},
		option{1, func() { g.function(v+" := func", t, "\n_ = "+v, v) }},
	)
}
