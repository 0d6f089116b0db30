package kernelgen

import "fmt"

// A risk says which operations that can fail an expression may still use.
// Go orders calls, and an operation after its operands, but not a division, say, and a call beside it.
type risk int

const (
	none   risk = iota
	calls       // any number of accesses to views
	single      // one operation of any kind, whose operands may hold another
)

// safe returns an expression that cannot fail.
func (g *generator) safe(t typ, depth int) string {
	outer := g.risk
	g.risk = none
	x := g.expr(t, depth)
	g.risk = outer
	return x
}

// risky returns an expression that must be the only one of its statement that can fail.
func (g *generator) risky(t typ, depth int) string {
	g.risk = pick(g, calls, single)
	x := g.expr(t, depth)
	g.risk = none
	return x
}

// spend notes that an operation which can fail has been written, after its operands.
func (g *generator) spend(x string) string {
	if g.risk == single {
		g.risk = none
	}
	return x
}

// expr returns an expression that is no constant, so that the type checker finds no overflow in it.
func (g *generator) expr(t typ, depth int) (x string) {
	if depth <= 0 || g.oneIn(8) {
		return g.leaf(t)
	}
	depth--
	g.choose(
		option{12, func() {
			switch {
			case t == "bool":
				x = g.condition(depth)
			case t.isInteger():
				x = g.integer(t, depth)
			default:
				x = g.float(t, depth)
			}
		}},
		option{when(t != "bool", 3), func() {
			from := g.someType()
			x = convert(t, from, g.expr(from, depth))
		}},
		option{1, func() {
			x = fmt.Sprintf("Choose[%s](%s, %s, %s)", t, g.expr("bool", depth), g.expr(t, depth), g.operand(t, depth))
		}},
		option{when(g.inKernel && g.risk != none, 1), func() { x = g.load(t) }},
		option{when(len(g.arrays) > 0, g.by(2, 0, 1)), func() {
			a := pick(g, g.arrays...)
			x = convert(t, a.elem, g.element(a))
		}},
	)
	return x
}

func (g *generator) operand(t typ, depth int) string {
	if g.oneIn(3) {
		return g.literal(t)
	}
	return g.expr(t, depth)
}

// pair returns two operands, of which either may be the constant.
func (g *generator) pair(t typ, depth int) (x, y string) {
	x, y = g.expr(t, depth), g.operand(t, depth)
	if g.oneIn(4) {
		return y, x
	}
	return x, y
}

func (g *generator) leaf(t typ) string {
	exact := !g.oneIn(4)
	p, ok := g.find(func(p place) bool { return p.typ == t || !exact })
	if !ok {
		p, _ = g.find(func(place) bool { return true })
	}
	return convert(t, p.typ, p.text)
}

func (g *generator) condition(depth int) (c string) {
	g.choose(
		option{6, func() {
			x, y := g.pair(g.someNumber(), depth)
			c = fmt.Sprintf("(%s %s %s)", x, g.comparison(), y)
		}},
		option{5, func() {
			c = fmt.Sprintf("(%s&%d %s 0)", g.expr(g.someInteger(), depth), 1+g.IntN(7), pick(g, "==", "!="))
		}},
		option{g.by(2, 3, 12), func() {
			t := pick(g, "int", g.someInteger())
			c = fmt.Sprintf("(%s %s %s)", g.index(t, depth), g.comparison(), g.indexOperand(t, 1))
		}},
		option{4, func() {
			c = fmt.Sprintf("(%s %s %s)", g.expr("bool", depth+g.IntN(2)), pick(g, "&&", "||", "&&", "||", "==", "!="), g.expr("bool", depth))
		}},
		option{1, func() { c = "!" + g.expr("bool", depth+1) }},
	)
	return c
}

func (g *generator) comparison() string { return pick(g, "<", "<=", ">", ">=", "<", ">", "==", "!=") }

func (g *generator) integer(t typ, depth int) (e string) {
	g.choose(
		option{12, func() {
			x, y := g.pair(t, depth)
			e = fmt.Sprintf("(%s %s %s)", x, pick(g, "+", "+", "-", "-", "*", "&", "|", "^", "&^"), y)
		}},
		option{1, func() { e = fmt.Sprintf("(%s%s)", pick(g, "-", "^"), g.expr(t, depth)) }},
		option{2, func() {
			x, y := g.pair(t, depth)
			e = fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), x, y)
		}},
		option{2, func() {
			e = fmt.Sprintf("(%s %s %d)", g.expr(t, depth), pick(g, "<<", ">>"), pick(g, g.IntN(8), g.IntN(8), t.bits()-1, g.IntN(70)))
		}},
		option{when(g.oneIn(16), 1), func() {
			count := pick(g, "math.MaxUint64", "(1 << 63)", "uint64(1<<63 + 1)", "^uint(0)", "(1 << 32)", "(1<<32 + 1)", "256")
			e = fmt.Sprintf("(%s %s %s)", g.expr(t, depth), pick(g, "<<", ">>"), count)
		}},
		option{2, func() {
			count := fmt.Sprintf("(%s & %d)", g.expr(g.someInteger(), depth), pick(g, 7, 15, 31, 63, 127))
			if g.oneIn(4) {
				count = g.expr(pick[typ](g, "uint8", "uint32", "uint64"), depth)
			}
			e = fmt.Sprintf("(%s %s %s)", g.expr(t, depth), pick(g, "<<", ">>"), count)
		}},
		option{g.by(2, when(t.bits() < 64, 1), 2), func() { e = fmt.Sprintf("(%s %s %s)", g.expr(t, depth), pick(g, "/", "%"), g.nonZero(t)) }},
		option{g.by(1, 0, 1), func() { e = fmt.Sprintf("(%s %s (%s | 1))", g.expr(t, depth), pick(g, "/", "%"), g.expr(t, depth)) }},
		option{when(g.risk == single && g.oneIn(3), g.by(2, 1, 2)), func() {
			e = g.spend(fmt.Sprintf("(%s %s %s)", g.safe(t, depth), pick(g, "/", "%", "<<", ">>"), g.expr(t, depth)))
		}},
		option{g.by(1, 0, 0), func() {
			size := pick(g, "8", "16", "32", "64")
			u := typ("uint" + size)
			if x := g.expr(u, depth); g.oneIn(3) {
				e = convert(t, u, fmt.Sprintf("bits.RotateLeft%s(%s, %s)", size, x, g.operand("int", 0)))
			} else {
				e = fmt.Sprintf("%s(bits.%s%s(%s))", t, pick(g, "OnesCount", "Len", "LeadingZeros", "TrailingZeros", "Reverse"), size, x)
			}
		}},
	)
	return e
}

// float returns a real or complex expression, of operations that IEEE 754 defines exactly.
func (g *generator) float(t typ, depth int) (e string) {
	isReal := t.isFloat()
	g.choose(
		option{6, func() {
			x, y := g.pair(t, depth)
			e = fmt.Sprintf("(%s %s %s)", x, pick(g, "+", "-"), y)
		}},
		option{1, func() { e = fmt.Sprintf("(-%s)", g.expr(t, depth)) }},
		option{when(!isReal, 4), func() { e = fmt.Sprintf("complex(%s, %s)", g.expr("float64", depth), g.operand("float64", depth)) }},
		option{when(isReal, 4), func() {
			x, y := g.pair(t, depth)
			e = fmt.Sprintf("%s(%s * %s)", t, x, y)
		}},
		option{when(isReal, 1), func() {
			e = fmt.Sprintf("%s(%s / %s)", t, g.expr(t, depth), pick(g, g.nonZero(t), g.leaf(t)))
		}},
		option{when(isReal, 2), func() {
			x, y := g.pair(t, depth)
			e = fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), x, y)
		}},
		option{when(isReal, 2), func() {
			f := pick(g, "Abs", "Sqrt", "Floor", "Ceil", "Trunc", "Round", "RoundToEven")
			e = convert(t, "float64", fmt.Sprintf("math.%s(%s)", f, convert("float64", t, g.expr(t, depth))))
		}},
	)
	return e
}

// element returns an element of a, whose index is out of range only if the risk allows.
func (g *generator) element(a array) string {
	if g.risk == single && g.oneIn(4) {
		return g.spend(fmt.Sprintf("%s[%s]", a.text, g.index(g.someInteger(), 2)))
	}
	return fmt.Sprintf("%s[%s%%%d]", a.text, g.safe(pick[typ](g, "uint8", "uint"), 1), a.len)
}
