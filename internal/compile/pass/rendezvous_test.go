package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

// exchanges returns a kernel with a loop that has no barrier, and then two barriers, of which one is in a loop.
func exchanges(use func(s *kirtest.Sketch, i *kir.Value)) *kirtest.Sketch {
	s := kirtest.New()
	s.Count(s.Int(0), s.N, 1, func(i *kir.Value) { use(s, i) })
	x := s.Get(s.Other, s.Int(0))
	s.Emit(kir.Barrier, kir.Void)
	s.Count(s.Int(0), s.N, 1, func(i *kir.Value) {
		s.Set(s.Other, i, s.Get(s.Other, s.M))
		s.Emit(kir.Barrier, kir.Void)
		s.Set(s.Other, i, x)
	})
	return s
}

func TestAKernelThatCannotFailKeepsItsBarriers(t *testing.T) {
	s := exchanges(func(s *kirtest.Sketch, i *kir.Value) { s.Set(s.Data, i, i) })
	counts(t, after(t, s, nil, rendezvous), map[kir.Op]int{kir.Barrier: 2, kir.Loop: 2})
}

func TestEveryCheckIsInTheScopeBeforeTheOnlyBarrier(t *testing.T) {
	k := after(t, exchanges((*kirtest.Sketch).Clear), nil, rendezvous)
	counts(t, k, map[kir.Op]int{kir.Barrier: 1, kir.Check: 1, kir.Loop: 3, kir.Store: 3, kir.Local: 0})
	turn := kirtest.Find(k, kir.Loop)[0].Body.Stmts
	if turn[0].Op != kir.Scope || !turn[0].Body.Has(kir.Check) || turn[1].Op != kir.Barrier {
		t.Errorf("a thread that fails has no way to the barrier in\n%s", k)
	}
	for _, store := range kirtest.Find(k, kir.Store) {
		if store.Args[0].Base().Op != kir.Param {
			t.Errorf("an address no longer shows its region in\n%s", k)
		}
	}
}
