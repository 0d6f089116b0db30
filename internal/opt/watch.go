package opt

import (
	"slices"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kir"
	"github.com/grainhpc/grain/internal/machine"
)

// Watch returns a kernel that tells a checker of its fences, and of its accesses to memory that threads can share.
// Shared selects the launch's regions that are such.
func Watch(k *kir.Kernel, shared func(input int) bool) (*kir.Kernel, error) {
	return run([]pass{{"watch", func(k *kir.Kernel, _ *Assumptions) *kir.Kernel { return watch(k, shared) }}}, k, nil)
}

func watch(k *kir.Kernel, shared func(input int) bool) *kir.Kernel {
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		tell := func(event string, args ...*kir.Value) {
			s := r.Emit(kir.Tell, kir.Void, args...)
			s.Text, s.Site = event, v.Site
		}
		if v.Op == kir.Fence && !v.Site.Locked {
			tell("fenced")
			return nil, true
		}
		if !v.Op.Reads() && !v.Op.Writes() || !watched(v.Args[0], shared) {
			return nil, false
		}
		how, t := 0, v.Type
		if v.Op.Reads() {
			how |= backend.TouchReads
		} else {
			t = v.Args[1].Type
		}
		if v.Op.Syncs() || v.Site.Locked {
			how |= backend.TouchAtomic
		}
		writes := r.Bool(v.Op.Writes())
		if v.Op == kir.AtomicStore && machine.Order(v.Aux) == machine.Release {
			tell("fenced")
		}
		access := r.Copy(v)
		if v.Op == kir.CompareAndSwap { // one that fails only reads
			writes = r.Op(kir.Eq, r.Bitcast(t.Unsigned(), access), r.Bitcast(t.Unsigned(), access.Args[1]))
		}
		tell("touch", access.Args[0], r.Int(t.Size()), r.Op(kir.Select, writes, r.Int(how|backend.TouchWrites), r.Int(how)))
		if v.Op == kir.AtomicLoad && machine.Order(v.Aux) == machine.Acquire {
			tell("fenced")
		}
		return access, true
	}
	return r.Rewrite(k)
}

// watched reports whether p may point into shared memory. The checker ignores an address that turns out not to.
func watched(p *kir.Value, shared func(input int) bool) bool {
	switch p = p.Base(); p.Op {
	case kir.Local, kir.Table, kir.Builtin:
		return false
	case kir.Param:
		return shared(int(p.Aux))
	case kir.Opaque:
		return p.Text == kir.Watched || watched(p.Args[0], shared)
	case kir.Select:
		return slices.ContainsFunc(p.Args[1:], func(q *kir.Value) bool { return watched(q, shared) })
	}
	return true
}
