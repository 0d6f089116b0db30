package kernelgen

import (
	"fmt"
	"slices"
	"strings"
)

// An object is a variable of an interface type, which a kernel only reads. It can be nil only if its type is any.
type object struct {
	text   string
	static class
	held   []class // what it is likely to hold
}

// someObject returns an object in scope, and declares one if there is none.
func (g *generator) someObject() object {
	if len(g.objects) == 0 {
		g.declareObject()
	}
	return recent(g, g.objects)
}

// seedOfValue returns an int to make a value from. It has few values, so that objects are often equal.
func (g *generator) seedOfValue() string {
	return pick(g, "1", "1", g.leaf("int")+"&1", g.leaf("int"))
}

func (g *generator) declareObject() {
	first, o := g.someClass(), object{text: g.name("o"), static: g.someInterface()}
	if !first.implements(o.static) || g.oneIn(3) {
		o.static = emptyInterface
	}
	g.hold(o.text, o.static.name, func() string {
		if o.static.name == emptyInterface.name && g.oneIn(3) {
			return g.oddValue(&o)
		}
		c := first
		if len(o.held) > 0 {
			c = g.implementer(o.static, first)
		}
		o.held = append(o.held, c)
		return c.value(g.seedOfValue())
	})
	g.objects = append(g.objects, o)
}

// oddValue returns a value for o, whose type is any, that is not simply one of a class.
func (g *generator) oddValue(o *object) (value string) {
	p, n, other := g.somePackage(), g.seedOfValue(), object{text: "nil"}
	if len(g.objects) > 0 {
		other = pick(g, g.objects...)
	}
	g.choose(
		option{2, func() { value, o.held = other.text, append(o.held, other.held...) }},
		option{3, func() {
			argument := g.typeArgument()
			local := func(argument, other string) string {
				return fmt.Sprintf("%sLocal[%s](%s, %s)", p.qualifier(), argument, n, other)
			}
			value = local(argument, pick(g, other.text, local(argument, "nil"), local(g.typeArgument(), "nil")))
			o.held = append(o.held, opaque("cell"))
		}},
		option{1, func() {
			value, o.held = fmt.Sprintf("%sUnnamed(%s)", p.qualifier(), n), append(o.held, opaque("struct{ n int8 }"))
		}},
		option{1, func() {
			argument := g.typeArgument()
			value, o.held = fmt.Sprintf("%sMark[%s]{}", p.qualifier(), argument), append(o.held, tag(p).instantiate(argument))
		}},
		option{2, func() {
			c := g.someClass()
			unnamed := opaque(fmt.Sprintf("struct{ %s }", c.name))
			value, o.held = fmt.Sprintf("%s{%s}", unnamed.name, c.value(n)), append(o.held, unnamed)
		}},
		option{1, func() {
			t := g.someInteger()
			value, o.held = convert(t, "int", "Same("+n+")"), append(o.held, opaque(string(t)))
		}},
	)
	return value
}

// opaque returns a class of which only the name is used, since a local type may come to hide the one that it meant.
func opaque(name string) class {
	return class{name: name, maker: fmt.Sprintf("*new(%s)", name)}
}

// localType writes a block that declares a type named cell, and leaves a value that depends on that type in an object.
func (g *generator) localType() {
	o := object{text: g.name("o"), static: emptyInterface}
	g.line("var %s any\n{", o.text)
	g.nested(func() {
		field := plain(g.pkg)
		if c := g.someClass(); g.oneIn(2) && !strings.Contains(c.name, "cell") {
			field = c
		}
		g.line("type cell struct{ %s }", field.name)
		local := class{name: "cell", maker: fmt.Sprintf("(cell{%s})", field.maker), empty: field.empty}
		c := pick(g, local, local, local.pointer(), box(g.somePackage(), local), tag(g.somePackage()).instantiate("cell"))
		g.line("%s = %s\n_ = %[1]s", o.text, c.value(g.seedOfValue()))
		o.held = []class{opaque(c.name)}
		g.objects = append(g.objects, o)
		if !g.beforeLaunch {
			g.inspect()
			if g.budget > 0 && g.oneIn(3) {
				g.block()
			}
		}
	})
	g.line("}")
	g.objects = append(g.objects, o)
}

// target returns a type to assert o to. It is often what o holds, or nearly that.
func (g *generator) target(o object) (c class) {
	var held class
	if len(o.held) > 0 {
		held = pick(g, o.held...)
	}
	g.choose(
		option{when(held.name != "", 4), func() { c = held }},
		option{when(held.origin != nil, 8), func() { c = g.instance(*held.origin) }},
		option{when(held.name != "", 1), func() { c = held.pointer() }},
		option{2, func() { c = g.someClass() }},
		option{5, func() { c = g.someInterface() }},
		option{2, func() { c = class{name: "interface{ Size(int) int }", members: methods(size)} }},
		option{1, func() {
			c = class{name: pick(g, "interface{ Size(int) int64 }", "Getter[int8]", "left.Getter[uint16]", "Getter[Plain]")}
		}},
	)
	return c
}

// subject returns o as the operand of assertions to the targets, none of which the type checker may find impossible.
func (o object) subject(targets ...class) string {
	if slices.ContainsFunc(targets, func(c class) bool {
		return !c.isInterface() && !c.implements(o.static) || c.isInterface() && c.members == nil
	}) {
		return "any(" + o.text + ")"
	}
	return o.text
}

// use adds to h a result of v, of the class c, if that has a method.
func (g *generator) use(v string, c class) {
	hash := fmt.Sprint(1 + g.IntN(1000))
	if set := c.methodSet(); len(set) > 0 {
		hash += " + " + g.invoke(v, pick(g, set...), "h")
	}
	g.line("_ = %s\nh = h*31 + %s", v, hash)
}

func (g *generator) inspect() { g.inspectObject(g.someObject()) }

// inspectObject adds to h something that depends on the dynamic type of o.
func (g *generator) inspectObject(o object) {
	c, v := g.target(o), g.name("v")
	g.choose(
		option{when(len(o.static.members) > 0, 8), func() { g.use(o.text, o.static) }},
		option{8, func() { g.typeSwitch(o) }},
		option{6, func() {
			g.line("if %s, ok := %s.(%s); ok {", v, o.subject(c), c.name)
			g.use(v, c)
			g.line("}")
		}},
		option{2, func() {
			g.line("if %sIs[%s](%s)%s {", g.somePackage().qualifier(), c.name, o.text, pick(g, "", "", "", " || h&63 == 9"))
			g.line("%s := %s.(%s)", v, o.subject(c), c.name)
			g.use(v, c)
			g.line("}")
		}},
		option{4, func() {
			other := pick(g, pick(g, g.objects...).text, "nil")
			if !c.isInterface() && c.members != nil && !strings.Contains(c.name, "cell") {
				other = c.value(g.seedOfValue())
			}
			g.line("h = h*3 + Bit(any(%s) %s %s)", o.text, pick(g, "==", "!="), other)
		}},
		option{2, func() {
			g.line("switch any(%s) {\ncase %s:\nh += 5\ncase %s:\nh += 9\n}", o.text, pick(g, g.objects...).text, pick(g, g.objects...).text)
		}},
	)
}

func (g *generator) typeSwitch(o object) {
	var cases []class
	for range 2 + g.IntN(4) {
		if c := g.target(o); !slices.ContainsFunc(cases, func(other class) bool { return other.name == c.name }) {
			cases = append(cases, c)
		}
	}
	v := g.name("v")
	g.line("switch %s := %s.(type) {", v, o.subject(cases...))
	if g.oneIn(4) {
		g.line("case nil:\nh++")
	}
	for len(cases) > 0 {
		if len(cases) > 1 && g.oneIn(5) {
			g.line("case %s, %s:", cases[0].name, cases[1].name)
			g.use(v, emptyInterface)
			cases = cases[2:]
			continue
		}
		g.line("case %s:", cases[0].name)
		g.use(v, cases[0])
		cases = cases[1:]
	}
	g.line("}")
}
