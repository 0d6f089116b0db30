package analysis

import (
	"math"
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// Live returns the values and statements of b that its effects, or the given results, depend on.
// A branch or loop is live only for what is live inside it.
func Live(b *kir.Block, results []*kir.Value) map[*kir.Value]bool {
	needs := map[*kir.Value][]*kir.Value{}
	work := slices.Clone(results)
	var scan func(b *kir.Block, parent *kir.Value)
	scan = func(b *kir.Block, parent *kir.Value) {
		if b == nil {
			return
		}
		for _, s := range b.Stmts {
			if parent != nil {
				needs[s] = append(needs[s], parent)
			}
			for _, phi := range s.Phis {
				needs[phi] = append(needs[phi], s)
			}
			switch {
			case s.Op == kir.Jump:
				needs[s.Target] = append(needs[s.Target], s)
			case s.Op == kir.Loop && parent == nil: // it never ends
				work = append(work, s)
			case s.Op == kir.Loop: // what follows a live loop must not be reached by falling out of a dead one
				needs[parent] = append(needs[parent], s)
			case s.Op.HasEffect():
				work = append(work, s)
			}
			scan(s.Body, s)
			scan(s.Else, s)
		}
	}
	scan(b, nil)
	incoming, live := b.Incoming(), map[*kir.Value]bool{}
	for len(work) > 0 {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; live[v] {
			continue
		}
		live[v] = true
		work = append(append(work, needs[v]...), incoming[v]...)
		if v.Op != kir.Jump && v.Op != kir.Loop {
			work = append(work, v.Args...)
		}
	}
	return live
}

// LiveIn returns what is live in a statement whose results are all used.
func LiveIn(s *kir.Value) map[*kir.Value]bool {
	return Live(&kir.Block{Stmts: []*kir.Value{s}}, s.Phis)
}

// DependsOn reports whether v is one of some values, or is a pure value that is computed from one.
func DependsOn(v *kir.Value, values []*kir.Value) bool {
	oldest, seen := math.MaxInt, map[*kir.Value]bool{}
	for _, x := range values {
		oldest = min(oldest, x.ID)
	}
	var reaches func(v *kir.Value) bool
	reaches = func(v *kir.Value) bool {
		if v.ID < oldest || seen[v] {
			return false
		}
		seen[v] = true
		return slices.Contains(values, v) || v.Op.Pure() && slices.ContainsFunc(v.Args, reaches)
	}
	return reaches(v)
}
