package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// coalesce makes the copy of a struct or an array, which has been broken into scalars, move a whole vector at a time.
func coalesce(f *kir.Func, c *Context) *kir.Func {
	// A vector is loaded with the first of its scalars, and stored with the first. The other stores go.
	firstLoads, stores := map[*kir.Value]bool{}, map[*kir.Value]*kir.Value{}
	var find func(b *kir.Block)
	find = func(b *kir.Block) {
		for i := 0; b != nil && i < len(b.Stmts); i++ {
			s := b.Stmts[i]
			find(s.Body)
			find(s.Else)
			if n := copiedVector(b.Stmts, i, c.Target.VectorBytes); n > 0 {
				for _, other := range b.Stmts[i+1 : i+n] {
					stores[other] = nil
				}
				firstLoads[s.Args[1]], stores[s] = true, s.Args[1]
				i += n - 1
			}
		}
	}
	find(f.Body)
	vectors := map[*kir.Value]*kir.Value{}
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		if firstLoads[v] {
			vectors[v] = r.Emit(kir.Load, kir.U64.Vector(), r.Value(v.Args[0]))
		}
		load, isCopy := stores[v]
		if load != nil {
			r.Emit(kir.Store, kir.Void, r.Value(v.Args[0]), vectors[load])
		}
		return nil, isCopy
	}
	return r.RewriteIf(f, func(v *kir.Value) bool { return firstLoads[v] })
}

// copiedVector returns the number of statements from i on that store so many adjacent bytes, or 0. Those must have been loaded
// from adjacent bytes too, by earlier statements that have none between them.
func copiedVector(stmts []*kir.Value, i, bytes int) int {
	first := stmts[i]
	if first.Op != kir.Store || first.Args[1].Op != kir.Load || first.Accessed().IsVector() {
		return 0
	}
	n := bytes / first.Accessed().Size()
	if i+n > len(stmts) || !areAdjacent(stmts[i:i+n]) {
		return 0
	}
	j := slices.Index(stmts[:i], first.Args[1])
	if j < 0 || j+n > i || !areAdjacent(stmts[j:j+n]) ||
		!slices.EqualFunc(stmts[i:i+n], stmts[j:j+n], func(store, load *kir.Value) bool { return store.Args[1] == load }) {
		return 0
	}
	return n
}

// areAdjacent reports whether some statements are accesses like the first, each of which starts where the one before ends.
func areAdjacent(accesses []*kir.Value) bool {
	first := accesses[0]
	base, start := first.Args[0].Displacement()
	for k, s := range accesses {
		if s.Op != first.Op || s.Accessed() != first.Accessed() {
			return false
		}
		if p, at := s.Args[0].Displacement(); p != base || at != start+int64(k*s.Accessed().Size()) {
			return false
		}
	}
	return true
}
