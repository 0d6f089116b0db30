package analysis

import (
	"slices"
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestReferences(t *testing.T) {
	s := kirtest.New()
	i := s.Point()
	var j, square *kir.Value
	s.Count(s.Int(0), s.M, 1, func(counter *kir.Value) {
		j, square = counter, s.Op(kir.Mul, i, i)
		x := s.Get(s.Data, s.Op(kir.Add, s.Op(kir.Mul, s.Plus(i, -1), s.M), j))
		s.Set(s.Other, square, x)
	})
	got := References(s.Kernel(t))
	if len(got) != 2 || got[0].Region != s.Data || got[1].Region != s.Other || len(got[0].Loops) != 1 {
		t.Fatalf("got %+v", got)
	}
	for n, want := range []Affine{{{8, s.M, i}, {-8, s.M, nil}, {8, nil, j}}, {{8, nil, square}}} {
		if !slices.Equal(got[n].Offset, want) {
			t.Errorf("reference %d is at %v, want %v", n, got[n].Offset, want)
		}
	}
}
