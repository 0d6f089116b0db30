package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestForwardStopsAtWhatMayChangeTheMemory(t *testing.T) {
	for _, c := range []struct {
		name     string
		between  func(s sketch)
		disjoint bool
		loads    int
	}{
		{"a check", func(s sketch) { s.Check(new(kir.Site), s.Op(kir.Lt, s.N, s.M)) }, false, 0},
		{"the next element", func(s sketch) { s.Set(s.Data, s.Int(2), s.N) }, false, 0},
		{"its last byte", func(s sketch) { s.Set(s.Data, s.Int(15), s.Const(kir.U8, 0)) }, true, 1},
		{"another type", func(s sketch) { s.Set(s.Data, s.Int(1), s.N) }, true, 1},
		{"any element", func(s sketch) { s.Set(s.Data, s.M, s.N) }, true, 1},
		{"a disjoint region", func(s sketch) { s.Set(s.Other, s.M, s.N) }, true, 0},
		{"a region that may overlap", func(s sketch) { s.Set(s.Other, s.M, s.N) }, false, 1},
		{"a barrier", func(s sketch) { s.Emit(kir.Barrier, kir.Void) }, true, 1},
		{"a branch", func(s sketch) { s.When(s.Op(kir.Lt, s.N, s.M), func() { s.Clear(s.N) }) }, true, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := kirtest.New()
			s.Set(s.Data, s.Int(1), s.Param(kir.F64, 4))
			c.between(s)
			s.Set(s.Other, s.Int(0), s.Op(kir.Add, s.Get(s.Data, s.Int(1)), s.Get(s.Data, s.Int(1))))
			counts(t, after(t, s, &Context{Disjoint: c.disjoint}, forward), map[kir.Op]int{kir.Load: c.loads})
		})
	}
}
