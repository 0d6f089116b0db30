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

// The rows of a sparse matrix are short, so the test before their loop must be.
func TestHoistComparesTheCounterWithTheLeastLength(t *testing.T) {
	s := kirtest.New()
	s.Count(s.Param(kir.I64, 4), s.Param(kir.I64, 5), 1, func(j *kir.Value) {
		s.Check(new(kir.Site), s.Op(kir.Below, j, s.N))
		s.Clear(j)
	}).MarkCounted()
	const before, inSlowCopy = 2, 2
	counts(t, after(t, s, &Context{}, hoist), map[kir.Op]int{kir.Below: before + inSlowCopy, kir.Min: 1})
}
