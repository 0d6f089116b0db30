package specialize

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/grainhpc/grain/internal/ir"
	"github.com/grainhpc/grain/internal/run/abi"
)

// byName returns the type that has a name in the linker's symbols. That is all that a binary keeps of a type argument.
func (u *universe) byName(name string) *typ { return u.parse(name, u.declared) }

// parse is byName with another way to find the whole, if that is a named type.
func (u *universe) parse(name string, whole func(pkg, name string, args ...*typ) *typ) *typ {
	p := &nameParser{universe: u, name: name, rest: name}
	t := p.typ(whole)
	if p.rest != "" {
		p.fail()
	}
	return t
}

// A nameParser reads what types.Type.LinkString writes in the Go compiler. That is close to Go's own syntax:
//
//	example.com/m.T[int,*example.com/m.U·1]
//	struct { A []int "tag"; example.com/m.b func(...int) (int, error); example.com/m.Embedded; Alias = example.com/m.V }
type nameParser struct {
	*universe
	name, rest string
}

func (p *nameParser) fail() { panic("cannot read the name of the type " + p.name) }

func (p *nameParser) accept(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

func (p *nameParser) expect(prefix string) {
	if !p.accept(prefix) {
		p.fail()
	}
}

// word reads a number, or a name with its package.
func (p *nameParser) word() string {
	end := strings.IndexAny(p.rest+" ", " []{}(),;")
	if end == 0 {
		p.fail()
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return abi.Unescape(word)
}

func (p *nameParser) inner() *typ { return p.typ(p.declared) }

func (p *nameParser) typ(find func(pkg, name string, args ...*typ) *typ) *typ {
	for _, direction := range []string{ir.Chan, ir.SendChan, ir.ReceiveChan} {
		if p.accept(direction + " ") {
			return p.named("", direction, p.inner())
		}
	}
	switch {
	case p.accept(abi.ShapePrefix):
		return p.inner()
	case p.accept("*"):
		return p.pointerTo(p.inner())
	case p.accept("[]"):
		return p.unnamed(typ{kind: ir.SliceOf, element: p.inner()})
	case p.accept("["):
		length, err := strconv.Atoi(p.word())
		if p.expect("]"); err != nil {
			p.fail()
		}
		return p.arrayOf(p.inner(), length)
	case p.accept("("):
		defer p.expect(")")
		return p.inner()
	case p.accept("map["):
		key := p.inner()
		p.expect("]")
		return p.named("", ir.Map, key, p.inner())
	case p.accept("func("):
		return p.afterParenthesis()
	case p.accept("struct {"):
		return p.unnamed(typ{kind: ir.Struct, members: p.members(p.field)})
	case p.accept("interface {"):
		return p.unnamed(typ{kind: ir.Interface, members: p.members(p.method)})
	}

	word := p.word()
	for kind, basic := range reflectKinds {
		if kind.String() == word {
			return basicTypes[basic]
		}
	}
	if word == "error" {
		t := p.named("", word)
		if t.kind == ir.Invalid {
			p.describeAs(t, reflect.TypeFor[error]())
		}
		return t
	}
	pkg, name := ir.SplitName(word)
	var args []*typ
	if p.accept("[") {
		for args = append(args, p.inner()); p.accept(",") || p.accept(";"); {
			args = append(args, p.inner())
		}
		if p.expect("]"); strings.HasPrefix(p.rest, "·") {
			name += p.word()
		}
	}
	return find(pkg, name, args...)
}

// afterParenthesis reads a signature from its first parameter.
func (p *nameParser) afterParenthesis() *typ {
	params, variadic := p.tuple()
	var results []*typ
	switch {
	case p.accept(" ("):
		results, _ = p.tuple()
	case p.continues():
		p.expect(" ")
		results = []*typ{p.inner()}
	}
	return p.signature(params, results, variadic)
}

// continues reports whether a type follows, rather than a tag or the end of a struct or an interface.
func (p *nameParser) continues() bool {
	return strings.HasPrefix(p.rest, " ") && !strings.HasPrefix(p.rest, " }") && !strings.HasPrefix(p.rest, ` "`)
}

func (p *nameParser) tuple() (list []*typ, variadic bool) {
	for !p.accept(")") {
		if p.accept(", "); p.accept("...") {
			list, variadic = append(list, p.unnamed(typ{kind: ir.SliceOf, element: p.inner()})), true
		} else {
			list = append(list, p.inner())
		}
	}
	return list, variadic
}

func (p *nameParser) members(member func() field) (list []field) {
	for !p.accept("}") && !p.accept(" }") {
		p.accept(";")
		p.expect(" ")
		list = append(list, member())
	}
	return list
}

func (p *nameParser) method() field {
	name := p.word()
	p.expect("(")
	return field{name: name, typ: p.afterParenthesis()}
}

func (p *nameParser) field() (f field) {
	start := p.rest
	switch f.name = p.word(); {
	case p.accept(" = "):
		f.typ, f.embedded = p.inner(), true
	case p.continues():
		p.expect(" ")
		f.typ = p.inner()
	default:
		p.rest = start
		f.typ, f.embedded = p.inner(), true
		base := f.typ
		if base.name == "" {
			base = base.elem()
		}
		f.name = selectorOf(base.pkg, base.name)
	}
	if p.accept(` "`) {
		quoted, err := strconv.QuotedPrefix(`"` + p.rest)
		if err != nil {
			p.fail()
		}
		f.tag, _ = strconv.Unquote(quoted)
		p.rest = p.rest[len(quoted)-1:]
	}
	return f
}
