package specialize

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/run/capture"
)

// reaches is what the kernel does past the length of a slice, or through an unsafe pointer. Where a pointer has been chosen
// among several, or has gone round a loop, the regions that it can point into are known only once the kernel is whole.
type reaches struct {
	extended []*kir.Value // pointers from which the kernel may go on to a slice's capacity
	pending  []reach
}

// A reach is a use of some bytes at an unsafe pointer, and a Check for it that does not have its condition yet.
type reach struct{ check, p, bytes *kir.Value }

const (
	strayPointer       = "an unsafe pointer that may leave the captured variable, or the target of the captured pointer, that it comes from"
	mixedPointer       = "an unsafe pointer that is chosen at run time, and may be into a view or into a slice or pointer held by a captured value"
	strayPointerAdvice = "capture a slice of all that it reaches"
)

// extend notes that the kernel may go from the pointer p to the capacity of the slice that it is in.
func (e *evaluator) extend(p value) {
	if x, ok := p.(*kir.Value); ok {
		e.extended = append(e.extended, x)
	}
}

// checkReach checks that the launch knows of the given bytes at p, if it points into Go's memory.
func (e *evaluator) checkReach(p, bytes *kir.Value) {
	base := p.Base()
	if base.Op == kir.Phi || base.Op == kir.Select || base.Op == kir.Load && (base.Is(kir.Private) || e.youngest(base) > 0) {
		check := e.Emit(kir.Check, kir.Void, e.Bool(true), e.Const(kir.U64, 0), bytes)
		check.Site = e.site(kir.Violated, "an unsafe pointer reaches %d bytes that are past the limit of the captured slice or variable that it comes from")
		e.pending = append(e.pending, reach{check, p, bytes})
		return
	}
	if !e.isCaptured(base) {
		return
	}
	e.extend(p)
	offset, size := e.Int(0), e.regionSize(base)
	for ; p.Op == kir.Offset; p = p.Args[0] {
		offset = e.Op(kir.Add, offset, e.Op(kir.Mul, p.Args[1], e.Int(p.Bytes())))
	}
	inside := e.spans(offset, bytes, size)
	if inside.IsConst(0) || size == bytes && !offset.IsConst(0) {
		e.refuse(strayPointer, strayPointerAdvice)
	}
	if !e.Unchecked {
		e.require(inside, "an unsafe pointer reaches %d bytes at offset %d of a captured slice or variable, past the limit of its %d bytes", bytes, offset, size)
	}
}

// spans returns the condition that the bytes at an offset are within size.
func (e *evaluator) spans(offset, bytes, size *kir.Value) *kir.Value {
	return e.Op(kir.And, e.Op(kir.Le, e.Int(0), offset), e.Op(kir.Le, offset, e.Op(kir.Sub, size, bytes)))
}

// isCaptured reports whether base is the start of a region of Go's memory, of which a device gets a copy.
func (e *evaluator) isCaptured(base *kir.Value) bool {
	in, ok := base.Aux.(kir.Input)
	return ok && (e.list[in].Kind.ReadOnly() || e.list[in].Kind == capture.SliceData)
}

// regionSize returns how many bytes there are at the start of a Local or of a captured region.
func (e *evaluator) regionSize(base *kir.Value) *kir.Value {
	if base.Op == kir.Local {
		return e.Int(base.Bytes())
	}
	switch in := e.list[base.Input()]; {
	case in.Kind.ReadOnly():
		return e.Int(in.Size)
	case in.Indirect:
		return e.Op(kir.Mul, e.loadScalar(e.Offset(base.Args[0], e.Int(capOffset), 1), kir.I64), e.Int(in.Size))
	default:
		return e.Op(kir.Mul, e.scalarParam(kir.I64, in.At.Plus(capOffset)), e.Int(in.Size))
	}
}

// settleReaches gives the pending checks their conditions, and marks the slices that the kernel has up to their capacity.
func (e *evaluator) settleReaches() {
	if e.pending == nil && e.extended == nil {
		return
	}
	tracer := analysis.NewTracer(e.result.Body)
	for _, r := range e.pending {
		bases := tracer.Trace(r.p).Bases
		if !slices.ContainsFunc(bases, e.isCaptured) {
			continue
		}
		e.extend(r.p)
		inside := e.Bool(e.Unchecked)
		for _, base := range bases {
			if base.Op == kir.Load || base.Op != kir.Local && !e.isCaptured(base) {
				panic(abandon{Refuse(r.check.Site.Frame, mixedPointer, strayPointerAdvice)})
			}
			offset := e.Op(kir.Sub, e.Bitcast(kir.I64, r.p), e.Bitcast(kir.I64, base))
			inside = e.Op(kir.Or, inside, e.spans(offset, r.bytes, e.regionSize(base)))
		}
		r.check.Args[0] = inside
	}
	for _, p := range e.extended {
		for _, in := range tracer.Trace(p).Inputs() {
			e.list[in].Resliced = true
		}
	}
}
