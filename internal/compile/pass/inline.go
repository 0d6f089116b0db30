package pass

import "github.com/grainhpc/grain/internal/compile/kir"

// inline replaces each call of a body by a copy of it. A run of Batched calls is jammed into one: see jam.go.
func inline(f *kir.Func, c *Context) *kir.Func {
	if !f.Body.Has(kir.Call) {
		return f
	}
	var loopFlags kir.Flags
	if hasThreads(&c.Target) { // jammed calls leave room for few threads, so each has to overlap its own loads
		loopFlags = kir.Unroll
	}
	type ownedLocal struct{ local, turn *kir.Value }
	var turn *kir.Value // of the Interleave around the call
	inside, locals, batches := false, map[ownedLocal]*kir.Value{}, findBatches(f.Body)
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		switch {
		case v.Op == kir.Interleave:
			defer func() { turn = nil }()
			return r.Copy(v), true
		case v.Op == kir.Turn:
			turn = r.Copy(v)
			return turn, true
		case v.Op == kir.Local && inside: // one thread's calls never overlap, so they share it
			key := ownedLocal{v, turn}
			if locals[key] == nil {
				locals[key] = r.Local(v.Bytes(), turn)
				locals[key].Flags = v.Flags
			}
			return locals[key], true
		case batches[v] != nil:
			c.notef(v, "a thread takes %d at once, and does once what they have in common", len(batches[v]))
			jam(r, batches[v], loopFlags)
			return nil, true
		case v.Op == kir.Call:
			args := r.Values(v.Args)
			inside = true
			results := r.Inline(v.Callee(), args)
			inside = false
			r.MapAll(v.Phis, results)
			return nil, true
		}
		return nil, false
	}
	return r.Rewrite(f)
}
