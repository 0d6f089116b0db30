package opt

import (
	"github.com/grainhpc/grain/internal/kir"
	"github.com/grainhpc/grain/internal/machine"
)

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
func FindAccesses(k *kir.Kernel) *Accesses {
	a := &Accesses{Inputs: map[int]Access{}, Writes: map[*kir.Value][]int{}}
	t := tracer{incoming: k.Body.Incoming(), memo: map[*kir.Value]*origins{}}
	k.Body.Walk(func(s *kir.Value) {
		if s.Op == kir.Store && s.Args[1].Type == kir.Ptr {
			t.stored = append(t.stored, s.Args[1])
		}
	})
	k.Body.Values(func(v *kir.Value) {
		a.Orders = a.Orders || orders(v)
		switch {
		case v.Op == kir.Local:
			a.LocalBytes += int(v.Aux)
		case v.Op == kir.Builtin:
			a.Locks = a.Locks || kir.Place(v.Aux) == kir.Locks
		case v.Type == kir.Ptr && (v.Op == kir.Param || v.Op == kir.Inline),
			v.Type == kir.Ptr && v.Op == kir.Load && v.Text != kir.Private && t.trace(v.Args[0]).foreign:
			a.Inputs[int(v.Aux)] |= Addressed
		}
		if !v.Op.Reads() && !v.Op.Writes() {
			return
		}
		var how Access
		if v.Op.Syncs() {
			how |= Atomically
		}
		o := t.trace(v.Args[0])
		if v.Op.Reads() {
			how |= Read
		}
		if v.Op.Writes() {
			how |= Written
			if !o.throughMemory {
				a.Writes[v] = o.inputs
			}
		}
		for _, in := range o.inputs {
			a.Inputs[in] |= how
		}
		if v.Text == kir.Private && o.foreign && !o.throughMemory {
			a.Foreign = append(a.Foreign, v)
		}
	})
	return a
}

// orders reports whether v does more for other threads than one relaxed atomic access.
func orders(v *kir.Value) bool {
	switch v.Op {
	case kir.Atomic, kir.CompareAndSwap:
		return false
	case kir.AtomicLoad, kir.AtomicStore:
		return machine.Order(v.Aux) != machine.Relaxed
	}
	return v.Op.Syncs()
}

type origins struct {
	inputs         []int
	local, foreign bool
	throughMemory  bool // it was kept in the thread's memory, and so is taken for any pointer that was
}

type tracer struct {
	incoming map[*kir.Value][]*kir.Value
	stored   []*kir.Value
	memo     map[*kir.Value]*origins
}

func (t *tracer) trace(p *kir.Value) *origins {
	if p = p.Base(); t.memo[p] == nil {
		t.memo[p] = new(origins)
		t.follow(p, t.memo[p], map[*kir.Value]bool{})
	}
	return t.memo[p]
}

func (t *tracer) follow(p *kir.Value, o *origins, seen map[*kir.Value]bool) {
	if seen[p] {
		return
	}
	seen[p] = true
	var next []*kir.Value
	switch p.Op {
	case kir.Const:
	case kir.Local:
		o.local = true
	case kir.Param, kir.Inline:
		o.inputs, o.foreign = append(o.inputs, int(p.Aux)), true
	case kir.Offset, kir.Opaque:
		next = p.Args[:1]
	case kir.Select:
		next = p.Args[1:]
	case kir.Phi:
		next = t.incoming[p]
	case kir.Load:
		local, foreign := t.holders(p.Args[0], map[*kir.Value]bool{})
		if foreign && p.Text != kir.Private {
			o.inputs, o.foreign = append(o.inputs, int(p.Aux)), true
		}
		if local {
			next, o.throughMemory = t.stored, true
		}
	default:
		o.foreign = true
	}
	for _, q := range next {
		t.follow(q, o, seen)
	}
}

// holders reports whether p may point into the thread's own memory, and whether into any other.
func (t *tracer) holders(p *kir.Value, seen map[*kir.Value]bool) (local, foreign bool) {
	if seen[p] || p.Op == kir.Const {
		return false, false
	}
	seen[p] = true
	next := t.incoming[p]
	switch p.Op {
	case kir.Phi:
	case kir.Offset, kir.Opaque:
		next = p.Args[:1]
	case kir.Select:
		next = p.Args[1:]
	case kir.Load: // the thread's memory can point anywhere, and no other points into it
		local, _ = t.holders(p.Args[0], seen)
		return local, true
	default:
		return p.Op == kir.Local, p.Op != kir.Local
	}
	for _, q := range next {
		l, f := t.holders(q, seen)
		local, foreign = local || l, foreign || f
	}
	return local, foreign
}
