package specialize

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/ir"
	"github.com/grainhpc/grain/internal/run/capture"
)

// A captured number is read once, by the launch. That is wrong if the kernel also writes it through a slice or a view, as
// it can where s := a[:] and both are captured. So each launch is asked whether that is so. Such a number is volatile:
// the kernel is evaluated again, and reads it from memory each time.

// freeze notes that the kernel relies on a captured t not changing while it runs.
func (e *evaluator) freeze(at capture.Loc, t *typ) {
	key := hostPointer{at, t}
	if e.reader.Mutable(at) && !e.isVolatile(at, t) && !slices.Contains(e.frozen, key) {
		e.frozen = append(e.frozen, key)
	}
}

// isVolatile reports whether the kernel may write any part of a captured t.
func (m *memo) isVolatile(at capture.Loc, t *typ) bool {
	return slices.ContainsFunc(m.volatile, func(v hostPointer) bool {
		return v.at.Slot == at.Slot && v.at.Offset < at.Offset+t.layout().size && at.Offset < v.at.Offset+v.typ.layout().size
	})
}

// current returns the value that v, which has just been loaded, has now. Its volatile parts cannot be left for later.
func (e *evaluator) current(v value, t *typ) value {
	switch h, captured := v.(hostValue); {
	case !captured || !e.isVolatile(h.at, t):
		return v
	case t.layout().big:
		return stored{e.capturedAddress(h.at, t)}
	case !t.isComposite() || t.isView() || t.kind == ir.SliceOf || t.kind == ir.String:
		return e.force(v, t)
	}
	parts := e.expand(v, t)
	for i := range parts {
		parts[i] = e.current(parts[i], t.partType(i))
	}
	return &aggregate{parts}
}

// findVolatile asks the launch which of the frozen values are written, and reports whether any.
func (e *evaluator) findVolatile() (found bool) {
	if len(e.frozen) == 0 {
		return false
	}
	writes, reached := e.writtenInputs()
	if writes == nil {
		return false
	}
	for some := range slices.Chunk(e.frozen, 64) {
		probe := &capture.Probe{Writes: writes, Reached: reached}
		for _, p := range some {
			probe.Ranges = append(probe.Ranges, capture.Input{Shape: &capture.Shape{Kind: capture.Variable, Size: p.typ.layout().size}, At: p.at})
		}
		written, _ := e.reader.Ask(capture.Step{Ask: capture.Computed, Test: probe})
		for i, p := range some {
			if written>>i&1 != 0 {
				e.volatile, found = append(e.volatile, p), true
			}
		}
	}
	return found
}

// writtenInputs returns the Writes and Reached of a probe for the user's memory that the function or a body writes.
func (e *evaluator) writtenInputs() (writes []capture.Write, reached []bool) {
	accesses, written := make([]analysis.Access, len(e.list)), make([]bool, len(e.list))
	for _, f := range append([]*kir.Func{&e.result}, e.linkage.Bodies...) {
		for i, how := range analysis.FindAccesses(f).Inputs {
			accesses[i] |= how
		}
	}
	for i, in := range e.list {
		if written[i] = accesses[i]&analysis.Written != 0 && in.Kind != capture.Working; written[i] && in.Indirect {
			reached = written
		}
	}
	for i, in := range e.list {
		if !in.Indirect && (written[i] || reached != nil && accesses[i] != 0 && len(in.Refs) > 0) {
			writes = append(writes, capture.Write{Input: in, Written: written[i]})
		}
	}
	return writes, reached
}
