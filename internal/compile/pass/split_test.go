package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
	"github.com/grainhpc/grain/internal/compile/target"
)

func TestSplitFitsVectorsToRegisters(t *testing.T) {
	s := kirtest.New()
	s.Lanes(kir.Lockstep{Count: 8}, func(lane *kir.Value) {
		s.Set(s.Data, lane, s.Op(kir.Sqrt, s.Convert(kir.F32, s.Op(kir.Neg, s.Get(s.Other, lane)))))
	})
	k := after(t, s, &Context{Target: target.Target{VectorBytes: 32}}, deadcode, vectorize, split, deadcode)
	counts(t, k, map[kir.Op]int{kir.Load: 2, kir.Neg: 2, kir.Join: 1, kir.Sqrt: 1, kir.Store: 1})
	if got := kirtest.Find(k, kir.Sqrt)[0].Type; got != kir.F32.Long() {
		t.Errorf("the root is a %s", got)
	}
}
