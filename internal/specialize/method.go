package specialize

import (
	"slices"

	"github.com/grainhpc/grain/internal/abi"
	"github.com/grainhpc/grain/internal/ir"
	"github.com/grainhpc/grain/internal/kir"
)

// A method is found at the end of a path of embedded fields. With no fn, it is that of an embedded interface.
type method struct {
	fn   *function
	path []int
}

// findMethod returns the method of t or *t with that name, or nil. The shallowest wins, as in Go.
// Its signature is given if it is known.
func (e *evaluator) findMethod(t *typ, name string, signature *typ) *method {
	type candidate struct {
		typ  *typ
		path []int
	}
	seen := map[*typ]bool{}
	for queue := []candidate{{typ: t}}; len(queue) > 0; queue = queue[1:] {
		t, path := queue[0].typ, queue[0].path
		if t.kind == ir.Pointer && t.name == "" {
			t = t.elem()
		}
		if seen[t] {
			continue
		}
		seen[t] = true
		if fn := e.declaredMethod(t, name, signature); fn != nil {
			return &method{fn, path}
		}
		for i, f := range t.fields() {
			switch {
			case t.kind == ir.Interface && f.name == name:
				return &method{path: path}
			case t.kind == ir.Struct && f.name == name:
				return nil
			case t.kind == ir.Struct && f.embedded:
				queue = append(queue, candidate{f.typ, append(slices.Clip(path), i)})
			}
		}
	}
	return nil
}

// declaration returns the declaration of a named type, if its package has one.
func declaration(t *typ) (*abi.Unit, *ir.TypeDecl) {
	if t.name == "" {
		return nil, nil
	}
	unit, _ := abi.Lookup(t.pkg)
	if unit == nil {
		return nil, nil
	}
	return unit, unit.Decl(t.name)
}

func (e *evaluator) declaredMethod(t *typ, name string, signature *typ) *function {
	unit, decl := declaration(t)
	if decl == nil || unit.Func(t.name+"."+name) == nil {
		return nil
	}
	if decl.TypeParams == 0 && !identical(t, e.scope(unit, nil).typ(decl.Type)) {
		return nil // a type of the same name inside a function
	}
	m := unit.Func(t.name + "." + name)
	return &function{m, e.scope(unit, e.typeArgs(t, unit, decl, m, signature))}
}

// callMethod calls a method of a receiver whose type is known only now.
func (e *evaluator) callMethod(receiver value, t *typ, name string, args []value, n *ir.Node) value {
	if t.kind == ir.Interface {
		return e.dispatchCall(e.choice(receiver, t), n, func(s *static) value {
			return e.callMethod(e.load(s.box, s.boxType), s.boxType, name, args, n)
		})
	}
	var signature *typ
	if n != nil {
		signature = e.typeOf(n.Args[0])
	}
	m := e.findMethod(t, name, signature)
	if m == nil {
		e.refuse("the method "+name+" of "+t.String()+", whose package has no IR", "compute the value before the launch")
	}
	// Each step leaves a receiver that is a struct or a pointer to one, as the value of its field is.
	for i, index := range m.path {
		if t.kind != ir.Pointer {
			receiver, t = e.part(receiver, t, index), t.partType(index)
			continue
		}
		p, ft := e.field(e.nonNil(receiver, t), t.elem(), index), t.elem().partType(index)
		if ft.kind == ir.Pointer || m.fn == nil && i == len(m.path)-1 {
			receiver, t = e.load(p, ft), ft
		} else {
			receiver, t = p, &typ{kind: ir.Pointer, element: ft}
		}
	}
	if m.fn == nil {
		return e.callMethod(receiver, t, name, args, n)
	}
	if m.fn.Refusal == nil && t.kind == ir.Pointer && m.fn.varType(0).kind != ir.Pointer {
		receiver = e.load(e.nonNil(receiver, t), t.elem())
	}
	return e.invoke(m.fn, nil, slices.Concat([]value{receiver}, args), n)
}

// implements reports whether a value of type t can be in an interface.
func (e *evaluator) implements(t, iface *typ) bool {
	for _, want := range iface.fields() {
		m := e.findMethod(t, want.name, nil)
		if m == nil {
			if unit, _ := declaration(t.pointee()); unit == nil && t.pointee().name != "" {
				e.refuse("an assertion about the methods of "+t.String()+", whose package has no IR", "make it before the launch")
			}
			return false
		}
		if m.fn != nil && m.fn.Refusal == nil && !(m.fits(want.typ) && m.inMethodSet(t)) {
			return false
		}
	}
	return true
}

func (m *method) fits(signature *typ) bool {
	want := signature.operands()
	if m.fn.Params-1 != len(signature.fields()) || m.fn.Params-1+m.fn.Results != len(want) {
		return false
	}
	for i, f := range want {
		if !identical(f.typ, m.fn.varType(1+i)) {
			return false
		}
	}
	return true
}

// inMethodSet reports whether a t can call m: a pointer receiver needs a pointer on the way.
func (m *method) inMethodSet(t *typ) bool {
	for _, index := range m.path {
		if t.kind == ir.Pointer {
			return true
		}
		t = t.partType(index)
	}
	return t.kind == ir.Pointer || m.fn.varType(0).kind != ir.Pointer
}

func (t *typ) pointee() *typ {
	if t.kind == ir.Pointer {
		return t.elem()
	}
	return t
}

// operands returns the parameters of a signature, and then its results.
func (t *typ) operands() []field {
	if t.elem() == nil {
		return t.fields()
	}
	return slices.Concat(t.fields(), t.elem().fields())
}

func (t *typ) String() string {
	switch {
	case t.name != "":
		return t.pkg + "." + t.name
	case t.kind == ir.Pointer:
		return "*" + t.elem().String()
	}
	return "an unnamed type"
}

// isTimeless reports whether v is a scalar or a pointer that means the same wherever it is used, in any turn of any loop.
func isTimeless(v value) bool {
	switch v := v.(type) {
	case *localPointer:
		return !slices.ContainsFunc(v.path, func(step *kir.Value) bool { return step.Pin > 0 })
	case *kir.Value:
		return v.Pin == 0 || v.Base().Op == kir.Local && v.Pin == v.Base().Pin
	}
	return false
}

// box returns an interface or a method value that holds a copy of v.
func (e *evaluator) box(n *ir.Node, s static, v value) *choice {
	if h, ok := v.(hostValue); ok {
		s.box = hostPointer{h.at, s.boxType}
	} else if s.boxType.layout().size == 0 {
		s.box = hostPointer{typ: s.boxType}
	} else if isTimeless(v) {
		s.box = held{v}
	} else {
		s.box = e.expose(e.temporary(n, s.boxType, v))
	}
	return e.intern(s)
}

func (e *evaluator) assert(n *ir.Node) value {
	c, want := e.choice(e.expr(n.Args[0]), e.typeOf(n.Args[0])), e.frame.fn.typ(n.Types[0])
	e.frame.at(n)
	ok := e.Bool(false)
	var result value = zeroValue{}
	for _, s := range e.cases(c) {
		var v value
		switch {
		case s == e.none:
			continue
		case want.kind == ir.Interface && e.implements(s.boxType, want):
			v = e.only(s)
		case want.kind != ir.Interface && identical(s.boxType, want):
			v = e.load(s.box, want)
		default:
			continue
		}
		if is := e.chosen(c, s); len(c.options) == 1 || is.IsConst(1) {
			ok, result = e.Bool(true), v
		} else if want.layout().big {
			e.refuse("an assertion to a type with a long array, of an interface that is chosen at run time", "put a pointer in the interface")
		} else {
			ok, result = e.Op(kir.Or, ok, is), e.choose(is, v, result, want)
		}
	}
	if n.Int == 1 {
		return &aggregate{[]value{result, ok}}
	}
	e.require(ok, "interface conversion: the value has another type")
	return result
}
