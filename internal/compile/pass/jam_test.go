package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

// batch returns what inline makes of two independent calls of a function.
func batch(t *testing.T, fill func(s sketch, i *kir.Value)) *kir.Func {
	f := kirtest.Function(func(s sketch, i *kir.Value) []*kir.Value { fill(s, i); return nil })
	s := kirtest.New()
	s.Call(f, s.Int(0))
	s.Call(f, s.Int(1)).Flags = kir.Batched
	return after(t, s, new(Context), inline)
}

func TestJamIssuesAllTheLoadsFirst(t *testing.T) {
	printsAs(t, batch(t, func(s sketch, i *kir.Value) { s.Set(s.Other, i, s.Get(s.Data, i)) }), `v.0 ptr = param [2]
v.1 f64 = load v.0
v.2 ptr = offset [8] v.0 1
v.3 f64 = load v.2
v.4 ptr = param [3]
store v.4 v.1
v.5 ptr = offset [8] v.4 1
store v.5 v.3
`)
}

func TestJamSharesWhatIsTheSame(t *testing.T) {
	counts(t, batch(t, func(s sketch, i *kir.Value) {
		s.Count(s.Int(0), s.N, 1, func(j *kir.Value) { s.Set(s.Other, i, s.Get(s.Data, j)) })
	}), map[kir.Op]int{kir.Loop: 1, kir.Load: 1, kir.Store: 2})
	counts(t, batch(t, func(s sketch, i *kir.Value) {
		s.Count(i, s.N, 1, func(j *kir.Value) { s.Set(s.Other, i, s.Get(s.Data, j)) })
	}), map[kir.Op]int{kir.Loop: 2, kir.Load: 2, kir.Store: 2})
}

func TestJamLeavesCallsThatMayWaitForEachOther(t *testing.T) {
	counts(t, batch(t, func(s sketch, _ *kir.Value) {
		s.Count(s.Int(0), s.N, 1, func(j *kir.Value) { s.Emit(kir.Atomic, kir.I64, s.Data, j).Aux = kir.UpdateSwap })
	}), map[kir.Op]int{kir.Loop: 2, kir.Atomic: 2})
}
