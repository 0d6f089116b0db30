package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestSpread(t *testing.T) {
	for second, scalar := range map[kir.Type]bool{kir.F64: false, kir.F32: true} {
		f := spread(kirtest.Function(func(s sketch, i *kir.Value) []*kir.Value {
			array := s.Local(80, nil)
			s.Set(array, s.N, s.Convert(kir.F64, i))
			s.Set(s.Data, i, s.Emit(kir.Load, second, s.Offset(array, s.M, 8)))
			return nil
		}), nil)
		if f.Scalar != scalar {
			t.Fatalf("with a load of %s, Scalar is %t", second, f.Scalar)
		}
		if !scalar {
			s := kirtest.New()
			s.Lanes(kir.Lockstep{}, func(lane *kir.Value) { s.Call(f, lane) })
			k := after(t, s, &Context{Target: withVectors}, inline, lanes, deadcode, vectorize, deadcode)
			if counts(t, k, map[kir.Op]int{kir.Load: 1, kir.Store: 2}); kirtest.Find(k, kir.Local)[0].Bytes() != 8*80 {
				t.Errorf("there is no room for 8 lanes in\n%s", k)
			}
		}
	}
}
