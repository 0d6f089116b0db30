package kernelgen

import (
	"fmt"
	"slices"
	"strings"
)

// A store is an array or a slice that a kernel writes, and reaches under several names.
// Point k owns the elements from k*width up to the next point's, so no two points race.
type store struct {
	elem    typ
	width   int
	points  int // that own elements, or 0 if all do
	windows []window
}

// A window is one name for a store's elements.
type window struct {
	format   string // of an element, whose index is $i
	writable bool
	first    bool // it names one element, which belongs to point 0
}

// declareStore writes, before the launch, a store and its aliases. Some overlap it in one launch and not in the next.
func (g *generator) declareStore() {
	s := store{elem: g.someInteger(), width: pick(g, 1, 4, 4), points: pick(g, 1, 2, 4, 16, 80)}
	elem, field, track := string(s.elem), "", "Track"
	if g.oneIn(5) {
		s.elem, elem, field, track = "int32", "Record", ".B", "TrackRecords"
	}
	add := func(format string, writable bool) {
		s.windows = append(s.windows, window{format + field, writable, !strings.Contains(format, "$i")})
	}
	array, arrayType, cells := g.name("s"), fmt.Sprintf("[%d]%s", s.points*s.width, elem), g.name("s")
	whole := ""
	g.choose(
		option{2, func() { whole = fmt.Sprintf("make([]%s, len(%s{}))", elem, arrayType) }},
		option{2, func() { s.points, whole = 0, fmt.Sprintf("make([]%s, e.Height*e.Columns*%d)", elem, s.width) }},
		option{2, func() { g.line("var %s %s", array, arrayType) }},
		option{2, func() {
			array = g.exported("V")
			g.globals += fmt.Sprintf("var %s %s\n", array, arrayType)
		}},
		option{1, func() {
			g.line("%s := %sstruct {\nflag bool\ncells %s\n}{}", array, pick(g, "", "&"), arrayType)
			array += ".cells"
		}},
	)
	if whole == "" {
		whole = array + "[:]"
		add(array+"[$i]", false)
	}
	g.bind(cells, fmt.Sprintf("%s(fx, %s)", track, whole))
	add(cells+"[$i]", true)

	for range 1 + g.IntN(2) {
		v, slice := g.name("s"), cells
		if g.oneIn(3) {
			slice = fmt.Sprintf("Choose(e.Overlap == Apart, %s(fx, make([]%s, len(%s))), %[3]s)", track, elem, cells)
		}
		shift := "0"
		if s.width > 1 {
			shift = pick(g, "0", "1", "e.Shift")
		}
		element := fmt.Sprintf("&%s[%s]", slice, shift)
		bind := func(value, format string, writable bool) func() {
			return func() {
				g.bind(v, value)
				add(strings.ReplaceAll(format, "$v", v), writable)
			}
		}
		g.choose(
			option{4, bind(fmt.Sprintf("%s[%s:]", slice, shift), "$v[$i]", true)},
			option{4, bind(element, "(*$v)", false)},
			option{when(s.points > 0, 2), bind(fmt.Sprintf("(*%s)(%s)", arrayType, slice), "$v[$i]", false)},
			option{1, bind(fmt.Sprintf("any(%s)", element), "(*$v.(*"+elem+"))", false)},
			option{1, bind(fmt.Sprintf("[2]*%s{1: %s}", elem, element), "(*$v[1])", false)},
			option{1, bind(fmt.Sprintf("Reader(%s)", element), "$v()", false)},
			option{1, bind(fmt.Sprintf("[][]%s{nil, %s}", elem, slice), "$v[1][$i]", true)},
		)
	}
	g.stores = append(g.stores, s)
}

// alias writes an element of a store under one name, and reads it under the others.
func (g *generator) alias() {
	s := pick(g, g.stores...)
	// The index leaves room for a shift of 2.
	index := func() string { return fmt.Sprintf("own*%d + %d", s.width, g.IntN(min(s.width, 2))) }
	guard, windows := "true", slices.DeleteFunc(slices.Clone(s.windows), func(w window) bool { return w.first })
	if g.oneIn(2) {
		index = func() string { return fmt.Sprint(g.IntN(min(s.width, 2))) }
		guard, windows = "own == 0", s.windows
	} else if s.points > 0 {
		guard = fmt.Sprint("own < ", s.points)
	}
	element := func(w window) string { return strings.ReplaceAll(w.format, "$i", index()) }
	writable := slices.DeleteFunc(slices.Clone(windows), func(w window) bool { return !w.writable })
	g.line("if %s {", guard)
	g.nested(func() {
		for range 1 + g.IntN(3) {
			g.line("%s %s %s", element(pick(g, writable...)), pick(g, "=", "=", "+="), g.operand(s.elem, 1))
			g.line("h = h*31 + int(%s)", element(pick(g, windows...)))
		}
		if g.budget > 0 && g.oneIn(2) {
			for _, w := range windows {
				g.places = append(g.places, place{text: element(w), typ: s.elem, writable: w.writable})
			}
			g.block()
		}
	})
	g.line("}")
}

// bins are elements that all points update with one commutative operation, and that nothing else reads.
type bins struct {
	elem     typ
	operator string
	windows  []window
}

const numBins = 8

// declareBins writes, before the launch, the bins of a kernel that only one thread may run.
func (g *generator) declareBins() {
	b, cells, other := bins{elem: g.someInteger(), operator: pick(g, "+", "+", "-", "^")}, g.name("s"), g.name("s")
	g.bind(cells, fmt.Sprintf("Track(fx, make([]%s, e.Height*e.Columns+%d))", b.elem, 2*numBins))
	g.bind(other, cells+"[e.Shift:]")
	b.windows = []window{{format: cells + "[$i]"}, {format: cells + "[$i]"}, {format: other + "[$i]"}}
	if g.oneIn(3) {
		g.bind(other+"v", fmt.Sprintf("TrackView[%s](fx, len(%s))", b.elem, cells))
		b.windows = []window{{format: "(*" + other + "v.Ptr($i))"}}
	}
	g.bins = &b
}

// update changes a bin that neighbouring points change too.
func (g *generator) update() {
	index := pick(g, "own&3", "own&3", "own%3", "own/2", "own", "own+1", "0", "e.Shift", fmt.Sprintf("%s&%d", g.leaf("int"), numBins-1))
	bin, value := strings.ReplaceAll(pick(g, g.bins.windows...).format, "$i", index), g.safe(g.bins.elem, 3)
	if g.oneIn(2) {
		value = fmt.Sprintf("%s(Churn(%s))", g.bins.elem, g.leaf("int32"))
	}
	g.line(pick(g, "%s %s= %s", "%s = %[1]s %s %s"), bin, g.bins.operator, value)
}
