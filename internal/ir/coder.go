package ir

import (
	"encoding/binary"
	"math"
)

// A coder writes values as varints, or reads them back. One method describes each type for both directions, so that they
// cannot disagree. Package encoding/gob would take longer to read the IR than the compiler takes to use it.
type coder struct {
	// In writing.
	out, newText []byte
	offsets      map[string]int // of the strings in newText

	// In reading.
	in, text string
}

func (c *coder) reading() bool { return c.offsets == nil }

// next reads a varint.
func (c *coder) next() (x uint64) {
	for i := 0; ; i++ {
		b := c.in[i]
		if x |= uint64(b&0x7f) << (7 * i); b < 0x80 {
			c.in = c.in[i+1:]
			return x
		}
	}
}

func number[T ~int | ~int32 | ~int64 | ~uint8 | ~uint32 | ~uint64](c *coder, x *T) {
	if c.reading() {
		*x = T(c.next())
	} else {
		c.out = binary.AppendUvarint(c.out, uint64(*x))
	}
}

// flags codes some bools as one number.
func (c *coder) flags(flags ...*bool) {
	var bits uint64
	for i, f := range flags {
		if *f {
			bits |= 1 << i
		}
	}
	if number(c, &bits); c.reading() {
		for i, f := range flags {
			*f = bits>>i&1 != 0
		}
	}
}

// string codes the length of s and, unless that is 0, its offset in the text.
func (c *coder) string(s *string) {
	n := len(*s)
	if number(c, &n); n == 0 {
		return
	}
	if c.reading() {
		*s = c.text[c.next():][:n]
		return
	}
	offset, known := c.offsets[*s]
	if !known {
		offset = len(c.newText)
		c.offsets[*s], c.newText = offset, append(c.newText, *s...)
	}
	number(c, &offset)
}

// list codes the length of s and its elements. An empty one is read as nil.
func list[T any](c *coder, s *[]T, element func(*coder, *T)) {
	n := len(*s)
	if number(c, &n); c.reading() && n > 0 {
		*s = make([]T, n)
	}
	for i := range *s {
		element(c, &(*s)[i])
	}
}

// pointee returns what p points to, which reading makes.
func pointee[T any](c *coder, p **T) *T {
	if c.reading() {
		*p = new(T)
	}
	return *p
}

// A funcStart is the place of a function in the code.
type funcStart struct {
	name   string
	offset int
}

func (c *coder) tables(p *Package, starts *[]funcStart) {
	c.string(&p.Path)
	list(c, &p.Files, (*coder).string)
	list(c, &p.Types, (*coder).typ)
	list(c, &p.Decls, (*coder).decl)
	list(c, &p.Sites, (*coder).site)
	list(c, &p.Globals, (*coder).string)
	list(c, starts, func(c *coder, s *funcStart) {
		c.string(&s.name)
		number(c, &s.offset)
	})
}

func (c *coder) typ(t *Type) {
	number(c, &t.Kind)
	c.string(&t.Pkg)
	c.string(&t.Name)
	list(c, &t.Args, number)
	number(c, &t.Elem)
	number(c, &t.Len)
	number(c, &t.Align)
	list(c, &t.Fields, func(c *coder, f *StructField) {
		c.string(&f.Name)
		number(c, &f.Type)
		c.flags(&f.Embedded)
		c.string(&f.Tag)
	})
}

func (c *coder) decl(d *TypeDecl) {
	number(c, &d.Type)
	number(c, &d.TypeParams)
	list(c, &d.Methods, func(c *coder, m *MethodDecl) {
		c.string(&m.Name)
		number(c, &m.Type)
		c.flags(&m.Pointer)
	})
}

func (c *coder) site(s *Site) {
	number(c, &s.Kind)
	number(c, &s.Line)
	number(c, &s.EndLine)
	number(c, &s.Nested)
	list(c, &s.Files, (*coder).string)
	c.string(&s.Mark)
	c.string(&s.Pkg)
	c.string(&s.Name)
	list(c, &s.TypeArgs, number)
	number(c, &s.TypeParams)
	list(c, &s.Captures, number)
}

func (c *coder) pos(p *Pos) {
	number(c, &p.File)
	number(c, &p.Line)
}

func (c *coder) function(f *Func) {
	c.string(&f.Name)
	c.pos(&f.Pos)
	number(c, &f.TypeParams)
	list(c, &f.Vars, func(c *coder, v *Var) {
		c.string(&v.Name)
		number(c, &v.Type)
	})
	number(c, &f.Captures)
	number(c, &f.Params)
	number(c, &f.Results)
	list(c, &f.Body, (*coder).node)
	refused := f.Refusal != nil
	if c.flags(&f.Intrinsic, &refused); refused {
		c.refusal(pointee(c, &f.Refusal))
	}
}

func (c *coder) refusal(r *Refusal) {
	c.string(&r.What)
	c.string(&r.Advice)
	list(c, &r.Chain, func(c *coder, f *Frame) {
		c.string(&f.Func)
		c.string(&f.File)
		number(c, &f.Line)
	})
}

// node leaves out the fields that are zero, which most are.
func (c *coder) node(p **Node) {
	n := pointee(c, p)
	number(c, &n.Op)
	number(c, &n.Type)
	pos, args, integer, named, types, constant := n.Pos != Pos{}, n.Args != nil, n.Int != 0, n.Pkg != "" || n.Name != "", n.Types != nil, n.Const != nil
	c.flags(&pos, &args, &integer, &named, &types, &constant)
	if pos {
		c.pos(&n.Pos)
	}
	if args {
		list(c, &n.Args, (*coder).node)
	}
	if integer {
		number(c, &n.Int)
	}
	if named {
		c.string(&n.Pkg)
		c.string(&n.Name)
	}
	if types {
		list(c, &n.Types, number)
	}
	if constant {
		c.constant(pointee(c, &n.Const))
	}
}

func (c *coder) constant(k *Constant) {
	number(c, &k.Int)
	for i := range k.Float64 {
		wide, narrow := math.Float64bits(k.Float64[i]), math.Float32bits(k.Float32[i])
		number(c, &wide)
		if number(c, &narrow); c.reading() {
			k.Float64[i], k.Float32[i] = math.Float64frombits(wide), math.Float32frombits(narrow)
		}
	}
	c.string(&k.String)
}
