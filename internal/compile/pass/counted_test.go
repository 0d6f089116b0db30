package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestCountedReadsALimitOnce(t *testing.T) {
	for _, overlap := range []bool{false, true} {
		s := kirtest.New()
		s.Repeat(s.Int(0), 1, func(j *kir.Value) *kir.Value { return s.Op(kir.Le, s.Emit(kir.Load, kir.I64, s.Other), j) }, s.Clear)
		loop := kirtest.Find(after(t, s, &Context{Launch: launch{overlap: overlap}}, counted), kir.Loop)[0]
		if loop.Is(kir.Counted) == overlap || loop.Body.Has(kir.Load) != overlap {
			t.Errorf("where the overlap is %t, the loop has the flags %b, and a load: %t", overlap, loop.Flags, loop.Body.Has(kir.Load))
		}
	}
}

func TestCountedDownwards(t *testing.T) {
	s := kirtest.New()
	s.Repeat(s.N, -2, func(j *kir.Value) *kir.Value { return s.Op(kir.Lt, j, s.M) }, s.Clear)
	loop := kirtest.Find(after(t, s, new(Context), counted), kir.Loop)[0]
	if c := loop.Count(); !loop.Is(kir.Counted) || c.Step != -2 || !c.Inclusive || c.First.Input() != 0 || c.Limit.Input() != 1 {
		t.Errorf("got %+v", c)
	}
}

func TestAHiddenLimitKeepsALoopRolled(t *testing.T) {
	s := kirtest.New()
	s.Count(s.Int(0), s.Op(kir.Opaque, s.Int(2048)), 1, func(j *kir.Value) { s.Set(s.Data, j, s.Get(s.Other, j)) })
	loops := kirtest.Find(after(t, s, new(Context), counted, overlap), kir.Loop)
	if len(loops) != 1 || !loops[0].Is(kir.Rolled) {
		t.Errorf("there are %d loops, and the first has the flags %b", len(loops), loops[0].Flags)
	}
}
