package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestOverlapLeavesALoopWithACheck(t *testing.T) {
	for checked, loads := range map[bool]int{true: 1, false: unrolledTurns + 1} {
		s := kirtest.New()
		s.Count(s.Int(0), s.N, 1, func(j *kir.Value) {
			if checked {
				s.Check(new(kir.Site), s.Op(kir.Below, j, s.M))
			}
			s.Set(s.Data, j, s.Get(s.Other, j))
		}).MarkCounted()
		counts(t, after(t, s, nil, overlap), map[kir.Op]int{kir.Load: loads})
	}
}
