package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestOverlapLeavesALoopWithACheckAndAStore(t *testing.T) {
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

func TestTurnsThatGatherShareTheirBranches(t *testing.T) {
	s := kirtest.New()
	s.Count(s.Int(0), s.N, 1, func(j *kir.Value) {
		i := s.Emit(kir.Load, kir.I64, s.Offset(s.Other, j, 8))
		s.Check(new(kir.Site), s.Op(kir.Below, i, s.M))
		s.Get(s.Data, i)
	}).MarkCounted()
	const exit, checks = 1, 1
	whole := kirtest.Find(after(t, s, nil, overlap, speculate), kir.Loop)[0]
	counts(t, &kir.Func{Body: whole.Body}, map[kir.Op]int{kir.If: exit + checks, kir.Check: unrolledTurns})
}
