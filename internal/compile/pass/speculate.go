package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// A GPU's thread does not run past a branch until it knows the condition, and its compiler moves each load down to the first branch
// that needs it. So a series of gathers, each of which loads an index and checks it, would wait for memory once for each.

// longestRun bounds the statements that are reordered together, since the work is quadratic in them.
const longestRun = 128

// speculate arranges each run of loads and checks in waves. A wave takes one branch for all the checks whose operands are ready,
// and then issues all the loads that those allow. Behind that branch the run goes on in its own order, and so fails where Go would.
func speculate(k *kir.Func, _ *Context) *kir.Func {
	runs := map[*kir.Value][]*kir.Value{}
	findRuns(k.Body, runs)
	if len(runs) == 0 {
		return k
	}
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		run := runs[v]
		if run == nil {
			return nil, false
		}
		delete(runs, v)
		emitWaves(r, run)
		return r.Value(v), true
	}
	return r.Rewrite(k)
}

// findRuns adds the runs of b that have several checks, by their first statements.
func findRuns(b *kir.Block, runs map[*kir.Value][]*kir.Value) {
	for i := 0; b != nil && i < len(b.Stmts); i++ {
		findRuns(b.Stmts[i].Body, runs)
		findRuns(b.Stmts[i].Else, runs)
		end, checks := i, 0
		for _, s := range b.Stmts[i:min(i+longestRun, len(b.Stmts))] {
			if s.Op == kir.Check && !s.Args[0].IsConst(0) {
				checks++
			} else if s.Op != kir.Load {
				break
			}
			end++
		}
		if checks > 1 {
			runs[b.Stmts[i]], i = b.Stmts[i:end], end-1
		}
	}
}

// waves returns the wave of each statement of a run.
func waves(run []*kir.Value) []int {
	wave, sources := make([]int, len(run)), make([][]*kir.Value, len(run))
	for i, s := range run {
		for j, earlier := range run[:i] {
			if earlier.Op == kir.Load && analysis.DependsOn(s.Args[0], run[j:j+1]) {
				wave[i], sources[i] = max(wave[i], wave[j]+1), append(sources[i], earlier)
			}
		}
		for j, earlier := range run[:i] {
			related := slices.ContainsFunc(sources[j], func(load *kir.Value) bool { return slices.Contains(sources[i], load) })
			if s.Op == kir.Load && earlier.Op == kir.Check && (related || !guardsOnlyItsIndex(earlier)) {
				wave[i] = max(wave[i], wave[j])
			}
		}
	}
	return wave
}

// guardsOnlyItsIndex reports whether a check matters only to addresses that are computed from its index.
// One of a length that was loaded, of a slice's bounds or of the user's own may be why any later load is safe.
func guardsOnlyItsIndex(check *kir.Value) bool {
	ok := check.Args[0]
	return check.Site.Kind == kir.OutOfRange && ok.Op == kir.Below && ok.Args[1].Pin == 0
}

func emitWaves(r *kir.Rewriter, run []*kir.Value) {
	wave, done := waves(run), map[*kir.Value]*kir.Value{}
	for w := range slices.Max(wave) + 1 {
		ok, last := r.Bool(true), -1
		for i, s := range run {
			if s.Op == kir.Check && wave[i] == w {
				ok, last = r.Op(kir.And, ok, r.Value(s.Args[0])), i
			}
		}
		if last >= 0 {
			failure := r.Emit(kir.If, kir.Void, r.Op(kir.Not, ok))
			failure.Flags, failure.Body = kir.Unlikely, r.Nest(func() { emitFailure(r, run[:last+1], done) })
		}
		for i, s := range run {
			switch {
			case wave[i] != w:
			case s.Op == kir.Check:
				done[s] = nil
				r.Map(s, nil)
			default:
				done[s] = r.Value(s)
			}
		}
	}
}

// emitFailure emits what is not done of the start of a run, in which the last check is known to fail unless an earlier one does.
func emitFailure(r *kir.Rewriter, start []*kir.Value, done map[*kir.Value]*kir.Value) {
	r.In(r.NewInstance(start[0].ID), func() {
		for i, s := range start {
			if c, ok := done[s]; ok {
				r.Map(s, c)
			} else if i < len(start)-1 {
				r.Value(s)
			} else {
				r.Check(s.Site, r.Bool(false), r.Values(s.Args[1:])...)
			}
		}
	})
}
