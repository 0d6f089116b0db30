package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestInlineFoldsArgumentsAndSharesLocals(t *testing.T) {
	f := kirtest.Function(func(s sketch, i *kir.Value) []*kir.Value {
		s.When(s.Op(kir.Lt, i, s.Int(0)), func() { s.Clear(i) })
		s.Set(s.Local(8, nil), s.Int(0), i)
		return []*kir.Value{s.Plus(i, 1)}
	})
	s := kirtest.New()
	s.Call(f, s.Call(f, s.Int(1)).Phis...)
	printsAs(t, after(t, s, new(Context), inline), `v.0 ptr = local [8]
store v.0 1
store v.0 2
`)
}
