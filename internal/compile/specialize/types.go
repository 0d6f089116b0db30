package specialize

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/ir"
	"github.com/grainhpc/grain/internal/run/abi"
)

const (
	module     = "github.com/grainhpc/grain"
	machinePkg = module + "/internal/kernel/machine"
	stridedPkg = module + "/internal/kernel/strided"
	memoryPkg  = module + "/internal/run/memory"
)

// The offsets of a slice's length and capacity.
const lenOffset, capOffset = 8, 16

// maxScalars is the most scalars in an array that is kept in registers.
const maxScalars = 64

// A typ is a concrete Go type. Its universe makes each once.
type typ struct {
	kind   ir.Kind
	length int

	// A named type's structure is filled on first use, since types refer to each other and few are looked into.
	fill    func(*typ)
	element *typ
	members []field

	pkg, name string
	args      []*typ
	unit      *abi.Unit // that has its declaration, or else that mentions it; may be nil
	decl      *ir.TypeDecl

	laidOut     bool
	size, align int
	offsets     []int // of the members
	scalars     int
	big         bool // it has an array that is not kept in registers
	symbolic    bool // it has a func, an interface or a string
}

type field struct {
	name     string // an ir.Selector
	typ      *typ
	embedded bool
	tag      string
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
	return t.kind == ir.Signature || t.kind == ir.Interface || t == sourceType || t.kind == ir.Opaque
}

// basicTypes holds the predeclared types, and unsafe.Pointer. Evaluations share them, and so may only read them.
var basicTypes = func() (types [ir.Opaque + 1]*typ) {
	for kind := ir.Bool; kind <= ir.UnsafePointer; kind++ {
		types[kind] = &typ{kind: kind}
	}
	return types
}()

var (
	boolType       = basicTypes[ir.Bool]
	intType        = basicTypes[ir.Int]
	float32Type    = basicTypes[ir.Float32]
	float64Type    = basicTypes[ir.Float64]
	rawPointerType = basicTypes[ir.UnsafePointer]
)

func init() {
	for _, t := range basicTypes[ir.Bool : ir.UnsafePointer+1] {
		t.layout()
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
	case ir.SliceOf, ir.String:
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
	case ir.String:
		return [...]*typ{sourceType, basicTypes[ir.Uint32], intType}[i], 4 * i
	case ir.Complex64:
		return float32Type, 4 * i
	case ir.Complex128:
		return float64Type, 8 * i
	}
	return t.layout().members[i].typ, t.offsets[i]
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
		t.size, t.align, t.symbolic = 16, 8, true
	case ir.SliceOf, ir.Complex64, ir.Complex128:
		t.align, t.scalars = t.partType(0).scalar().Size(), t.parts()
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
	for _, f := range t.members {
		ft := f.typ.layout()
		offset := roundUp(t.size, ft.align)
		t.offsets, t.size, t.align = append(t.offsets, offset), offset+ft.size, max(t.align, ft.align)
		t.scalars, t.big, t.symbolic = t.scalars+ft.scalars, t.big || ft.big, t.symbolic || ft.symbolic
	}
	if n := len(t.members); t.size > 0 && t.members[n-1].typ.size == 0 {
		t.size++ // so that the last field's address is inside the struct
	}
	t.size = roundUp(t.size, t.align)
}

func roundUp(n, to int) int { return (n + to - 1) / to * to }

func (t *typ) pointee() *typ {
	if t.kind == ir.Pointer {
		return t.elem()
	}
	return t
}
