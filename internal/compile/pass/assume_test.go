package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestAssumeDropsChecksAndNarrows(t *testing.T) {
	for fits, want := range map[bool]kir.Type{true: kir.I32, false: kir.I64} {
		s := kirtest.New()
		index := s.Plus(s.N, 1)
		s.Clear(index)
		s.Clear(s.M)
		c := &Context{
			Proved: map[*kir.Value]bool{s.Block.Stmts[0]: true},
			Fits:   map[*kir.Value]bool{s.N: true, index: fits}, Narrow: func(kir.Op) bool { return true },
		}
		k := after(t, s, c, assume)
		counts(t, k, map[kir.Op]int{kir.Check: 1, kir.Add: 1})
		if sum := kirtest.Find(k, kir.Add)[0]; sum.Type != want || sum.Is(kir.NoWrap) != fits {
			t.Errorf("want a sum of %s in\n%s", want, k)
		}
	}
}
