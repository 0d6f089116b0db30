package kernelgen

import (
	"fmt"
	"strings"
)

// value returns an expression of the kernel's type, which is no constant.
func (n numeric) value(depth int) (e string) {
	g, t := n.generator, n.t
	if depth <= 0 {
		return n.leaf()
	}
	x := n.value(depth - 1)
	y := func() string { return pick(g, n.value(depth-1), n.value(depth-1), fmt.Sprint(1+g.IntN(9))) }
	g.choose(
		option{8, func() { e = fmt.Sprintf("(%s %s %s)", x, pick(g, "+", "-"), y()) }},
		option{6, func() { e = fmt.Sprintf("%s(%s * %s)", t, x, y()) }},
		option{2, func() { e = fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), x, y()) }},
		option{2, func() { e = fmt.Sprintf("Choose[%s](%s, %s, %s)", t, n.test(), x, y()) }},
		option{1, func() { e = convert(t, n.other, fmt.Sprintf("(%s + 1)", convert(n.other, t, x))) }},
		option{when(t.isFloat(), 2), func() { e = fmt.Sprintf("%s(%s / %s)", t, x, y()) }},
		option{when(t.isFloat(), 2), func() {
			e = fmt.Sprintf("%s(math.%s(math.Abs(float64(%s))))", t, pick(g, "Sqrt", "Sqrt", "Floor", "RoundToEven"), x)
		}},
		option{when(g.kind == Inexact, 10), func() { e = fmt.Sprintf("(%s * %s)", x, y()) }},
		option{when(g.kind == Inexact, 3), func() { e = n.function(x) }},
		option{when(t.isInteger(), 4), func() { e = fmt.Sprintf("(%s %s %s)", x, pick(g, "^", "&", "|"), y()) }},
		option{when(t.isInteger(), 3), func() { e = fmt.Sprintf("(%s %s %d)", x, pick(g, "<<", ">>", "/", "%"), 1+g.IntN(7)) }},
		option{when(t.isInteger(), 1), func() { e = convert(t, "int32", fmt.Sprintf("Churn(%s)", convert("int32", t, x))) }},
	)
	return e
}

// functions are calls of math, whose results are mostly finite.
var functions = strings.Fields(`Exp(%s/8) Exp2(%s/8) Expm1(%s/8) Log(math.Abs(%s)) Log2(math.Abs(%s)) Log10(math.Abs(%s)) Log1p(math.Abs(%s))
	Cbrt(%s) Hypot(%s,3) Pow(math.Abs(%s),1.75) Pow(%s,2) Pow(%s,7) Pow(1.5,%s) Sin(%s) Cos(%s) Sin(%s*1e12) Tan(%s) Asin(%s/50) Acos(%s/50) Atan(%s)
	Atan2(%s,-2) Sinh(%s/8) Cosh(%s/8) Tanh(%s) Asinh(%s) Acosh(1+math.Abs(%s)) Atanh(%s/50) Erf(%s) Erfc(%s) Erfinv(%s/50) Gamma(%s/4)
	J0(%s) Y1(math.Abs(%s)) Mod(%s,1.7) Remainder(%s,1.7) FMA(%s,0.1,1)`)

// function returns one of those of x. If the kernel's type is float32, the call is often one that runs in that.
func (n numeric) function(x string) string {
	call, argument := pick(n.generator, functions...), "float64("+x+")"
	if strings.Contains(call, "%s/") {
		before, after, _ := strings.Cut(strings.TrimSuffix(call, ")"), "%s")
		call, argument = before+"%s)", "float64("+x+after+")"
	}
	return fmt.Sprintf("%s(math."+call+")", n.t, argument)
}

func (n numeric) leaf() (e string) {
	g := n.generator
	v, declared := g.find(func(p place) bool { return p.writable })
	g.choose(
		option{12, func() { e = fmt.Sprintf("%s.At(%s)", pick(g, "x", "y"), n.index()) }},
		option{when(declared && n.depth == 0, 6), func() { e = v.text }},
		option{when(declared && n.depth > 0, 1), func() { e = v.text }},
		option{1, func() { e = convert(n.t, n.other, fmt.Sprintf("z.At(%s)", n.index())) }},
		option{1, func() { e = convert(n.t, "int32", fmt.Sprintf("int32(%s)", n.coordinate())) }},
		option{2, func() {
			at := n.coordinate()
			e = fmt.Sprintf("(tuples.At(%s)[%d] - tuples.At(%[1]s)[%[3]d])", at, g.IntN(n.fields), g.IntN(n.fields))
		}},
		option{when(n.turn != "", 20), func() {
			k := n.turn + pick(g, "", "", "", "", "+1")
			if e = fmt.Sprintf("left.At(%s, %s)", n.row, k); n.aim != turnsInLanes && g.oneIn(2) {
				e = fmt.Sprintf("right.At(%s, %s)", k, n.column)
			}
		}},
		option{when(len(g.arrays) > 0, 6), func() { e = n.localElement() }},
	)
	return e
}

// product returns a term of the product of the matrices.
func (n numeric) product() string {
	if n.kind == Inexact {
		return fmt.Sprintf("left.At(%s, %s) * right.At(%[2]s, %s)", n.row, n.turn, n.column)
	}
	return fmt.Sprintf("%s(left.At(%s, %s) * right.At(%[3]s, %s))", n.t, n.row, n.turn, n.column)
}

// localElement returns an element of a local array, whose index is in range.
func (n numeric) localElement() string {
	a := recent(n.generator, n.arrays)
	return fmt.Sprintf("%s[uint(%s)%%%d]", a.text, pick(n.generator, n.coordinate(), n.coordinate(), "m", "w"), a.len)
}

// test returns a condition on the data, or on the place in the range.
func (n numeric) test() string {
	g := n.generator
	if g.oneIn(2) {
		return fmt.Sprintf("%s %s %s", n.leaf(), g.comparison(), pick(g, "3", "3", n.leaf()))
	}
	at := n.coordinate() + pick(g, "", "", "+1", "%w", "/w", "&63")
	return fmt.Sprintf("%s %s %s", at, g.comparison(), pick(g, "0", "1", "w", "w-1", "m", "n-1", "40"))
}

func (n numeric) coordinate() string {
	p, _ := n.find(func(p place) bool { return !p.writable })
	return p.text
}

// index returns one for a view of n elements. Most are affine in a coordinate, or are so in long pieces. Some leave the view at its ends.
func (n numeric) index() (e string) {
	g, at := n.generator, n.coordinate()
	near := fmt.Sprintf("(%s + %d)", at, g.IntN(7)-3)
	among := func(formats ...string) func() {
		return func() { e = fmt.Sprintf(pick(g, formats...), at, near, 1+g.IntN(3)) }
	}
	g.choose(
		option{14 + when(n.aim == turnsInLanes && n.depth > 0, 200), among("%[1]s")},
		option{2, among("%[2]s", "%[1]s + %[3]d")},
		option{5, among( // clamped
			"min(max(%[2]s, 0), n-1)", "max(%[1]s-%[3]d, 0)", "min(%[1]s+%[3]d, n-1)", "Choose(%[1]s+%[3]d < n, %[1]s+%[3]d, n-1)", "max(%[2]s, -%[2]s)")},
		option{5, among( // wrapped
			"(%[2]s + n) %% n", "(%[1]s + %[3]d) %% n", "%[2]s & 63", "%[1]s & (n - 1)", "Choose(%[1]s == 0, n-1, %[1]s-1)", "Choose(%[2]s < 0, %[2]s+n, %[2]s)")},
		option{4, among( // divided
			"%[1]s %% w", "max(%[1]s/w, 0)", "%[2]s / 37", "%[1]s >> 5", "max(%[2]s%%w, 0)", "%[1]s/w*w + (%[1]s%%w+%[3]d)%%w")},
		option{2, among( // strided
			"2*%[1]s", "2*%[1]s + 1", "3*%[1]s + %[3]d", "n - 1 - %[1]s")},
		option{2, among( // forked
			"%[1]s + Bit(x.At(%[1]s) > 3)", "Choose(y.At(%[1]s) < 3, %[1]s+%[3]d, %[1]s)", "%[1]s + Bit(x.At(%[1]s) > 3) + int(e.B.At(Bit(x.At(%[1]s) > 3))&3)")},
		option{1, among( // narrowed, or loaded
			"int(int32(%[1]s) + %[3]d)", "int(uint8(%[1]s))", "int(e.B.At(%[1]s) & 15)")},
	)
	return e
}
