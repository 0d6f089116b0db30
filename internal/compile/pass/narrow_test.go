package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestNarrowStopsWhereAValueMayNotFit(t *testing.T) {
	s := kirtest.New()
	x := s.Convert(kir.I64, s.Emit(kir.Load, kir.U16, s.Other))
	s.Set(s.Data, s.N, s.Op(kir.Mul, s.Plus(x, 1), x))
	k := after(t, s, nil, narrow)
	if sum, product := kirtest.Find(k, kir.Add)[0], kirtest.Find(k, kir.Mul)[0]; sum.Type != kir.I32 || product.Type != kir.I64 {
		t.Errorf("got\n%s", k)
	}
}

func TestNarrowFollowsALongSum(t *testing.T) {
	s := kirtest.New()
	sum := s.Int(0)
	for range 64 {
		sum = s.Op(kir.Add, sum, s.Convert(kir.I64, s.Emit(kir.Load, kir.U8, s.Other)))
	}
	s.Set(s.Data, s.N, sum)
	for _, add := range kirtest.Find(after(t, s, nil, narrow), kir.Add) {
		if add.Type != kir.I32 {
			t.Fatalf("a sum of at most 64 bytes has the type %s", add.Type)
		}
	}
}
