package specialize

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// batched evaluates independent calls one after another, and then deals out their statements in turn.
// A C compiler cannot do that: it may not move a load above a check that leaves the kernel.
func batched(e *evaluator, c operands) value {
	first := e.mark()
	var runs [][]*kir.Value
	independent := true
	for k := range c.constant(0) {
		m := e.mark()
		c.call(1, e.Int(k))
		e.forget(m) // so that no call leans on another's checks
		run := slices.Clone(e.Block.Stmts[m.stmts:])
		independent = independent && !slices.ContainsFunc(run, func(s *kir.Value) bool { return !e.movable(s, first, m) })
		runs = append(runs, run)
	}
	if !independent {
		return nil
	}
	dealt := e.Block.Stmts[:first.stmts]
	for turn := 0; len(dealt) < len(e.Block.Stmts); turn++ {
		for _, run := range runs {
			if turn < len(run) {
				dealt = append(dealt, run[turn])
			}
		}
	}
	return nil
}

// movable reports whether s, of the call that began at own, can pass the statements of the calls since first.
func (e *evaluator) movable(s *kir.Value, first, own mark) bool {
	switch s.Op {
	case kir.Load, kir.Store, kir.Atomic:
		if e.youngest(s.Args[0]) > 0 {
			return false
		}
	case kir.Check, kir.Quo, kir.Mod:
	default:
		return false
	}
	seen := map[*kir.Value]bool{}
	var borrows func(v *kir.Value) bool
	borrows = func(v *kir.Value) bool {
		if v.Pin < first.id || seen[v] {
			return false
		}
		if seen[v] = true; v.Pin < own.id || !v.Op.Pure() {
			return v.Pin < own.id
		}
		return slices.ContainsFunc(v.Args, borrows)
	}
	return !slices.ContainsFunc(s.Args, borrows)
}
