package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestHoistLeavesOnlyTheChecksOfData(t *testing.T) {
	s := kirtest.New()
	s.Count(s.M, s.N, 1, func(j *kir.Value) {
		s.Clear(s.N)
		s.Clear(s.Plus(s.Op(kir.Mul, j, s.Int(2)), 1))
		s.Clear(s.Emit(kir.Load, kir.I64, s.Offset(s.Other, j, 8)))
	}).MarkCounted()
	loops := kirtest.Find(after(t, s, nil, hoist), kir.Loop)
	for i, checks := range []int{3, 1} {
		counts(t, &kir.Func{Body: loops[i].Body}, map[kir.Op]int{kir.Check: checks})
	}
}
