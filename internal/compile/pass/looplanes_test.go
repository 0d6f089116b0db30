package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestLoopLanes(t *testing.T) {
	for shift, regions := range map[int]int{0: 1, -1: 0, -100: 1} {
		s := kirtest.New()
		s.Count(s.Int(0), s.N, 1, func(j *kir.Value) {
			s.Check(new(kir.Site), s.Op(kir.Below, j, s.M))
			s.Set(s.Data, j, s.Op(kir.Neg, s.Get(s.Data, s.Plus(j, shift))))
		}).MarkCounted()
		counts(t, after(t, s, &Context{Target: withVectors}, looplanes), map[kir.Op]int{kir.Lanes: regions, kir.Loop: 1 + regions, kir.Check: 1})
	}
}
