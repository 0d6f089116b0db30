package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestCarryTakesOnlyWhatTheLastTurnStored(t *testing.T) {
	for _, c := range []struct {
		back             int
		disjoint, stores bool
		carried          bool
	}{{1, true, true, true}, {1, false, false, true}, {1, false, true, false}, {2, true, false, false}, {-1, true, false, false}} {
		s := kirtest.New()
		s.Count(s.N, s.M, 1, func(i *kir.Value) {
			x := s.Op(kir.Neg, s.Get(s.Data, s.Plus(i, -c.back)))
			if s.Set(s.Data, i, x); c.stores {
				s.Set(s.Other, i, x)
			}
		})
		k := after(t, s, &Context{Disjoint: c.disjoint}, counted, addresses, carry)
		if loop := kirtest.Find(k, kir.Loop)[0]; loop.Body.Has(kir.Load) == c.carried || len(kirtest.Find(k, kir.Load)) != 1 {
			t.Errorf("for %+v, got\n%s", c, k)
		}
	}
}
