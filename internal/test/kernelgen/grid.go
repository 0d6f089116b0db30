package kernelgen

import "fmt"

// gridKernel writes a kernel of two dimensions that seldom uses its point but to index matrices.
// The compiler may then run its two loops as one.
func (g *generator) gridKernel() { g.register("For2", "(i, j int)", g.gridClosure) }

func (g *generator) gridClosure() {
	g.line("return func(i, j int) {\nh := 0")
	g.ret = func() string { return "e.Grid.Set(i, j, int32(h^h>>32))\nreturn" }
	g.grid, g.runs, g.work = true, 1, 0
	for _, name := range []string{"e.Wild", "e.Q", "e.P", pick(g, "i", "j", "e.P", "e.P", "e.P", "e.P")} {
		g.constant(name, "int")
	}
	g.mutable("h", "int")
	g.declare("int32", func(typ) string { return "e.Cube.At(i, j, 0)" })
	g.budget = 1 + g.IntN(6)
	g.body(g.budget)
	g.observe(0)
	g.line("%s\n}", g.ret())
}

func (g *generator) gridAccess() {
	rare := fmt.Sprintf("e.Cube.At(i, j, 1)&63 == %d", 8+g.IntN(48))
	g.choose(
		option{4, func() { g.line("h = h*31 + int(e.Cube.At(i, j, %d))", g.IntN(3)) }},
		option{3, func() { g.line("h += int(e.Cube.At(i, j, %s))", g.index("int", 2)) }},
		option{3, func() { g.line("h += int(e.Cube.At(i, j, 3*Bit(%s)))", rare) }},
		option{2, func() {
			g.line("h += int(e.Cube.At(%s, 2))", pick(g, "i+1, j", "i, j+1", "i-1, j", "i, j-1", "j, i", "0, j", "i, 0"))
		}},
		option{3, func() { g.line("*e.Grid.Ptr(i, j) += int32(h)\nh += int(e.Grid.At(i, j))") }},
		option{1, func() { g.line("if %s {\npanic(%s)\n}", rare, pick(g, "i", "j", "h")) }},
	)
}
