package specialize

import (
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/abi"
	"github.com/grainhpc/grain/internal/ir"
	"github.com/grainhpc/grain/internal/kir"
)

const (
	module     = "github.com/grainhpc/grain"
	machinePkg = module + "/internal/machine"
	stridedPkg = module + "/internal/strided"
	memoryPkg  = module + "/internal/memory"
)

// maxScalars is the most scalars in an array that is kept in registers.
const maxScalars = 64

// A typ is a concrete Go type. It comes from the IR or from reflect, so one type can have several: see identical.
type typ struct {
	kind      ir.Kind
	pkg, name string
	args      []*typ // nil until needed, for a type from reflect
	reflected string // its name with its type arguments, for a generic type from reflect
	length    int

	// The structure is filled on first use, since types refer to each other and few are looked into.
	fill    func(*typ)
	element *typ
	members []field

	laidOut     bool
	size, align int
	scalars     int
	big         bool // it has an array that is not kept in registers
	symbolic    bool // it has a func, an interface or a string
}

type field struct {
	name     string
	typ      *typ
	embedded bool
	offset   int
}

func (t *typ) filled() *typ {
	if fill := t.fill; fill != nil {
		t.fill = nil
		fill(t)
	}
	return t
}

func (t *typ) elem() *typ      { return t.filled().element }
func (t *typ) fields() []field { return t.filled().members }

func (t *typ) is(pkg, name string) bool { return t.pkg == pkg && t.name == name }

// isView reports whether t is a strided.Array, whose fields are a pointer, a block, a shape and strides.
func (t *typ) isView() bool { return t.is(stridedPkg, "Array") }

// isBlock reports whether t is a *memory.Block, which a kernel carries as a number.
func (t *typ) isBlock() bool { return t.kind == ir.Pointer && t.elem().is(memoryPkg, "Block") }

// isSymbol reports whether the values of t are choices.
func (t *typ) isSymbol() bool {
	return t.kind == ir.Signature || t.kind == ir.Interface || t.kind == ir.String || t.kind == ir.Opaque
}

var (
	boolType       = &typ{kind: ir.Bool}
	intType        = &typ{kind: ir.Int}
	byteType       = &typ{kind: ir.Uint8}
	float32Type    = &typ{kind: ir.Float32}
	float64Type    = &typ{kind: ir.Float64}
	rawPointerType = &typ{kind: ir.UnsafePointer}
)

func init() {
	for _, t := range []*typ{boolType, intType, byteType, float32Type, float64Type, rawPointerType} {
		t.layout() // evaluations share them, and so may only read them
	}
}

var scalarTypes = [ir.Opaque + 1]kir.Type{
	ir.Bool: kir.Bool,
	ir.Int:  kir.I64, ir.Int8: kir.I8, ir.Int16: kir.I16, ir.Int32: kir.I32, ir.Int64: kir.I64,
	ir.Uint: kir.U64, ir.Uint8: kir.U8, ir.Uint16: kir.U16, ir.Uint32: kir.U32, ir.Uint64: kir.U64, ir.Uintptr: kir.U64,
	ir.Float32: kir.F32, ir.Float64: kir.F64,
	ir.Pointer: kir.Ptr, ir.UnsafePointer: kir.Ptr,
}

// kindOf returns a kind of Go type whose scalar is t.
func kindOf(t kir.Type) ir.Kind { return ir.Kind(slices.Index(scalarTypes[:], t)) }

// scalar returns the type of the one scalar that a t is, or Void.
func (t *typ) scalar() kir.Type {
	if t.isBlock() {
		return kir.U64
	}
	return scalarTypes[t.kind]
}

// isComposite reports whether a t is made of parts. A slice's are its pointer, length and capacity.
func (t *typ) isComposite() bool { return t.scalar() == kir.Void && !t.isSymbol() }

func (t *typ) parts() int {
	switch t.kind {
	case ir.Array:
		return t.length
	case ir.SliceOf:
		return 3
	case ir.Complex64, ir.Complex128:
		return 2
	}
	return len(t.fields())
}

// part returns the type and the offset of part i.
func (t *typ) part(i int) (*typ, int) {
	switch t.kind {
	case ir.Array:
		return t.elem(), i * t.elem().layout().size
	case ir.SliceOf:
		return [...]*typ{rawPointerType, intType, intType}[i], 8 * i
	case ir.Complex64:
		return float32Type, 4 * i
	case ir.Complex128:
		return float64Type, 8 * i
	}
	f := t.layout().members[i]
	return f.typ, f.offset
}

func (t *typ) partType(i int) *typ {
	p, _ := t.part(i)
	return p
}

// layout gives t the size, alignment and offsets that Go does.
func (t *typ) layout() *typ {
	if t.laidOut {
		return t
	}
	t.filled().laidOut = true
	t.scalars, t.symbolic = 1, t.isSymbol() && t.kind != ir.Opaque
	switch t.kind {
	case ir.Opaque:
	case ir.Signature:
		t.size, t.align = 8, 8
	case ir.String, ir.Interface:
		t.size, t.align = 16, 8
	case ir.SliceOf, ir.Complex64, ir.Complex128:
		t.align, t.scalars = t.partType(0).size, t.parts()
		t.size = t.align * t.scalars
	case ir.Array:
		el := t.element.layout()
		t.size, t.align, t.scalars, t.symbolic = el.size*t.length, el.align, max(el.scalars, 1)*t.length, el.symbolic
		t.big = el.big || t.scalars > maxScalars
	case ir.Struct, ir.Tuple:
		t.layOutFields()
	default:
		t.size = t.scalar().Size()
		t.align = t.size
	}
	return t
}

func (t *typ) layOutFields() {
	t.align, t.scalars = 1, 0
	for i := range t.members {
		f := &t.members[i]
		ft := f.typ.layout()
		f.offset = roundUp(t.size, ft.align)
		t.size, t.align = f.offset+ft.size, max(t.align, ft.align)
		t.scalars, t.big, t.symbolic = t.scalars+ft.scalars, t.big || ft.big, t.symbolic || ft.symbolic
	}
	if n := len(t.members); t.size > 0 && t.members[n-1].typ.size == 0 {
		t.size++ // so that the last field's address is inside the struct
	}
	t.size = roundUp(t.size, t.align)
}

func roundUp(n, to int) int { return (n + to - 1) / to * to }

// identical reports whether x and y are one Go type. Reflect does not tell apart types of one name that are declared in
// different functions, nor give type arguments, so the structure is compared too, to a depth that cuts cycles.
func identical(x, y *typ) bool { return alike(x, y, 6) }

func alike(x, y *typ, depth int) bool {
	if x == y {
		return true
	}
	if x == nil || y == nil {
		return false
	}
	xName, xLocal, _ := strings.Cut(x.name, "·")
	yName, yLocal, _ := strings.Cut(y.name, "·")
	switch {
	case x.pkg != y.pkg || xName != yName || xLocal != "" && yLocal != "" && xLocal != yLocal,
		x.reflected != "" && y.reflected != "" && x.reflected != y.reflected:
		return false
	case x.kind == ir.Opaque || y.kind == ir.Opaque:
		return x.name != "" || x.kind == y.kind
	case x.kind != y.kind || x.length != y.length || len(x.fields()) != len(y.fields()):
		return false
	case depth == 0:
		return true
	}
	for i := range min(len(x.args), len(y.args)) {
		if !alike(x.args[i], y.args[i], depth-1) {
			return false
		}
	}
	for i, f := range x.members {
		g := y.members[i]
		if x.kind == ir.Struct && f.name != g.name || x.kind != ir.Interface && !alike(f.typ, g.typ, depth-1) {
			return false
		}
	}
	return alike(x.element, y.element, depth-1)
}

// A scope gives meaning to the type IDs of a package, under one list of type arguments.
type scope struct {
	*universe
	unit  *abi.Unit
	args  []*typ
	types map[ir.TypeID]*typ
}

func (s *scope) typ(id ir.TypeID) *typ {
	if t, ok := s.types[id]; ok || id == 0 {
		return t
	}
	d := &s.unit.IR.Types[id]
	if d.Kind == ir.TypeParam {
		return s.args[d.Len]
	}
	t := &typ{kind: d.Kind, pkg: d.Pkg, name: d.Name}
	s.types[id] = t
	t.args = s.list(d.Args)
	switch d.Kind {
	case ir.Opaque:
		t.size, t.align = int(d.Len), int(d.Align)
	case ir.Array:
		t.length = int(d.Len)
	}
	t.fill = func(t *typ) {
		t.element = s.typ(d.Elem)
		for _, f := range d.Fields {
			t.members = append(t.members, field{name: f.Name, typ: s.typ(f.Type), embedded: f.Embedded})
		}
	}
	return t
}

func (s *scope) list(ids []ir.TypeID) []*typ {
	var types []*typ
	for _, id := range ids {
		types = append(types, s.typ(id))
	}
	return types
}
