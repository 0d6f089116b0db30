package analysis

import "github.com/grainhpc/grain/internal/compile/kir"

// An Access is a set of things that a kernel does with a region of memory.
type Access uint8

const (
	Addressed Access = 1 << iota // it uses the region's address
	Read
	Written
	Atomically
)

// Accesses is what a kernel does with memory.
type Accesses struct {
	Inputs     map[int]Access // by the launch's number for the region
	Orders     bool           // it has barriers or fences, after which a thread may read what another wrote
	Locks      bool
	LocalBytes int

	Writes  map[*kir.Value][]int // the regions that each statement surely may write
	Foreign []*kir.Value         // the kir.Private statements whose address may not be the thread's own
}

// FindAccesses traces each address of k back to the regions that it can point into.
func FindAccesses(k *kir.Func) *Accesses {
	a := &Accesses{Inputs: map[int]Access{}, Writes: map[*kir.Value][]int{}}
	t := NewTracer(k.Body)
	k.Body.Values(func(v *kir.Value) {
		a.Orders = a.Orders || orders(v)
		switch {
		case v.Op == kir.Local:
			a.LocalBytes += v.Bytes()
		case v.Op == kir.Builtin:
			a.Locks = a.Locks || v.Place() == kir.Locks
		case v.Type == kir.Ptr && (v.Op == kir.Param || v.Op == kir.Inline),
			v.Type == kir.Ptr && v.Op == kir.Load && !v.Is(kir.Private) && t.Trace(v.Args[0]).Foreign():
			a.Inputs[v.Input()] |= Addressed
		}
		if v.Op.Accesses() {
			a.add(v, t)
		}
	})
	return a
}

func (a *Accesses) add(access *kir.Value, t *Tracer) {
	var how Access
	if access.Op.Syncs() {
		how |= Atomically
	}
	if access.Op.Reads() {
		how |= Read
	}
	o := t.Trace(access.Args[0])
	inputs := o.Inputs()
	for _, base := range o.Bases {
		if base.Op == kir.Scratch {
			inputs = append(inputs, t.Trace(base.Args[0]).Inputs()...)
		}
	}
	if access.Op.Writes() {
		how |= Written
		if !o.ThroughMemory {
			a.Writes[access] = inputs
		}
	}
	for _, in := range inputs {
		a.Inputs[in] |= how
	}
	if access.Is(kir.Private) && o.Foreign() && !o.ThroughMemory {
		a.Foreign = append(a.Foreign, access)
	}
}

// orders reports whether v does more for other threads than one relaxed atomic access.
func orders(v *kir.Value) bool {
	switch v.Op {
	case kir.Atomic, kir.CompareAndSwap:
		return false
	case kir.AtomicLoad, kir.AtomicStore:
		return v.Aux != kir.Relaxed
	}
	return v.Op.Syncs()
}
