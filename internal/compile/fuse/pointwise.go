package fuse

import (
	"math/bits"

	"github.com/grainhpc/grain/internal/compile/kir"
)

const (
	// jammedBytes is what a thread may have in flight, and jammedSize the operations of the points that it takes at once.
	jammedBytes, jammedSize = 128, 1024
	// lightSize is that of a body which needs few registers beside its loads.
	lightSize = 160
)

// Pointwise returns a kernel that runs the stages in turn at each cell of their common box. It has the schedule of the one with
// the number host, so if that is a reduction, it joins the same values in the same order.
//
// A field is an element for each cell, and every offset is zero. No store of one is under a condition.
// It is loaded at most once, and stored once, at the end, if stored says so.
func Pointwise(stages []Stage, host int, stored []bool, relocate Relocation) *Kernel {
	l, h := newLinker(relocate), &stages[host]
	p := pointwise{held: make([]*kir.Value, len(stored)), stores: make([]pendingStore, len(stored))}
	body := l.write(h.Body, func(w *writer) {
		p.writer = w
		results := p.run(stages, host)
		for field, s := range p.stores {
			if stored[field] {
				w.Emit(kir.Store, kir.Void, s.address, s.value).Flags = s.flags
			}
		}
		w.Emit(kir.Return, kir.Void, results...)
	})
	size := body.Size()
	jammed := max(min(jammedBytes/max(p.loaded, 1), jammedSize/size), 1)
	k := *h.Kernel
	k.Func = l.write(h.Func, func(w *writer) {
		w.copying(h.Kernel, w.calling(body, 1<<(bits.Len(uint(jammed))-1)))
		w.Splice(h.Func.Body)
	})
	if size > lightSize {
		k.Func.MinGroups = 0
	}
	k.Body, k.Inputs = body, l.inputs
	return &k
}

// pointwise writes the body of such a kernel.
type pointwise struct {
	*writer
	held   []*kir.Value // the present value of each field, once there is one
	stores []pendingStore
	loaded int // bytes
}

// A pendingStore is the latest store of a field.
type pendingStore struct {
	address, value *kir.Value
	flags          kir.Flags
}

// run emits the stages, and returns the results of the host. Their loads come first, so that all are in flight together.
func (p *pointwise) run(stages []Stage, host int) (results []*kir.Value) {
	own := make([]*kir.Value, len(stages[host].Body.Params))
	for d := range own {
		own[d] = p.Pure(kir.Argument, kir.I64, kir.Index(d))
	}
	offsets, calls := p.offsets(&stages[host], own), make([]*kir.Instance, len(stages))
	written := make([]bool, len(p.held))
	for i := range stages {
		args := own
		if i != host {
			args = p.coordinates(&stages[i], offsets)
		}
		calls[i] = p.NewCall(args)
		p.In(calls[i], func() { p.load(&stages[i], written) })
	}
	for i := range stages {
		s := &stages[i]
		p.copying(s.Kernel, func(v *kir.Value) (*kir.Value, bool) { return p.access(s, v) })
		p.In(calls[i], func() { p.Splice(s.Body.Body) })
	}
	for i, result := range stages[host].Body.Body.Last().Args {
		p.copying(stages[host].Kernel, asItIs)
		p.In(calls[host], func() { calls[host].Results[i] = p.term(result) }) // the schedule may add it to a sum
	}
	return calls[host].Results
}

// offsets is the inverse of [writer.coordinates].
func (p *pointwise) offsets(s *Stage, args []*kir.Value) (offsets [Axes]*kir.Value) {
	extents := s.Box.Extents()
	for a, axis := range s.Axes {
		offsets[a] = p.Int(0)
		if axis.Step == 0 {
			continue
		}
		span, outermost := axis.Step*extents[a], true
		for b := a + 1; b < Axes; b++ {
			if outer := s.Axes[b]; outer.Dim == axis.Dim && outer.Step != 0 {
				span, outermost = outer.Step*extents[b], false
			}
		}
		x := p.Op(kir.Within, p.sub(args[axis.Dim], p.size(s.Lo[axis.Dim])), p.Int(0), p.size(span))
		offsets[a] = p.Op(kir.Quo, x, p.size(axis.Step))
		if !outermost {
			offsets[a] = p.Op(kir.Mod, offsets[a], p.size(extents[a]))
		}
	}
	return offsets
}

// load emits the loads that a stage always makes of fields which nothing has loaded or written before.
func (p *pointwise) load(s *Stage, written []bool) {
	p.copying(s.Kernel, asItIs)
	for _, v := range s.Body.Body.Stmts {
		switch cell, ok := s.Cells[v]; {
		case !ok:
		case v.Op == kir.Store:
			written[cell.Field] = true
		case !written[cell.Field] && p.held[cell.Field] == nil && v.Args[0].Pin == 0:
			p.held[cell.Field], p.loaded = p.Copy(v), p.loaded+v.Type.Size()
		}
	}
}

// access replaces a load or a store of a field.
func (p *pointwise) access(s *Stage, v *kir.Value) (*kir.Value, bool) {
	cell, ok := s.Cells[v]
	switch {
	case !ok:
		return nil, false
	case v.Op == kir.Store:
		value := p.Value(v.Args[1])
		// The next stage must see no more of the value than it would of a load, or it might be folded and rounded otherwise.
		p.held[cell.Field], p.stores[cell.Field] = p.Op(kir.Opaque, value), pendingStore{p.Value(v.Args[0]), value, v.Flags}
		return nil, true
	case p.held[cell.Field] == nil:
		return nil, false
	}
	return p.reinterpret(v.Type, p.held[cell.Field]), true
}
