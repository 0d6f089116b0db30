// Package joins checks that the body of a ReduceArray does nothing with acc but join values into it.
//
// Threads have copies of acc, or share one, as the space sees fit. Any other use of it would give each space its own result.
//
// The check has two steps. Data flow shows that what is read from acc reaches nothing but acc, and cuts the body into
// updates: the shortest runs of statements that no such value enters or leaves. Each update is then run on sample
// values, and must do to an element what joining its contribution would. So any spelling of any reducer's join is
// accepted, at the price that an update is accepted too if it is wrong only for values unlike the samples,
// takes too long to run, or has a join that reads a captured table.
package joins

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// A Reduction is the code of one point of a ReduceArray, and that of its reducer.
type Reduction struct {
	Acc      *kir.Value // the address of acc[0]
	Size     int        // of an element, in bytes
	Offsets  []int      // of an element's scalars, ascending
	Identity []*kir.Value

	Body *kir.Block // in which kir.Barrier stands for every barrier of a team
	Join *kir.Block // acc[0] = join(acc[0], acc[1])
}

// A Misuse is a statement that does something else with acc.
type Misuse struct {
	At           *kir.Site
	What, Advice string
}

// Check returns the first misuse of acc in the body, or nil.
func Check(r *Reduction) *Misuse {
	f := traceFlow(r)
	if m := f.firstLeak(); m != nil {
		return m
	}
	c := checker{f, newLaw(r, f)}
	return c.block(r.Body, nil)
}

type checker struct {
	*flow
	law *law
}

// block checks the updates in b, which may be nil. The statements before it have run whenever it does.
func (c checker) block(b *kir.Block, before []*kir.Value) *Misuse {
	if b == nil {
		return nil
	}
	outer := before
	for _, update := range c.updates(b) {
		var m *Misuse
		switch s := update[0]; {
		case find(update, c.accesses) == nil, len(update) == 1 && s.Op == kir.Load:
		case len(update) == 1 && s.Body != nil && !c.carries(s):
			if m = c.block(s.Body, slices.Clip(before)); m == nil {
				m = c.block(s.Else, slices.Clip(before))
			}
		case find(update, isBarrier) != nil:
			m = &Misuse{
				find(update, isBarrier).Site, "a team's barrier or collective between a read of ReduceArray's acc and the write that uses it",
				"compute the contribution first, then join it into acc in one statement",
			}
		default:
			// The fields of a struct may make a join only together, as a count and a mean do.
			if m = c.test(update, before); m != nil && !c.law.isScalar() {
				lo, hi := c.betweenBarriers(b, s)
				if hi-lo > len(update) && c.test(b.Stmts[lo:hi], slices.Concat(outer, b.Stmts[:lo])) == nil {
					m = nil
				}
			}
		}
		if m != nil {
			return m
		}
		before = append(before, update...)
	}
	return nil
}

// test tries an update on samples of its operands, which is quick and reaches it whatever branches lead there.
// But operands may be related, as an index that is computed twice is. So a misuse is confirmed with the code that computes them.
func (c checker) test(update, before []*kir.Value) *Misuse {
	limits := map[*kir.Value]int64{}
	for _, s := range before {
		if index, limit, ok := constantLimit(s); ok {
			limits[index] = limit
		}
	}
	m, _ := c.law.test(update, limits)
	if m == nil {
		return nil
	}
	if again, wrote := c.law.test(c.withOperands(update, before), limits); again == nil && wrote {
		return nil
	}
	return m
}

// withOperands returns an update, after those of the statements before it that compute what it uses.
func (c checker) withOperands(update, before []*kir.Value) []*kir.Value {
	used := map[*kir.Value]bool{}
	use := func(stmts ...*kir.Value) { (&kir.Block{Stmts: stmts}).Values(func(v *kir.Value) { used[v] = true }) }
	isUsed := func(v *kir.Value) bool { return used[v] }
	fillsLocal := func(s *kir.Value) bool {
		return s.Op == kir.Store && slices.ContainsFunc(c.regions(s.Args[0]).locals, isUsed)
	}

	use(update...)
	var operands []*kir.Value
	for i, s := range slices.Backward(before) {
		if used[s] || slices.ContainsFunc(s.Phis, isUsed) || find(before[i:i+1], fillsLocal) != nil {
			use(s)
			operands = append(operands, s)
		}
	}
	slices.Reverse(operands)
	return append(operands, update...)
}

// betweenBarriers returns the range of b's statements from the first update to the last that no barrier separates from s.
func (c checker) betweenBarriers(b *kir.Block, s *kir.Value) (lo, hi int) {
	at, i := slices.Index(b.Stmts, s), 0
	lo = at
	for _, update := range c.updates(b) {
		switch barrier := find(update, isBarrier) != nil; {
		case barrier && i > at:
			return lo, hi
		case barrier:
			lo = at
		case find(update, c.accesses) != nil:
			lo, hi = min(lo, i), i+len(update)
		}
		i += len(update)
	}
	return lo, hi
}

func isBarrier(s *kir.Value) bool { return s.Op == kir.Barrier }

// constantLimit returns the operands of s, if it checks that an index is below a constant.
func constantLimit(s *kir.Value) (index *kir.Value, limit int64, ok bool) {
	if s.Op != kir.Check || s.Args[0].Op != kir.Below || s.Args[0].Args[1].Op != kir.Const {
		return nil, 0, false
	}
	return s.Args[0].Args[0], s.Args[0].Args[1].Int(), true
}

// find returns the first statement among or inside stmts that matches, or nil.
func find(stmts []*kir.Value, matches func(*kir.Value) bool) (found *kir.Value) {
	(&kir.Block{Stmts: stmts}).Walk(func(s *kir.Value) {
		if found == nil && matches(s) {
			found = s
		}
	})
	return found
}
