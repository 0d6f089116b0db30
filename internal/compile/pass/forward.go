package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// rememberedAccesses bounds how far back a load's value is sought, and so how long it must stay in a register.
const rememberedAccesses = 128

// forward replaces a load by the value that the same straight run of code has just loaded from its address, or stored there.
func forward(f *kir.Func, c *Context) *kir.Func {
	known := map[*kir.Value]*kir.Value{}
	findKnownLoads(f.Body, c.Disjoint, known)
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		if known[v] == nil {
			return nil, false
		}
		return r.Value(known[v]), true
	}
	return r.RewriteIf(f, func(v *kir.Value) bool { return known[v] != nil })
}

func findKnownLoads(b *kir.Block, disjoint bool, known map[*kir.Value]*kir.Value) {
	if b == nil {
		return
	}
	var valid []*kir.Value // the loads and stores whose bytes have not changed since
	for _, s := range b.Stmts {
		switch s.Op {
		case kir.Check:
		case kir.Load:
			same := slices.IndexFunc(valid, func(earlier *kir.Value) bool { return earlier.Args[0] == s.Args[0] && earlier.Accessed() == s.Type })
			switch {
			case same < 0:
				valid = append(valid, s)
			case valid[same].Op == kir.Load:
				known[s] = valid[same]
			default:
				known[s] = valid[same].Args[1]
			}
		case kir.Store:
			valid = append(slices.DeleteFunc(valid, func(earlier *kir.Value) bool { return mayTouch(earlier, s, disjoint) }), s)
		default:
			valid = nil
			findKnownLoads(s.Body, disjoint, known)
			findKnownLoads(s.Else, disjoint, known)
		}
		valid = valid[max(len(valid)-rememberedAccesses, 0):]
	}
}

// mayTouch reports whether a store may change bytes of another access.
func mayTouch(access, store *kir.Value, disjoint bool) bool {
	p, i := access.Args[0].Displacement()
	q, j := store.Args[0].Displacement()
	if p == q {
		return access.Accessed().IsVector() || store.Accessed().IsVector() ||
			j-i < int64(access.Accessed().Size()) && i-j < int64(store.Accessed().Size())
	}
	p, q = p.Base(), q.Base()
	return !disjoint || p == q || p.Op != kir.Param || q.Op != kir.Param
}
