package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestLaneCount(t *testing.T) {
	for _, c := range []struct {
		name string
		how  kir.Lockstep
		body func(s sketch, lane *kir.Value)
		want int
	}{
		{"contiguous stores", kir.Lockstep{}, sketch.Clear, 8},
		{"half a line of output", kir.Lockstep{}, func(s sketch, lane *kir.Value) { s.Set(s.Data, lane, s.Float(kir.F32, 0)) }, 16},
		{"narrow lanes", kir.Lockstep{}, func(s sketch, lane *kir.Value) {
			s.Set(s.Data, lane, s.Op(kir.Neg, s.Emit(kir.Load, kir.F32, s.Offset(s.Data, lane, 4))))
		}, 16},
		{"scattered stores", kir.Lockstep{}, func(s sketch, lane *kir.Value) { s.Clear(s.Op(kir.Mul, lane, s.N)) }, 1},
		{"a fence", kir.Lockstep{}, func(s sketch, lane *kir.Value) { s.Clear(lane); s.Emit(kir.Fence, kir.Void) }, 1},
		{"one lane by decree", kir.Lockstep{Count: 1}, sketch.Clear, 1},
		{"neighbors", kir.Lockstep{}, func(s sketch, lane *kir.Value) { s.Clear(lane); s.Clear(s.Plus(lane, 1)) }, 8},
		{"neighbors, in order", kir.Lockstep{InOrder: true}, func(s sketch, lane *kir.Value) { s.Clear(lane); s.Clear(s.Plus(lane, 1)) }, 1},
	} {
		s := kirtest.New()
		s.Lanes(c.how, func(lane *kir.Value) {
			c.body(s, lane)
			s.Emit(kir.Keep, kir.Void, s.Emit(kir.LaneCount, kir.I64))
		})
		k := after(t, s, &Context{Target: withVectors}, lanes)
		regions := kirtest.Find(k, kir.Lanes)
		if !kirtest.Find(k, kir.Keep)[0].Args[0].IsConst(int64(c.want)) || (c.want == 1) != (regions == nil) || c.want > 1 && regions[0].Lockstep().Count != c.want {
			t.Errorf("%s: want %d lanes in\n%s", c.name, c.want, k)
		}
	}
}

func TestOnlyTheInnerRegionHasLanes(t *testing.T) {
	s := kirtest.New()
	s.Lanes(kir.Lockstep{}, func(row *kir.Value) {
		s.Lanes(kir.Lockstep{}, func(lane *kir.Value) { s.Clear(s.Op(kir.Add, row, lane)) })
	})
	counts(t, after(t, s, &Context{Target: withVectors}, lanes), map[kir.Op]int{kir.Lanes: 1, kir.Lane: 1, kir.Add: 0})
}

// A team's body that has one word in memory asks for its lane and not for their count, and its kernel may have no region.
func TestALaneOutsideAnyRegionIsZero(t *testing.T) {
	s := kirtest.New()
	s.Set(s.Data, s.Emit(kir.Lane, kir.I64), s.Get(s.Other, s.N))
	counts(t, after(t, s, &Context{Target: withVectors}, lanes), map[kir.Op]int{kir.Lane: 0, kir.Store: 1})
}
