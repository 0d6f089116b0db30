package kernelgen

import (
	"fmt"
	"slices"
	"strings"
)

// declareClass writes a package-level type, the function that makes its values, and its methods.
// It embeds only older classes, so no type or method is recursive.
func (g *generator) declareClass() {
	name := g.exported("T")
	c := class{field: name, members: map[selector]member{}, constraint: pick(g, notGeneric, notGeneric, notGeneric, phantom, number)}
	parameters := [...]string{"", "[P any]", "[P Number]"}[c.constraint]
	self, argument, held := name, "", pick(g, "int8", "int32", "int")
	if c.constraint != notGeneric {
		self, argument = name+"[P]", "[$T]"
	}
	if c.constraint == number {
		held = "P"
	}
	c.name, c.maker = g.pkg.qualifier()+name+argument, fmt.Sprintf("%sNew%s%s($n)", g.pkg.qualifier(), name, argument)

	var underlying, value string
	var terms []string // ints that a method can compute from its receiver r
	switch g.IntN(8) {
	case 0:
		underlying, value, terms = "int32", "(n)", []string{"int($r)"}
	case 1:
		underlying, value, terms = "[2]"+held, fmt.Sprintf("{1, %s(n)}", held), []string{"int($r[x&1])"}
	default:
		underlying, value, terms = g.structType(&c, held)
	}
	if c.constraint != notGeneric {
		terms = append(terms, "Weigh[P](x)")
	}
	g.line("type %s%s %s\n", name, parameters, underlying)
	g.line("func New%s%s(n int) %s { return %[3]s%s }\n", name, parameters, self, value)
	for _, s := range []selector{size, eval(g.pkg)} {
		if m, ok := c.members[s]; (!ok || m.depth > 0) && g.IntN(5) < 3-when(ok, 1) {
			c.members[s] = g.method(self, s, terms, !c.empty && g.oneIn(4))
		}
	}
	if c.constraint == number && g.oneIn(2) {
		g.line("func (%s) Get() P { return 3 }\n", self)
	}
	g.classes = append(g.classes, c)
}

// structType returns a struct type for c, the braces of a literal of it, and the terms that its fields give.
func (g *generator) structType(c *class, held string) (underlying, value string, terms []string) {
	var fields, values, names []string
	c.empty = true
	for range pick(g, 0, 1, 1, 1, 2, 2, 3) {
		field, value := g.embedded(c.constraint)
		if slices.Contains(names, field.field) {
			continue
		}
		fields, values, names = append(fields, field.name), append(values, value), append(names, field.field)
		c.embed(field)
		c.empty = c.empty && field.empty
		if set := field.methodSet(); len(set) > 0 && g.oneIn(3) {
			terms = append(terms, g.invoke("$r."+field.field, pick(g, set...), "x"))
		}
	}
	if !g.oneIn(3) {
		at := g.IntN(len(fields) + 1)
		fields, values = slices.Insert(fields, at, "n "+held), slices.Insert(values, at, held+"(n)")
		c.empty, terms = false, append(terms, "int($r.n)")
	}
	if g.oneIn(10) { // a field hides the methods of its name
		s := pick(g, size, eval(g.pkg))
		fields, values = append(fields, s.name+" uint8"), append(values, "1")
		c.empty, c.members[s] = false, member{}
	}
	return "struct {\n" + strings.Join(fields, "\n") + "\n}", "{" + strings.Join(values, ", ") + "}", terms
}

// embedded returns a class for a struct to embed, and a value of it. It may pass on the struct's own parameter P.
func (g *generator) embedded(own constraint) (field class, value string) {
	if g.oneIn(5) {
		p := g.somePackage()
		field = g.kitInterface(p)
		return field, g.implementer(field, plain(p)).value("n+1")
	}
	field = g.someClass()
	if own != notGeneric && field.origin != nil && (field.origin.constraint == phantom || own == number) && g.oneIn(2) {
		field = field.origin.instantiate("P")
	}
	return field, field.value("n+2")
}

// method writes a method that changes nothing, so that it may be called on what a kernel captures.
func (g *generator) method(self string, s selector, terms []string, onPointer bool) member {
	receiver, r := self, "r"
	if onPointer {
		receiver, r = "*"+self, "(*r)"
	}
	hash := strings.Join(append([]string{fmt.Sprintf("x*%d + %d", 3+2*g.IntN(20), g.IntN(1000))}, terms...), " + ")
	result := pick(g, "int", "int", "int", "int", "int", "int", "int", "int64")
	g.line("func (r %s) %s(x int) %s { return %s }\n", receiver, s.name, result, convert(typ(result), "int", strings.ReplaceAll(hash, "$r", r)))
	return member{callable: result == "int", pointerOnly: onPointer}
}
