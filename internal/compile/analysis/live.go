package analysis

import (
	"math"
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// Live returns the values and statements of b that its effects, or the given results, depend on.
// A branch or loop is live only for what is live inside it.
func Live(b *kir.Block, results []*kir.Value) *kir.Set {
	var owner kir.Map[*kir.Value]   // the statement around a statement, or that of a Phi
	var needs kir.Map[[]*kir.Value] // the jumps to a statement, and the loops just inside it
	work := slices.Clone(results)
	var scan func(b *kir.Block, parent *kir.Value)
	scan = func(b *kir.Block, parent *kir.Value) {
		if b == nil {
			return
		}
		for _, s := range b.Stmts {
			owner.Set(s, parent)
			for _, phi := range s.Phis {
				owner.Set(phi, s)
			}
			switch {
			case s.Op == kir.Jump:
				needs.Set(s.Target, append(needs.Get(s.Target), s))
			case s.Op == kir.Loop && parent == nil: // it never ends
				work = append(work, s)
			case s.Op == kir.Loop: // what follows a live loop must not be reached by falling out of a dead one
				needs.Set(parent, append(needs.Get(parent), s))
			case s.Op.HasEffect():
				work = append(work, s)
			}
			scan(s.Body, s)
			scan(s.Else, s)
		}
	}
	scan(b, nil)
	incoming, live := b.Incoming(), new(kir.Set)
	for len(work) > 0 {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; v == nil || !live.Add(v) {
			continue
		}
		if !v.Op.Pure() {
			work = append(append(work, owner.Get(v)), needs.Get(v)...)
		}
		if v.Op == kir.Phi {
			work = append(work, incoming[v]...)
		} else if v.Op != kir.Jump && v.Op != kir.Loop {
			work = append(work, v.Args...)
		}
	}
	return live
}

// LiveIn returns what is live in a statement whose results are all used.
func LiveIn(s *kir.Value) *kir.Set {
	return Live(&kir.Block{Stmts: []*kir.Value{s}}, s.Phis)
}

// DependsOn reports whether v is one of some values, or is a pure value that is computed from one.
func DependsOn(v *kir.Value, values []*kir.Value) bool {
	oldest, seen := math.MaxInt, new(kir.Set)
	for _, x := range values {
		oldest = min(oldest, x.ID)
	}
	var reaches func(v *kir.Value) bool
	reaches = func(v *kir.Value) bool {
		if v.ID < oldest || !seen.Add(v) {
			return false
		}
		return slices.Contains(values, v) || v.Op.Pure() && slices.ContainsFunc(v.Args, reaches)
	}
	return reaches(v)
}
