package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestSincosJoinsOnlyThoseOfOneAngle(t *testing.T) {
	s := kirtest.New()
	x, y := s.Get(s.Other, s.N), s.Get(s.Other, s.M)
	of := func(name kir.Function, angle *kir.Value) *kir.Value { return s.Pure(kir.Math, kir.F64, name, angle) }
	s.Set(s.Data, s.N, s.Op(kir.Sub, of("Sin", x), of("Cos", x)))
	s.Set(s.Data, s.M, of("Cos", y))
	k := after(t, s, new(Context), sincos)
	difference, alone := kirtest.Find(k, kir.Sub)[0], kirtest.Find(k, kir.Store)[1].Args[1]
	sin, cos := difference.Args[0], difference.Args[1]
	if sin.Aux != kir.Function("Sincos") || cos.Op != kir.Result || cos.Args[0] != sin || alone.Aux != kir.Function("Cos") {
		t.Errorf("got\n%s", k)
	}
}
