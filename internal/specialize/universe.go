package specialize

import (
	"reflect"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/abi"
	"github.com/grainhpc/grain/internal/ir"
)

// A universe holds the types that an evaluation has met, in the IR or at run time.
type universe struct {
	scopes         interner[scope]
	arrays, byName interner[typ]
	fromReflect    map[reflect.Type]*typ
}

func newUniverse() *universe { return &universe{fromReflect: map[reflect.Type]*typ{}} }

// An interner keeps one T for each sequence of comparable keys.
type interner[T any] struct {
	value *T
	next  map[any]*interner[T]
}

func (n *interner[T]) at(key any) *interner[T] {
	if n.next == nil {
		n.next = map[any]*interner[T]{}
	}
	if n.next[key] == nil {
		n.next[key] = new(interner[T])
	}
	return n.next[key]
}

func (u *universe) scope(unit *abi.Unit, args []*typ) *scope {
	n := u.scopes.at(unit)
	for _, a := range args {
		n = n.at(a)
	}
	if n.value == nil {
		n.value = &scope{universe: u, unit: unit, args: args, types: map[ir.TypeID]*typ{}}
	}
	return n.value
}

func (u *universe) arrayOf(elem *typ, length int) *typ {
	n := u.arrays.at(elem).at(length)
	if n.value == nil {
		n.value = &typ{kind: ir.Array, element: elem, length: length}
	}
	return n.value
}

var reflectKinds = map[reflect.Kind]ir.Kind{
	reflect.Bool: ir.Bool, reflect.Int: ir.Int, reflect.Int8: ir.Int8, reflect.Int16: ir.Int16, reflect.Int32: ir.Int32,
	reflect.Int64: ir.Int64, reflect.Uint: ir.Uint, reflect.Uint8: ir.Uint8, reflect.Uint16: ir.Uint16,
	reflect.Uint32: ir.Uint32, reflect.Uint64: ir.Uint64, reflect.Uintptr: ir.Uintptr, reflect.Float32: ir.Float32,
	reflect.Float64: ir.Float64, reflect.Complex64: ir.Complex64, reflect.Complex128: ir.Complex128,
	reflect.String: ir.String, reflect.UnsafePointer: ir.UnsafePointer, reflect.Pointer: ir.Pointer,
	reflect.Slice: ir.SliceOf, reflect.Array: ir.Array, reflect.Struct: ir.Struct, reflect.Func: ir.Signature,
	reflect.Interface: ir.Interface, reflect.Map: ir.Opaque, reflect.Chan: ir.Opaque,
}

func (u *universe) reflected(r reflect.Type) *typ {
	if t := u.fromReflect[r]; t != nil {
		return t
	}
	t := &typ{kind: reflectKinds[r.Kind()], size: 8, align: 8}
	u.fromReflect[r] = t
	if t.kind != ir.Opaque {
		t.size, t.align = 0, 0
	}
	if r.PkgPath() != "" && r.PkgPath() != "unsafe" || r == reflect.TypeFor[error]() {
		name, _, generic := strings.Cut(r.Name(), "[")
		t.pkg, t.name = r.PkgPath(), name
		if generic {
			t.reflected = r.Name()
		}
	}
	if t.kind == ir.Array {
		t.length = r.Len()
	}
	t.fill = func(t *typ) { u.fillFrom(r, t) }
	return t
}

func (u *universe) fillFrom(r reflect.Type, t *typ) {
	switch t.kind {
	case ir.Pointer, ir.SliceOf, ir.Array:
		t.element = u.reflected(r.Elem())
	case ir.Struct:
		for f := range r.Fields() {
			t.members = append(t.members, field{name: f.Name, typ: u.reflected(f.Type), embedded: f.Anonymous})
		}
	case ir.Interface:
		for m := range r.Methods() {
			t.members = append(t.members, field{name: m.Name, typ: u.reflected(m.Type)})
		}
	case ir.Signature:
		t.element = &typ{kind: ir.Tuple}
		for in := range r.Ins() {
			t.members = append(t.members, field{typ: u.reflected(in)})
		}
		for out := range r.Outs() {
			t.element.members = append(t.element.members, field{typ: u.reflected(out)})
		}
	}
}

// typeArgs returns the type arguments of t, an instance of decl, for a call of its method m with the given signature or nil.
// For a type from reflect they are found by matching its structure, and the signature, with the declarations;
// and else by their names. One that none of these gives is an error only if it is used.
func (u *universe) typeArgs(t *typ, unit *abi.Unit, decl *ir.TypeDecl, m *ir.Func, signature *typ) []*typ {
	if len(t.args) == decl.TypeParams {
		return t.args
	}
	args := make([]*typ, decl.TypeParams)
	seen := map[ir.TypeID]bool{0: true}
	var match func(id ir.TypeID, t *typ)
	match = func(id ir.TypeID, t *typ) {
		d := &unit.IR.Types[id]
		if seen[id] || t == nil {
			return
		}
		seen[id] = true
		if d.Kind == ir.TypeParam {
			args[d.Len] = t
			return
		}
		match(d.Elem, t.elem())
		for i, f := range t.fields() {
			if t.kind == ir.Interface {
				i = slices.IndexFunc(d.Fields, func(m ir.StructField) bool { return m.Name == f.name })
			}
			if 0 <= i && i < len(d.Fields) {
				match(d.Fields[i].Type, f.typ)
			}
		}
		for i := range min(len(d.Args), len(t.args)) {
			match(d.Args[i], t.args[i])
		}
	}
	match(decl.Type, t)
	if !slices.Contains(args, nil) {
		t.args = args
		return args
	}
	if signature != nil && m.Refusal == nil {
		for i, f := range signature.operands() {
			match(m.Vars[1+i].Type, f.typ)
		}
	}
	for i, name := range splitTypeArgs(t.reflected) {
		if args[i] == nil {
			args[i] = u.named(name)
		}
	}
	return args
}

// splitTypeArgs returns the "A" and "B[C,D]" of "T[A,B[C,D]]".
func splitTypeArgs(name string) []string {
	var args []string
	depth, start := 0, 0
	for i, c := range name {
		switch c {
		case '[', '(', '{':
			if depth++; depth == 1 {
				start = i + 1
			}
		case ']', ')', '}':
			if depth--; depth == 0 {
				args = append(args, name[start:i])
			}
		case ',':
			if depth == 1 {
				args, start = append(args, name[start:i]), i+1
			}
		}
	}
	return args
}

// named returns the predeclared type, or the declared one with methods, that reflect calls name.
func (u *universe) named(name string) *typ {
	n := u.byName.at(name)
	if n.value == nil {
		n.value = u.lookUp(name)
	}
	return n.value
}

func (u *universe) lookUp(name string) *typ {
	for k, kind := range reflectKinds {
		if k.String() == name {
			return &typ{kind: kind}
		}
	}
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		if unit, _ := abi.Lookup(name[:dot]); unit != nil {
			if decl := unit.Decl(name[dot+1:]); decl != nil {
				return u.scope(unit, nil).typ(decl.Type)
			}
		}
	}
	return &typ{fill: func(*typ) {
		panic(abandon{&ir.Refusal{What: "the type argument " + name + ", which no field of its type mentions", Advice: "add a field such as _ [0]T"}})
	}}
}
