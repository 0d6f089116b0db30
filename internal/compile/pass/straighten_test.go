package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestStraightenMakesLoadsContiguous(t *testing.T) {
	for name, index := range map[string]func(s sketch, i *kir.Value) *kir.Value{
		"a clamp": func(s sketch, i *kir.Value) *kir.Value {
			return s.Op(kir.Min, s.Op(kir.Max, s.Plus(i, -1), s.Int(0)), s.N)
		},
		"a choice":    func(s sketch, i *kir.Value) *kir.Value { return s.Op(kir.Select, s.Op(kir.Lt, i, s.N), i, s.M) },
		"a remainder": func(s sketch, i *kir.Value) *kir.Value { return s.Op(kir.Mod, i, s.Int(1000)) },
		"a mask":      func(s sketch, i *kir.Value) *kir.Value { return s.Op(kir.And, i, s.Int(255)) },
	} {
		s := kirtest.New()
		s.Lanes(kir.Lockstep{Count: 8}, func(lane *kir.Value) { s.Set(s.Data, lane, s.Get(s.Other, index(s, s.Op(kir.Add, s.M, lane)))) })
		k, whole := after(t, s, &Context{Target: withVectors}, straighten, lanes, deadcode, vectorize, deadcode), 0
		for _, load := range kirtest.Find(k, kir.Load) {
			if load.Type.IsVector() {
				whole++
			}
		}
		if whole != 1 || k.Body.Has(kir.Any) {
			t.Errorf("%s: %d loads of whole vectors in\n%s", name, whole, k)
		}
	}
}
