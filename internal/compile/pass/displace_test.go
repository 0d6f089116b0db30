package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestDisplaceSharesTheAddressOfNeighbours(t *testing.T) {
	s := kirtest.New()
	at := func(c int) *kir.Value { return s.Op(kir.Sub, s.Op(kir.Mul, s.Plus(s.N, c), s.Int(3)), s.M) }
	s.When(s.Op(kir.Lt, s.N, s.M), func() { s.Get(s.Data, at(7)) }) // which may not run, and so is no anchor
	s.Set(s.Data, at(-1), s.Get(s.Data, at(2)))
	k := after(t, s, nil, displace)
	load := kirtest.Find(k, kir.Load)[1].Args[0]
	if from, bytes := k.Body.Last().Args[0].Displacement(); from != load || bytes != -3*3*8 {
		t.Errorf("the store is not 72 bytes before the load in\n%s", k)
	}
	if _, bytes := load.Displacement(); bytes != 0 {
		t.Errorf("the second load is relative to the first in\n%s", k)
	}
}

func TestDisplaceLeavesASumThatMayWrap(t *testing.T) {
	for flags, want := range map[kir.Flags]int64{0: 0, kir.NoWrap: 8000} {
		s := kirtest.New()
		s.Get(s.Data, s.Convert(kir.I64, s.Flagged(flags, kir.Add, kir.I32, nil, s.Param(kir.I32, 4), s.Const(kir.I32, 1000))))
		if _, got := after(t, s, nil, displace).Body.Last().Args[0].Displacement(); got != want {
			t.Errorf("with the flags %b, the displacement is %d, want %d", flags, got, want)
		}
	}
}

func TestDisplaceStepsByAStride(t *testing.T) {
	s := kirtest.New()
	row := s.Pure(kir.Builtin, kir.I64, kir.Group)
	at := func(i, j int) *kir.Value { return s.Plus(s.Op(kir.Mul, s.Plus(row, i), s.M), j) }
	s.Get(s.Data, at(0, 0))
	s.Get(s.Data, at(2, 1))
	s.Get(s.Data, s.Op(kir.Add, s.Op(kir.Mul, s.M, s.Plus(row, 1)), s.M))
	printsAs(t, after(t, s, nil, displace), `v.0 ptr = param [2]
v.1 i64 = builtin [group]
v.2 i64 = param [1]
v.3 i64 = mul v.1 v.2
v.4 ptr = offset [8] v.0 v.3
v.5 f64 = load v.4
v.6 ptr = offset [16] v.4 v.2
v.7 ptr = offset [1] v.6 8
v.8 f64 = load v.7
v.9 f64 = load v.6
`)
}
