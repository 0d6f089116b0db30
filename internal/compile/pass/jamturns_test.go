package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

// The nest is: for c := range N { for f := range M { data[f] and data[c+f] are loaded }; end }.
func TestJamTurns(t *testing.T) {
	const alone, jammed = 2, 2 + 1 + mostJammedTurns // loads
	for name, c := range map[string]struct {
		end      func(s sketch, c *kir.Value)
		disjoint bool
		loads    int
	}{
		"a store elsewhere":       {func(s sketch, c *kir.Value) { s.Set(s.Other, c, c) }, true, jammed},
		"a store that may alias":  {func(s sketch, c *kir.Value) { s.Set(s.Other, c, c) }, false, alone},
		"a store to what is read": {func(s sketch, c *kir.Value) { s.Set(s.Data, c, c) }, true, alone},
		"a check":                 {func(s sketch, c *kir.Value) { s.Check(new(kir.Site), s.Op(kir.Below, c, s.M)) }, true, alone},
	} {
		t.Run(name, func(t *testing.T) {
			s := kirtest.New()
			s.Count(s.Int(0), s.N, 1, func(turn *kir.Value) {
				s.Count(s.Int(0), s.M, 1, func(f *kir.Value) {
					s.Get(s.Data, f)
					s.Get(s.Data, s.Op(kir.Add, turn, f))
				}).MarkCounted()
				c.end(s, turn)
			}).MarkCounted()
			counts(t, after(t, s, &Context{Disjoint: c.disjoint}, jamTurns), map[kir.Op]int{kir.Load: c.loads})
		})
	}
}
