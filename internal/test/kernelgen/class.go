package kernelgen

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A class is a type that an interface can hold, or an interface type. Every value of one can be compared.
// Two classes in scope are the same type only if they have the same name.
type class struct {
	name  string // with $T for the type argument, if there is a constraint
	maker string // an expression of the type, made from the int $n; an interface has none
	field string // its name when it is embedded, if it can be

	members    map[selector]member
	constraint constraint
	empty      bool   // its size is 0, so Go leaves open whether pointers to it are equal
	origin     *class // the generic class that it is an instance of
}

// A constraint says what the type parameter of a class is for.
type constraint int

const (
	notGeneric constraint = iota
	phantom               // any type, which no field uses
	number                // an integer, which a field holds
)

// A selector is the name of a method or a field.
type selector struct {
	name  string
	owner pkg // if the name is unexported
}

var size = selector{name: "Size"}

func eval(p pkg) selector { return selector{"eval", p} }

// A member is what a selector finds at the shallowest depth.
type member struct {
	depth       int
	callable    bool // it is one method of the type func(int) int, and not a field, another method, or ambiguous
	pointerOnly bool
}

func methods(selectors ...selector) map[selector]member {
	members := map[selector]member{}
	for _, s := range selectors {
		members[s] = member{callable: true}
	}
	return members
}

func (c class) isInterface() bool { return c.maker == "" }

func (c class) value(n string) string { return strings.ReplaceAll(c.maker, "$n", n) }

// has reports whether s is a callable method in the method set of c.
func (c class) has(s selector) bool { return c.members[s].callable && !c.members[s].pointerOnly }

func (c class) implements(iface class) bool {
	for s := range iface.members {
		if !c.has(s) {
			return false
		}
	}
	return true
}

// methodSet returns the callable methods of c, in a fixed order.
func (c class) methodSet() []selector {
	return slices.DeleteFunc([]selector{size, eval(left), eval(right), eval(home)}, func(s selector) bool { return !c.has(s) })
}

// pointer returns the class of pointers to c, or c if there is none whose methods and comparison are known.
func (c class) pointer() class {
	if c.empty || c.isInterface() || strings.HasPrefix(c.name, "*") {
		return c
	}
	c.name, c.maker, c.members = "*"+c.name, "new("+c.maker+")", maps.Clone(c.members)
	for s, m := range c.members {
		m.pointerOnly = false
		c.members[s] = m
	}
	return c
}

// embed promotes the members of a field. One at the depth of another makes both ambiguous.
func (c class) embed(field class) {
	for s, m := range field.members {
		m.depth++
		switch other, ok := c.members[s]; {
		case !ok || m.depth < other.depth:
			c.members[s] = m
		case m.depth == other.depth:
			c.members[s] = member{depth: m.depth}
		}
	}
}

func (c class) instantiate(argument string) class {
	if c.constraint == notGeneric {
		return c
	}
	origin := c
	c.name, c.maker = strings.ReplaceAll(c.name, "$T", argument), strings.ReplaceAll(c.maker, "$T", argument)
	c.constraint, c.origin = notGeneric, &origin
	return c
}

var emptyInterface = class{name: "any"}

func plain(p pkg) class {
	name := p.qualifier() + "Plain"
	return class{name: name, maker: name + "($n)", field: "Plain", members: methods(size, eval(p))}
}

func tag(p pkg) class {
	name := p.qualifier() + "Tag[$T]"
	return class{name: name, maker: "(" + name + "{})", field: "Tag", members: methods(size), constraint: phantom, empty: true}
}

func box(p pkg, c class) class {
	name := fmt.Sprintf("%sBox[%s]", p.qualifier(), c.name)
	return class{name: name, maker: fmt.Sprintf("(%s{V: %s})", name, c.maker), field: "Box", members: methods(size), empty: c.empty}
}

// kitInterface returns one of the interfaces of p's kit, all of which its Plain implements.
func (g *generator) kitInterface(p pkg) class {
	c := pick(g,
		class{field: "Evaler", members: methods(eval(p))},
		class{field: "Sizer", members: methods(size)},
		class{field: "Both", members: methods(size, eval(p))},
	)
	c.name = p.qualifier() + c.field
	return c
}

// somePackage returns the package that is being written, or one that it imports.
func (g *generator) somePackage() pkg { return pkg(g.IntN(int(g.pkg) + 1)) }

// someInterface returns an interface whose methods are all callable.
func (g *generator) someInterface() class {
	p, q := g.somePackage(), g.somePackage()
	if p < q && g.oneIn(2) {
		return class{name: fmt.Sprintf("interface{ %sEvaler; %sEvaler }", p.qualifier(), q.qualifier()), members: methods(eval(p), eval(q))}
	}
	if g.oneIn(8) {
		return class{name: "interface{ eval(int) int }", members: methods(eval(g.pkg))}
	}
	return g.kitInterface(p)
}

// someClass returns a class that is neither generic nor an interface. It is most often one that the kernel declares.
func (g *generator) someClass() (c class) {
	g.choose(
		option{when(len(g.classes) > 0, 10), func() { c = g.instance(recent(g, g.classes)) }},
		option{2, func() { c = plain(g.somePackage()) }},
		option{2, func() { c = g.instance(tag(g.somePackage())) }},
		option{1, func() { c = box(g.somePackage(), g.someClass()) }},
	)
	if g.oneIn(4) {
		return c.pointer()
	}
	return c
}

// implementer returns a class that implements iface, or else fallback, which does.
func (g *generator) implementer(iface, fallback class) class {
	for range 4 {
		if c := g.someClass(); c.implements(iface) {
			return c
		}
	}
	return fallback
}

func (g *generator) instance(c class) class {
	if c.constraint == number {
		return c.instantiate(string(pick(g, g.someInteger(), "int8", "uint16")))
	}
	return c.instantiate(g.typeArgument())
}

// shapes are the ways to make a type argument from a name. The two of a row differ in one detail.
var shapes = [][2]string{
	{"%s", "%s"},
	{"%s", "%s"},
	{"[]%s", "*%s"},
	{"[2]%s", "[3]%s"},
	{"map[int]%s", "map[uint]%s"},
	{"func(%s)", "func() %s"},
	{"func([]%s)", "func(...%s)"},
	{"chan %s", "<-chan %s"},
	{"struct{ n %s }", "struct{ N %s }"},
	{"struct{ N %s }", "struct{ N %s \"tag\" }"},
	{"interface{ Get() %s }", "interface{ get() %s }"},
	{"Tag[%s]", "left.Tag[%s]"},
	{"Tag[Box[%s]]", "Box[Tag[%s]]"},
}

// typeArgument returns any type. Those of one kernel are alike, so that they are often equal or nearly so.
func (g *generator) typeArgument() string {
	name := pick(g, "Kilos", "Pounds", "left.Kilos", "cell", "cell", "int", "int64")
	if _, ok := g.find(func(p place) bool { return p.typ == generic }); ok && g.oneIn(2) {
		name = string(generic)
	}
	return fmt.Sprintf(pick(g, "%s", g.shape[0], g.shape[0], g.shape[1]), name)
}

// invoke returns a call of the method s on v.
func (g *generator) invoke(v string, s selector, x string) string {
	if s == size || s.owner == g.pkg && g.oneIn(2) {
		return fmt.Sprintf("%s.%s(%s)", v, s.name, x)
	}
	return fmt.Sprintf("%s%s(%s, %s)", s.owner.qualifier(), pick(g, "Eval", "Eval", "StaticEval"), v, x)
}
