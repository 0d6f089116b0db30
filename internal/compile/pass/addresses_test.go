package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestAddressesShareTheStartOfARow(t *testing.T) {
	s := kirtest.New()
	s.Count(s.Int(0), s.N, 1, func(i *kir.Value) {
		s.Count(s.Int(0), s.M, 1, func(j *kir.Value) {
			element := func(j *kir.Value) *kir.Value { return s.Op(kir.Add, j, s.Op(kir.Mul, i, s.M)) }
			s.Set(s.Data, element(j), s.Get(s.Data, element(s.Plus(j, 2))))
		})
	})
	k := after(t, s, nil, addresses)
	inner, at := kirtest.Find(k, kir.Loop)[1], kirtest.Find(k, kir.Store)[0].Args[0]
	if row, column := at.Args[0], at.Args[1]; row.Op != kir.Offset || row.Pin >= inner.ID || column != inner.Phis[0] {
		t.Errorf("the row is not invariant in\n%s", k)
	}
	if base, bytes := kirtest.Find(k, kir.Load)[0].Args[0].Displacement(); base != at || bytes != 16 {
		t.Errorf("the load is not 16 bytes on from the store in\n%s", k)
	}
}
