package specialize

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/ir"
)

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
		case want.kind != ir.Interface && s.boxType == want:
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

func (e *evaluator) equalBoxes(a, b *static) *kir.Value {
	if a == e.none || b == e.none || a.boxType != b.boxType {
		return e.Bool(a == b)
	}
	if !a.boxType.comparable() {
		e.refuse("a comparison of interfaces that hold slices or funcs", "compare something else that tells them apart")
	}
	return e.equal(e.load(a.box, a.boxType), e.load(b.box, a.boxType), a.boxType)
}

func (t *typ) comparable() bool {
	switch t.kind {
	case ir.Array:
		return t.elem().comparable()
	case ir.Struct:
		return !slices.ContainsFunc(t.fields(), func(f field) bool { return !f.typ.comparable() })
	}
	return t.kind != ir.SliceOf && t.kind != ir.Signature
}
