package pass

import "github.com/grainhpc/grain/internal/compile/kir"

// unread drops the stores to a Local whose address has no other use, as when all its loads have been forwarded.
func unread(f *kir.Func, _ *Context) *kir.Func {
	if !f.Body.Has(kir.Store) {
		return f
	}
	var used kir.Set
	var use func(v *kir.Value)
	use = func(v *kir.Value) {
		if used.Add(v) && v.Op.Pure() {
			for _, a := range v.Args {
				use(a)
			}
		}
	}
	fillsLocal := func(s *kir.Value) bool { return s.Op == kir.Store && s.Args[0].Base().Op == kir.Local }
	f.Body.Walk(func(s *kir.Value) {
		for i, a := range s.Args {
			if i > 0 || !fillsLocal(s) {
				use(a)
			}
		}
	})
	dead := func(s *kir.Value) bool { return fillsLocal(s) && !used.Has(s.Args[0].Base()) }
	r := &kir.Rewriter{Replace: func(v *kir.Value) (*kir.Value, bool) { return nil, dead(v) }}
	return r.RewriteIf(f, dead)
}
