package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// carry replaces a load of what the last turn of a counted loop stored by a variable of the loop. A recurrence such as
// c[i] = f(c[i-1]) then does not wait for memory in each turn.
func carry(f *kir.Func, c *Context) *kir.Func {
	loads, stores := map[*kir.Value][]*kir.Value{}, map[*kir.Value]*kir.Value{} // of each loop, and for each load
	f.Body.Walk(func(loop *kir.Value) {
		if loop.Op != kir.Loop || !loop.Is(kir.Counted) || !staysInside(turnOf(loop), loop) {
			return
		}
		for _, s := range turnOf(loop).Stmts {
			if store := lastTurnsStore(s, loop, c.Disjoint); store != nil {
				loads[loop], stores[s] = append(loads[loop], s), store
			}
		}
	})
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		switch {
		case stores[v] != nil:
			return r.New(kir.Phi, v.Type), true
		case loads[v] == nil:
			return nil, false
		}
		first := loadBefore(r, v, loads[v])
		loop := r.Copy(v)
		for i, load := range loads[v] {
			loop.Phis, loop.Args = append(loop.Phis, r.Value(load)), append(loop.Args, first[i])
			loop.Body.Last().Args = append(loop.Body.Last().Args, r.Value(stores[load].Args[1]))
		}
		return loop, true
	}
	return r.RewriteIf(f, func(v *kir.Value) bool { return loads[v] != nil })
}

// lastTurnsStore returns the store that, in the turn before, wrote what s reads. That must be the loop's only write to that memory.
func lastTurnsStore(s, loop *kir.Value, disjoint bool) (store *kir.Value) {
	if s.Op != kir.Load || s.Type.IsVector() || s.Type == kir.Ptr {
		return nil
	}
	count := loop.Count()
	element, loaded := s.Args[0].Displacement()
	if element.Op != kir.Offset || element.Args[1] != count.Counter || element.Args[0].Pin >= loop.ID || element.Bytes() < s.Type.Size() {
		return nil
	}
	turn := turnOf(loop)
	i := slices.IndexFunc(turn.Stmts, func(w *kir.Value) bool {
		if w.Op != kir.Store || w.Accessed() != s.Type {
			return false
		}
		p, stored := w.Args[0].Displacement()
		return p == element && stored-loaded == count.Step*int64(element.Bytes())
	})
	if i < 0 {
		return nil
	}
	store = turn.Stmts[i]
	region, alone := element.Base(), true
	turn.Walk(func(w *kir.Value) {
		if w != store && w.Op.Writes() {
			other := w.Args[0].Base()
			alone = alone && disjoint && other != region && other.Op == kir.Param && region.Op == kir.Param
		}
		alone = alone && !w.Op.Syncs()
	})
	if !alone {
		return nil
	}
	return store
}
