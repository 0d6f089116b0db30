package specialize

import (
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/ir"
	"github.com/grainhpc/grain/internal/run/capture"
)

// Package unsafe lets Go reach all of an object from a pointer into it. A launch knows only a captured variable, what
// a captured pointer points to, and a slice up to its capacity, and a device is given no more. So unsafe pointers stay in those.

// rawPointer returns the pointer v as an unsafe.Pointer. One into a captured variable may then move about all of it.
func (e *evaluator) rawPointer(v value, t *typ) *kir.Value {
	if p, ok := e.force(v, t).(hostPointer); ok && e.wholes[p.at.Slot] != nil {
		return e.Offset(e.capturedAddress(capture.Loc{Slot: p.at.Slot}, e.wholes[p.at.Slot]), e.Int(p.at.Offset), 1)
	}
	return e.scalar(v, t)
}

// typedPointer returns the unsafe.Pointer v, which is the value of n, as a pointer to a t.
func (e *evaluator) typedPointer(n *ir.Node, v value, t *typ) *kir.Value {
	p := e.scalar(v, rawPointerType)
	if n.Op == ir.Convert {
		if from := e.typeOf(n.Args[0]); from.kind == ir.Pointer && from.elem().layout().size >= t.layout().size {
			return p
		}
	}
	e.checkReach(p, e.Int(t.layout().size))
	return p
}
