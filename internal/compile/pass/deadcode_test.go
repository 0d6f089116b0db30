package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestDeadCode(t *testing.T) {
	s := kirtest.New()
	s.Count(s.Int(0), s.N, 1, func(j *kir.Value) { s.Get(s.Data, j) })
	s.When(s.Op(kir.Lt, s.N, s.M), func() { s.Op(kir.Quo, s.N, s.M) })
	s.Set(s.Data, s.Int(0), s.N)
	printsAs(t, after(t, s, nil, deadcode), "v.0 ptr = param [2]\nv.1 i64 = param [0]\nstore v.0 v.1\n")
}
