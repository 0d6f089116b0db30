package amd64

import (
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
	"github.com/grainhpc/grain/internal/compile/target"
)

// loopOf returns the instructions of a sketch's only loop.
func loopOf(t *testing.T, s *kirtest.Sketch) (insts []string) {
	k := s.Kernel(t)
	for stmt, values := range analysis.Place(k.Body) {
		stmt.Before = values
	}
	listing := Kernel(k, gen.Options{Target: target.Target{VectorBytes: int(AVX2)}, Listed: true}).Listing
	for _, block := range strings.Split(listing, "\n.L")[1:] {
		label, _, _ := strings.Cut(block, ":")
		if turn, _, found := strings.Cut(block+"\n", " .L"+label+"\n"); found {
			return strings.Split(turn, "\n\t")[1:]
		}
	}
	t.Fatalf("no block jumps to itself in\n%s", listing)
	return nil
}

func TestAShortLoopHasNoNeedlessInstruction(t *testing.T) {
	s := kirtest.New()
	s.Count(s.Int(0), s.N, 1, func(i *kir.Value) {
		s.Check(new(kir.Site), s.Op(kir.Below, i, s.M))
		s.Set(s.Data, i, s.Op(kir.FMA, s.Param(kir.F64, 4), s.Get(s.Other, s.Plus(i, 2)), s.Get(s.Data, i)))
	})
	var names []string
	for _, in := range loopOf(t, s) {
		name, _, _ := strings.Cut(in, " ")
		names = append(names, strings.TrimRight(name, "123sd"))
	}
	// The check, a load, a multiply-add that has the other load, the store, and the count.
	if got, want := strings.Join(names, " "), "cmp jae vmov vfma vmov lea cmp jl"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestALoopWithTooManyValuesStoresNoInvariant(t *testing.T) {
	s := kirtest.New()
	var factors []*kir.Value
	for i := range 40 {
		factors = append(factors, s.Op(kir.Sqrt, s.Param(kir.F64, 4+i)))
	}
	s.Count(s.Int(0), s.N, 1, func(i *kir.Value) {
		x := s.Get(s.Other, i)
		for _, f := range factors {
			x = s.Op(kir.Mul, x, f)
		}
		s.Set(s.Data, i, x)
	})
	// Those that have no register are operands in memory. Beside the products there are a load, a store and the count.
	if insts := loopOf(t, s); len(insts) > len(factors)+5 {
		t.Errorf("the loop is\n%s", strings.Join(insts, "\n"))
	}
}
