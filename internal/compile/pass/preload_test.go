package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestPreloadMovesOnlyWhatEveryTurnWouldLoad(t *testing.T) {
	for _, c := range []struct{ disjoint, checked, moves bool }{{true, false, true}, {false, false, false}, {true, true, false}} {
		s := kirtest.New()
		s.Count(s.M, s.N, 1, func(j *kir.Value) {
			if c.checked {
				s.Check(new(kir.Site), s.Op(kir.Below, j, s.M))
			}
			s.Set(s.Data, j, s.Get(s.Other, s.M))
		}).MarkCounted()
		k := after(t, s, &Context{Disjoint: c.disjoint}, preload)
		if kirtest.Find(k, kir.Loop)[0].Body.Has(kir.Load) == c.moves {
			t.Errorf("%+v:\n%s", c, k)
		}
		if c.moves {
			counts(t, k, map[kir.Op]int{kir.Load: 1, kir.If: 2})
		}
	}
}

// A loop over vectors tests the end of the next vector, and so is not counted.
func TestPreloadNeedsOnlyATestAtTheTop(t *testing.T) {
	s := kirtest.New()
	done := func(j *kir.Value) *kir.Value { return s.Op(kir.Lt, s.N, s.Plus(j, 4)) }
	s.Repeat(s.M, 4, done, func(j *kir.Value) { s.Set(s.Data, j, s.Get(s.Other, s.M)) })
	if k := after(t, s, &Context{Disjoint: true}, preload); kirtest.Find(k, kir.Loop)[0].Body.Has(kir.Load) {
		t.Errorf("the load is still in the loop:\n%s", k)
	}
}
