package analysis

import (
	"math"
	"slices"
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func results(p *Program, n, m int64) Results {
	var inputs []int64
	for _, v := range p.Inputs {
		if v.Op == kir.Param {
			inputs = append(inputs, [...]int64{n, m}[v.Input()])
		} else {
			inputs = append(inputs, math.MaxInt64)
		}
	}
	return p.Run(inputs, nil)
}

func TestProver(t *testing.T) {
	for _, c := range []struct {
		name         string
		body         func(s *kirtest.Sketch)
		passes, fail [2]int64 // values of n and m
	}{
		{"the point", func(s *kirtest.Sketch) { s.Clear(s.Point()) }, [2]int64{10, 10}, [2]int64{11, 10}},
		{"its neighbor", func(s *kirtest.Sketch) { s.Clear(s.Plus(s.Point(), 1)) }, [2]int64{9, 10}, [2]int64{10, 10}},
		{"a guarded neighbor", func(s *kirtest.Sketch) {
			s.When(s.Op(kir.Not, s.Op(kir.Eq, s.Point(), s.Int(0))), func() { s.Clear(s.Plus(s.Point(), -1)) })
		}, [2]int64{11, 10}, [2]int64{12, 10}},
		{"a product that wraps", func(s *kirtest.Sketch) { s.Clear(s.Op(kir.Mul, s.Point(), s.Int(1<<62))) },
			[2]int64{2, math.MaxInt64}, [2]int64{5, math.MaxInt64}},
		{"a periodic index", func(s *kirtest.Sketch) { s.Clear(s.Op(kir.Mod, s.Plus(s.Point(), 1), s.N)) }, [2]int64{10, 10}, [2]int64{11, 10}},
		{"a counter", func(s *kirtest.Sketch) { s.Count(s.Point(), s.N, 1, s.Clear) }, [2]int64{10, 10}, [2]int64{11, 10}},
		{"a counter that wraps", func(s *kirtest.Sketch) { s.Count(s.Int(0), s.N, 1<<62, s.Clear) },
			[2]int64{1 << 62, math.MaxInt64}, [2]int64{math.MaxInt64, math.MaxInt64}},
	} {
		s := kirtest.New()
		c.body(s)
		p := NewProver(s.Kernel(t), Everything)
		if !p.Passes(results(&p.Program, c.passes[0], c.passes[1]), 0) {
			t.Errorf("%s: not proved for %v", c.name, c.passes)
		}
		if p.Passes(results(&p.Program, c.fail[0], c.fail[1]), 0) {
			t.Errorf("%s: proved for %v, for which it can fail", c.name, c.fail)
		}
	}
}

func TestProverFindsWhatFitsIn32Bits(t *testing.T) {
	s := kirtest.New()
	index := s.Plus(s.Point(), 1)
	s.Clear(index)
	p := NewProver(s.Kernel(t), Everything)
	for n, want := range map[int64]bool{1<<31 - 1: true, 1 << 31: false} {
		if got := p.Fits(results(&p.Program, n, n+1), slices.Index(p.Wide, index)); got != want {
			t.Errorf("an index up to %d fits: got %t", n, got)
		}
	}
}
