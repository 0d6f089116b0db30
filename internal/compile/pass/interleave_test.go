package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestInterleave(t *testing.T) {
	s := kirtest.New()
	s.Set(s.Local(8, nil), s.Int(0), s.Pure(kir.Builtin, kir.I64, kir.Rank))
	s.Emit(kir.Barrier, kir.Void)
	printsAs(t, after(t, s, nil, interleave), `v.0 i64 = builtin [size]
interleave v.0 {
  v.1 i64 = turn
  v.2 ptr = local [8] v.1
  store v.2 v.1
  yield
}
`)
}
