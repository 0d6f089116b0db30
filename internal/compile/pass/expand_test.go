package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

// library has a Gamma of the given size.
func library(size int) *Context {
	gamma := kirtest.Function(func(s sketch, i *kir.Value) []*kir.Value {
		x := s.Convert(kir.F64, i)
		s.When(s.Op(kir.Lt, i, s.Int(0)), func() { s.Set(s.Local(8, nil), s.Int(0), x) })
		for range size {
			x = s.Op(kir.Sqrt, x)
		}
		return []*kir.Value{x}
	})
	return &Context{Library: map[kir.Function]*kir.Func{"Gamma": gamma}}
}

func TestExpand(t *testing.T) {
	s := kirtest.New()
	s.Count(s.Int(0), s.N, 1, func(j *kir.Value) {
		s.Set(s.Data, j, s.Pure(kir.Math, kir.F64, kir.Function("Gamma"), s.M))
	})
	small, large := after(t, s, library(3), expand), after(t, s, library(largestInlined), expand)
	counts(t, small, map[kir.Op]int{kir.Math: 0, kir.Sqrt: 3, kir.Call: 0})
	counts(t, large, map[kir.Op]int{kir.Math: 0, kir.Sqrt: 0, kir.Call: 1})
	if kirtest.Find(small, kir.Loop)[0].Body.Stmts[1].Op != kir.Store || kirtest.Find(large, kir.Loop)[0].Body.Has(kir.Call) {
		t.Errorf("the invariant code is inside the loop:\n%s\n%s", small, large)
	}
}
