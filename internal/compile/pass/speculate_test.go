package pass

import (
	"slices"
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

// gathers returns the ops of the outermost statements of three gathers, whose indices have checks of a kind.
func gathers(t *testing.T, kind kir.Failure) (ops []kir.Op) {
	s := kirtest.New()
	sum := s.Float(kir.F64, 0)
	for k := range 3 {
		i := s.Emit(kir.Load, kir.I64, s.Offset(s.Other, s.Int(k), 8))
		s.Check(&kir.Site{Kind: kind}, s.Op(kir.Below, i, s.M))
		sum = s.Op(kir.Add, sum, s.Get(s.Data, i))
	}
	s.Set(s.Data, s.N, sum)
	k := after(t, s, nil, speculate, deadcode)
	counts(t, k, map[kir.Op]int{kir.Check: 3})
	for _, stmt := range k.Body.Stmts {
		ops = append(ops, stmt.Op)
	}
	return ops
}

func TestSpeculateLoadsAllTheIndicesFirst(t *testing.T) {
	want := []kir.Op{kir.Load, kir.Load, kir.Load, kir.If, kir.Load, kir.Load, kir.Load, kir.Store}
	if got := gathers(t, kir.OutOfRange); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSpeculateMovesNoLoadAboveAnotherKindOfCheck(t *testing.T) {
	want := []kir.Op{kir.Load, kir.If, kir.Load, kir.Load, kir.If, kir.Load, kir.Load, kir.If, kir.Load, kir.Store}
	if got := gathers(t, kir.Violated); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
