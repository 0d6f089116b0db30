package analysis

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

// A launch has N, M and the addresses of the two regions, which are a megabyte each.
type launch [4]int64

func (l launch) Overlap(x, y int) bool { return max(l[x]-l[y], l[y]-l[x]) < 1<<20 }

func (l launch) Holds(params []*kir.Value, test func(ParamValues) bool) bool {
	var values ParamValues
	for i, p := range params {
		values[i] = l[p.Input()]
	}
	return test(values)
}

func TestConflicts(t *testing.T) {
	const lanes, far = 8, 1 << 30
	type sketch = *kirtest.Sketch
	move := func(to, from func(s sketch, i *kir.Value) *kir.Value) func(sketch, *kir.Value) {
		return func(s sketch, i *kir.Value) { s.Set(s.Data, to(s, i), s.Get(s.Data, from(s, i))) }
	}
	own := func(_ sketch, i *kir.Value) *kir.Value { return i }
	for _, c := range []struct {
		name        string
		body        func(s sketch, i *kir.Value)
		clear, meet launch
	}{
		{"two regions", func(s sketch, i *kir.Value) { s.Set(s.Data, i, s.Get(s.Other, i)) }, launch{3: far}, launch{3: 8}},
		{"two names for one", func(s sketch, i *kir.Value) { s.Set(s.Data, i, s.Get(s.Other, i)) }, launch{}, launch{3: -8 * (lanes - 1)}},
		{"a shift", move(func(s sketch, i *kir.Value) *kir.Value { return s.Op(kir.Add, i, s.N) }, own), launch{lanes}, launch{lanes - 1}},
		{"half of a product", move(own, func(s sketch, i *kir.Value) *kir.Value {
			return s.Op(kir.Sub, i, s.Op(kir.Quo, s.Op(kir.Mul, s.N, s.M), s.Int(2)))
		}), launch{4, 4}, launch{5, 3}},
		{"odd and even", move(func(s sketch, i *kir.Value) *kir.Value { return s.Op(kir.Shl, i, s.Int(1)) },
			func(s sketch, i *kir.Value) *kir.Value { return s.Op(kir.Add, s.Op(kir.Mul, i, s.Int(2)), s.N) }), launch{3}, launch{2}},
		{"a column", func(s sketch, i *kir.Value) {
			s.Count(s.Int(0), s.M, 1, func(k *kir.Value) { s.Set(s.Data, s.Op(kir.Add, s.Op(kir.Mul, k, s.N), i), s.Float(kir.F64, 1)) })
		}, launch{100}, launch{lanes - 1}},
		{"a gather", func(s sketch, i *kir.Value) { s.Set(s.Data, i, s.Get(s.Other, s.Op(kir.And, i, s.N))) }, launch{3: far}, launch{}},
	} {
		s := kirtest.New()
		region := s.Lanes(kir.Lockstep{}, func(lane *kir.Value) { c.body(s, lane) })
		tracer := NewTracer(s.Kernel(t).Body)
		if Conflicts(region, lanes, tracer, c.clear) {
			t.Errorf("%s: a conflict is found for %v", c.name, c.clear)
		}
		if !Conflicts(region, lanes, tracer, c.meet) {
			t.Errorf("%s: no conflict is found for %v", c.name, c.meet)
		}
	}
}
