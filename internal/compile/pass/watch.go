package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// watch has the kernel tell a checker of its fences, and of its accesses to memory that threads can share.
func watch(k *kir.Func, c *Context) *kir.Func {
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		tell := func(event kir.Event, args ...*kir.Value) {
			s := r.Emit(kir.Tell, kir.Void, args...)
			s.Aux, s.Site = event, v.Site
		}
		if v.Op == kir.Fence && !v.Site.Locked {
			tell("fenced")
			return nil, true
		}
		if !v.Op.Accesses() || !watched(v.Args[0], c.Shared) {
			return nil, false
		}
		how, t := 0, v.Accessed()
		if v.Op.Reads() {
			how |= backend.TouchReads
		}
		if v.Op.Syncs() || v.Site.Locked {
			how |= backend.TouchAtomic
		}
		writes := r.Bool(v.Op.Writes())
		if v.Aux == kir.Release {
			tell("fenced")
		}
		access := r.Copy(v)
		if v.Op == kir.CompareAndSwap { // one that fails only reads
			writes = r.Op(kir.Eq, r.Bitcast(t.Unsigned(), access), r.Bitcast(t.Unsigned(), access.Args[1]))
		}
		tell("touch", access.Args[0], r.Int(t.Size()), r.Op(kir.Select, writes, r.Int(how|backend.TouchWrites), r.Int(how)))
		if v.Aux == kir.Acquire {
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
		return shared(p.Input())
	case kir.Opaque:
		return watched(p.Args[0], shared)
	case kir.Select:
		return slices.ContainsFunc(p.Args[1:], func(q *kir.Value) bool { return watched(q, shared) })
	}
	return true
}
