package amd64

import (
	"regexp"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
	"github.com/grainhpc/grain/internal/compile/target"
)

func listingOf(t *testing.T, s *kirtest.Sketch, level Level) string {
	k := s.Kernel(t)
	for stmt, values := range analysis.Place(k.Body) {
		stmt.Before = values
	}
	return Kernel(k, gen.Options{Target: target.Target{VectorBytes: int(level)}, Listed: true}).Listing
}

// loopOf returns the instructions of a sketch's only loop.
func loopOf(t *testing.T, s *kirtest.Sketch) (insts []string) {
	listing := listingOf(t, s, AVX2)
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

func TestAVX512JoinsTwoBitwiseOps(t *testing.T) {
	s := kirtest.New()
	var x [3]*kir.Value
	for i := range x {
		x[i] = s.Emit(kir.Load, kir.U64.Vector(), s.Offset(s.Other, s.Int(i), 64))
	}
	s.Set(s.Data, s.Int(0), s.Op(kir.Xor, s.Op(kir.And, x[0], x[1]), x[2]))
	// The table of a&b ^ c has the bits 1, 3, 5 and 6.
	if got := listingOf(t, s, AVX512); !regexp.MustCompile(`vpternlogd .*, 106\n`).MatchString(got) || strings.Contains(got, "vpand") {
		t.Errorf("got\n%s", got)
	}
}

func TestEachWayRoundALoopTakesOneBranch(t *testing.T) {
	s := kirtest.New()
	s.Count(s.Int(0), s.N, 1, func(i *kir.Value) {
		branch := s.Emit(kir.If, kir.Void, s.Op(kir.Lt, i, s.M))
		branch.Body = s.Nest(func() { s.Set(s.Data, i, i) })
		branch.Else = s.Nest(func() { s.Set(s.Other, i, i) })
	})
	const perArm, beforeLoop = 2, 1
	if got := listingOf(t, s, AVX2); strings.Count(got, "\tcmp ") != perArm+beforeLoop+1 {
		t.Errorf("each arm should end with the loop's test:\n%s", got)
	}
}
