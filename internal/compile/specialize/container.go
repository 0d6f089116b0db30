package specialize

import (
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/ir"
)

// This file is the intrinsics that containers are made of.

func init() {
	define(stridedPkg, map[string]intrinsic{"BlockOf": blockOf, "Rebase": rebase})
	define(machinePkg, map[string]intrinsic{
		"Hash":     func(e *evaluator, c operands) value { return e.hash(c.scalar(0), c.args[1], c.typ(1)) },
		"LoadRow":  loadRow,
		"StoreRow": storeRow,
		"Worker":   worker,
	})
}

func blockOf(e *evaluator, c operands) value {
	return e.part(e.part(c.args[0], c.typ(0), 0), c.typ(0).partType(0), 1)
}

func rebase(e *evaluator, c operands) value {
	point := func(i int) []*kir.Value { return each(e.expand(c.args[i], c.typ(i)), e.integer) }
	index, lower, extent := point(1), point(2), point(3)
	operands := slices.Concat([]*kir.Value{c.scalar(0)}, index, extent, lower)
	rebased := make([]value, len(index))
	for d := range index {
		i := e.Op(kir.Sub, index[d], lower[d])
		if rebased[d] = i; !e.Unchecked {
			e.check(e.Op(kir.Below, i, extent[d]), kir.OutOfBounds, "", operands...)
		}
	}
	return &aggregate{rebased}
}

func worker(e *evaluator, _ operands) value {
	e.oneLane()
	return e.builtin(kir.Group)
}

// isBlank reports whether part i of t is a field named _.
func (t *typ) isBlank(i int) bool {
	return t.kind == ir.Struct && strings.HasSuffix(t.fields()[i].name, "._")
}

func (e *evaluator) hash(h *kir.Value, v value, t *typ) *kir.Value {
	switch {
	case t.layout().size == 0:
		return h
	case t.kind == ir.Array && t.big:
		p := e.allocate(t, "")
		e.storeMemory(p, t, v)
		all := slice{p, e.Int(t.length), e.Int(t.length)}.value()
		return e.invoke(e.function(machinePkg, "HashEach", t.elem()), nil, []value{h, all}, nil).(*kir.Value)
	case t.isComposite():
		for i := range t.parts() {
			if !t.isBlank(i) {
				h = e.hash(h, e.part(v, t, i), t.partType(i))
			}
		}
		return h
	}
	x := e.scalar(v, t)
	if x.Type != kir.Bool {
		bits := e.Bitcast(x.Type.Unsigned(), x)
		if x.Type.IsFloat() { // -0 is +0
			bits = e.Op(kir.Select, e.Op(kir.Eq, x, e.Const(x.Type, 0)), e.Const(bits.Type, 0), bits)
		}
		x = bits
	}
	return e.invoke(e.function(machinePkg, "Mix"), nil, []value{h, e.Convert(kir.U64, x)}, nil).(*kir.Value)
}

// cell returns the address, in the row that the first three arguments give, of the scalar of type t at an offset.
func (c operands) cell(offset int, t *typ) *kir.Value {
	return c.e.Offset(c.e.Offset(c.scalar(0), c.scalar(1), offset), c.scalar(2), t.layout().size)
}

func loadRow(e *evaluator, c operands) value {
	var load func(t *typ, offset int) value
	load = func(t *typ, offset int) value {
		if !t.isComposite() {
			return e.loadScalar(c.cell(offset, t), t.scalar())
		}
		parts := e.expand(zeroValue{}, t)
		for i := range parts {
			if pt, at := t.part(i); !t.isBlank(i) {
				parts[i] = load(pt, offset+at)
			}
		}
		return e.composite(parts, t)
	}
	return load(c.fn.args[0], 0)
}

func storeRow(e *evaluator, c operands) value {
	type assignment struct {
		to, x *kir.Value
		t     *typ
	}
	var changed []assignment // found before any is made, since a store ends what is known of memory
	var find func(v value, t *typ, offset int)
	find = func(v value, t *typ, offset int) {
		if !t.isComposite() {
			if to, x := c.cell(offset, t), e.scalar(v, t); e.facts[fact{to, x.Type, e.epoch}] != x {
				changed = append(changed, assignment{to, x, t})
			}
			return
		}
		for i := range t.parts() {
			if pt, at := t.part(i); !t.isBlank(i) {
				find(e.part(v, t, i), pt, offset+at)
			}
		}
	}
	find(c.args[3], c.typ(3), 0)
	for _, a := range changed {
		e.store(a.to, a.t, a.x)
	}
	return nil
}
