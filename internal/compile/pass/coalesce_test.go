package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestCoalesceMovesOnlyWholeVectorsThatKeepTheirOrder(t *testing.T) {
	for _, c := range []struct {
		name          string
		count, stores int
		from          func(k int) int
	}{
		{"one vector and a scalar", 9, 2, func(k int) int { return k }},
		{"too few", 7, 7, func(k int) int { return k }},
		{"a gap", 8, 8, func(k int) int { return k + k/7 }},
		{"reversed", 8, 8, func(k int) int { return 7 - k }},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := kirtest.New()
			var loaded []*kir.Value
			for k := range c.count {
				loaded = append(loaded, s.Get(s.Other, s.Int(c.from(k))))
			}
			for k, x := range loaded {
				s.Set(s.Data, s.Int(k), x)
			}
			counts(t, after(t, s, &Context{Target: withVectors}, coalesce, deadcode), map[kir.Op]int{kir.Load: c.stores, kir.Store: c.stores})
		})
	}
}
