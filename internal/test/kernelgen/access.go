package kernelgen

import (
	"fmt"
	"math"
)

// An input is a view or a slice that kernels only read. All have the same length.
type input struct {
	format string // of an access, given the index
	elem   typ
	slice  bool // its index may be of any integer type
}

var inputs = []input{
	{"a.At(%s)", "int", false},
	{"(*a.Ptr(%s))", "int", false},
	{"b.At(%s)", "int32", false},
	{"e.F.At(%s)", "float64", false},
	{"e.Bytes[%s]", "uint8", true},
	{"e.Records[%s].B", "int32", true},
	{"e.Records[%s].V[1]", "uint16", true},
	{"e.Floats[%s]", "float32", true},
}

// load returns an element of an input, near the point's own. At the top of a kernel it may be a slice's.
func (g *generator) load(t typ) string {
	in := pick(g, inputs...)
	for in.slice && g.risk == calls {
		in = pick(g, inputs...)
	}
	at := "own"
	g.choose(
		option{10, func() {}},
		option{2, func() { at = pick(g, "own+1", "own+p", "p", "a.Len()-1-own") }},
		option{when(g.risk != none, g.by(4, 0, 0)), func() { at = fmt.Sprintf("int(%s %% uint(a.Len()))", g.expr("uint", 1)) }},
		option{when(g.risk != none, g.by(1, 0, 8)), func() { at = g.index("int", 2) }},
	)
	return g.spend(convert(t, in.elem, fmt.Sprintf(in.format, at)))
}

// index returns an integer that is made of what the bounds prover understands, and is often small. It cannot fail.
func (g *generator) index(t typ, depth int) (e string) {
	if depth <= 0 || g.oneIn(6) {
		wild := g.oneIn(12)
		p, ok := g.find(func(p place) bool { return p.typ.isInteger() && (p.tame || wild) })
		if !ok {
			return g.leaf(t)
		}
		return convert(t, p.typ, p.text)
	}
	x := g.index(t, depth-1)
	y := g.indexOperand(t, depth-1)
	g.choose(
		option{8, func() { e = fmt.Sprintf("(%s %s %s)", x, pick(g, "+", "+", "-", "*"), y) }},
		option{2, func() { e = fmt.Sprintf("(%s - %s)", y, x) }},
		option{3, func() { e = fmt.Sprintf("(%s %s %s)", x, pick(g, "&", "&", "&^", "|", "^"), y) }},
		option{3, func() { e = fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), x, y) }},
		option{3, func() {
			by := pick(g, g.nonZero(t), fmt.Sprint(1+g.IntN(9)), fmt.Sprintf("max(%s, 1)", g.index(t, 0)), fmt.Sprintf("(%s | 1)", g.index(t, 1)))
			e = fmt.Sprintf("(%s %s %s)", x, pick(g, "/", "%"), by)
		}},
		option{3, func() {
			by := pick(g, fmt.Sprint(g.IntN(4)), fmt.Sprint(t.bits()-1-g.IntN(6)), fmt.Sprint(29+g.IntN(5)), g.index("uint8", 0))
			e = fmt.Sprintf("(%s %s %s)", x, pick(g, "<<", ">>", ">>"), by)
		}},
		option{1, func() { e = fmt.Sprintf("(%s%s)", pick(g, "-", "^"), x) }},
		option{4, func() {
			via := pick(g, integers...)
			e = convert(t, via, g.index(via, depth-g.IntN(2)))
		}},
		option{2, func() {
			e = fmt.Sprintf("Choose[%s](%s %s %s, %s, %s)", t, x, g.comparison(), y, x, g.indexOperand(t, 1))
		}},
	)
	return e
}

func (g *generator) indexOperand(t typ, depth int) string {
	switch g.IntN(5) {
	case 0, 1:
		return fmt.Sprint(g.IntN(9))
	case 2:
		return g.literal(t)
	}
	return g.index(t, depth)
}

// roundTrip returns an int that is x, unless a step on the way wraps. Each is made to wrap at some x below 128 or so,
// and so a prover that overlooks it takes an index out of range for one within it.
func (g *generator) roundTrip(x string) string {
	t := pick[typ](g, "int8", "int8", "uint8", "int16", "int32", "int32", "uint32", "int64", "uint64")
	width := t.bits() - when(t.isSigned(), 1)
	top := uint64(1)<<width - 1
	near, factor, shift := top-uint64(g.IntN(100)), top/uint64(5+g.IntN(120)), width-3-g.IntN(5)
	narrow := convert(t, "int", x)
	return pick(g,
		fmt.Sprintf("int(int8(%s))", x),
		fmt.Sprintf("int(%s(%s+%d)) - %[3]d", t, x, near&math.MaxInt64),
		fmt.Sprintf("int(%s+%d) - %d", narrow, near, near&math.MaxInt64),
		fmt.Sprintf("int((%s+%d)/2) - %d", narrow, near, near/2),
		fmt.Sprintf("int(%s*%d/%[2]d)", narrow, factor),
		fmt.Sprintf("int(%s<<%d>>%[2]d)", narrow, shift),
		fmt.Sprintf("max(int(%s-%d), 0)", narrow, 1+g.IntN(9)),
	)
}

// access reads at an index, behind a guard that is right, nearly right or missing.
func (g *generator) access() {
	t, in := pick(g, "int", "int", g.someInteger()), pick(g, inputs...)
	k := g.name("k")
	if g.oneIn(3) {
		t = "int"
		g.line("%s := %s", k, g.roundTrip(pick(g, "own", "own", "own/2", "own+p", g.index(t, 1))))
	} else {
		g.line("%s := %s", k, g.index(t, 1+g.IntN(3)))
	}
	g.constant(k, t)
	n := convert(t, "int", "a.Len()")
	guard, at := "true", k
	g.choose(
		option{g.by(1, 1, 6), func() {}},
		option{4, func() { guard = fmt.Sprintf("%s >= 0 && %[1]s < %s", k, n) }},
		option{2, func() { guard = fmt.Sprintf("uint(%s) %s uint(%s)", k, pick(g, "<", "<", "<="), n) }},
		option{4, func() {
			low := pick(g, "%s >= 0", "%s > 0", "%s != 0", "%s+1 > 0", "%s-1 >= 0", "!(%s < 1)", "int8(%s) >= 0")
			high := pick(g, "%s < %s", "%s <= %s", "%s+1 < %s", "%s < %s-1", "%s != %s", "%s-%s < 0", "uint8(%s) < uint8(%s)", "int32(%s) < int32(%s)")
			low, high = fmt.Sprintf(low, k), fmt.Sprintf(high, k, n)
			guard, at = pick(g, low, high, low+" && "+high, low+" && "+high, high+" && "+low, low+" || "+high), k+pick(g, "", "", "+1", "-1")
		}},
		option{2, func() { at = fmt.Sprintf("min(max(%s, 0), %s%s)", k, n, pick(g, "-1", "-1", "")) }},
		option{2, func() { g.line("if %s %s %s {\n%[1]s -= %[3]s\n}", k, pick(g, ">=", ">=", ">"), n) }},
		option{1, func() { g.line("if %s < 0 {\n%[1]s += %s\n}", k, n) }},
		option{2, func() { at = fmt.Sprintf(pick(g, "%s %% %s", "(%s + %s) %% %[2]s"), k, n) }},
		option{1, func() { guard = g.safe("bool", 2) }},
	)
	if !in.slice || g.oneIn(2) {
		at = convert("int", t, at)
	}
	read := digest(in.elem, fmt.Sprintf(in.format, at))
	at = fmt.Sprintf("int(%s)", at)
	g.line("if %s {", guard)
	g.choose(
		option{12, func() { g.line("h = h*31 + %s", read) }},
		option{3, func() { g.line("h += int(e.M.At(%s, %s))", at, g.column()) }},
		option{1, func() { g.line("h += int(e.M.Index(1, %s).At(%s))", g.column(), at) }},
		option{1, func() { g.line("h += a.Slice(0, %s, a.Len()).At(%s)", g.index("int", 1), at) }},
		option{1, func() { g.line("h += a.Step(0, %s).At(%s)", pick(g, "2", "p+1", "p"), at) }},
		option{1, func() { g.line("h += int(e.Bytes[%s:][%s])", at, g.column()) }},
		option{1, func() { g.line("h += len(e.Bytes[%s:%s])", g.column(), at) }},
		option{2, func() { g.line("*e.Rows.Ptr(own, %s&%d) += int32(h)", at, pick(g, 1, 3, 3, 7)) }},
		option{g.by(2, 0, 1), func() { g.line("grain.AtomicFetchAdd(e.Sums.Ptr(%s), h|1)", at) }},
	)
	g.line("}\nh += int(%s)", k)
}

// loadedIndex declares a variable that indices use, and of which only guards and checks tell the prover anything.
func (g *generator) loadedIndex() {
	g.declare(g.someInteger(), g.load)
	g.places[len(g.places)-1].tame = true
}

// column returns an index that is likely to be below 3.
func (g *generator) column() string {
	return pick(g, "1", "p%3", "own&1", fmt.Sprintf("int(%s%%3)", g.index("uint", 1)), g.index("int", 1))
}

// store writes to an element that belongs to the point.
func (g *generator) store() {
	g.choose(
		option{2, func() { g.line("e.Narrow.Set(own, %s)", g.risky("int32", 2)) }},
		option{2, func() { g.line("*e.Narrow.Ptr(own) %s %s", pick(g, "+=", "^="), g.safe("int32", 2)) }},
		option{2, func() { g.line("e.Reals.Set(own, %s)", g.risky("float64", 2)) }},
		option{3, func() { g.line("h += int(e.%s.At(own))", pick(g, "Narrow", "Twin")) }},
		option{2, func() { g.line("e.Twin.Set(own, e.Narrow.At(own)+%s)", g.safe("int32", 1)) }},
		option{1, func() { g.line("e.Shorts[own] += %s", g.safe("int16", 2)) }},
		option{1, func() { g.line("e.Flags[own] = e.Flags[own] != %s", g.safe("bool", 2)) }},
		option{1, func() { g.line("e.Rows.Set(own, %d, %s)", g.IntN(4), g.risky("int32", 2)) }},
	)
}
