package analysis

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

// The body is: for k := from; k < M; k++ { other[j] = data[i*M+k] + other[k*M+j] }.
func TestReuse(t *testing.T) {
	for _, triangular := range []bool{false, true} {
		s := kirtest.New()
		coordinate := func(d int) *kir.Value {
			return s.Pure(kir.Within, kir.I64, kir.Axis(d), s.Pure(kir.Argument, kir.I64, kir.Index(d)), s.Int(0), s.N)
		}
		i, j, from := coordinate(0), coordinate(1), s.Int(0)
		if triangular {
			from = i
		}
		s.Count(from, s.M, 1, func(k *kir.Value) {
			at := func(row, column *kir.Value) *kir.Value { return s.Op(kir.Add, s.Op(kir.Mul, row, s.M), column) }
			s.Set(s.Other, j, s.Op(kir.Add, s.Get(s.Data, at(i, k)), s.Get(s.Other, at(k, j))))
		}).MarkCounted()
		p := NewProfiler(&kir.Func{Body: s.Block, Params: []kir.Type{kir.I64, kir.I64, kir.I64, kir.I64, kir.I64, kir.I64}})
		reuse := p.Profile(p.Run([]int64{50, 50}, nil), 2).Reuse
		for d, r := range reuse[:2] {
			if apart := triangular && d == 0; apart && r != (Reuse{}) || !apart && (r.Loads != 2 || r.SharedLoads != 1 || r.SharedBytes != 8*50) {
				t.Errorf("triangular: %t, along %d: %+v", triangular, d, r)
			}
		}
	}
}
