package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// To jam independent calls of a function is to inline them all at once, each statement for every call before the next statement.
// All their loads are then issued before any is waited for, which a later compiler cannot arrange, since it may not move a load above a
// check. What is the same in all the calls is done once: a load from one address, a check, a branch, a loop.

// findBatches returns the runs of calls in b that can be jammed, by their first.
func findBatches(b *kir.Block) map[*kir.Value][]*kir.Value {
	batches := map[*kir.Value][]*kir.Value{}
	var run, results []*kir.Value
	b.Walk(func(s *kir.Value) {
		switch {
		case s.Op != kir.Call:
			run = nil
		case run != nil && s.Is(kir.Batched) && s.Callee() == run[0].Callee() && analysis.CanJam(s.Callee()) &&
			!slices.ContainsFunc(s.Args, func(a *kir.Value) bool { return analysis.DependsOn(a, results) }):
			run, results = append(run, s), append(results, s.Phis...)
			batches[run[0]] = run
		default:
			run, results = []*kir.Value{s}, slices.Clone(s.Phis)
		}
	})
	return batches
}

// jam emits a batch of calls. The counted loops that they go through together get the given flags.
func jam(r *kir.Rewriter, calls []*kir.Value, loopFlags kir.Flags) {
	f := calls[0].Callee()
	j := jammer{Rewriter: r, loopFlags: loopFlags, targets: map[*kir.Value]*kir.Value{}}
	first, differs := r.Values(calls[0].Args), make([]bool, len(f.Params))
	for _, call := range calls {
		args := r.Values(call.Args)
		for i := range args {
			differs[i] = differs[i] || args[i] != first[i]
		}
		j.calls = append(j.calls, r.NewCall(args))
	}
	j.Shapes = analysis.FindCallShapes(f, differs)
	j.block(f.Body)
	for i, call := range calls {
		r.Map(call, nil)
		r.MapAll(call.Phis, j.calls[i].Results)
	}
}

type jammer struct {
	*kir.Rewriter
	*analysis.Shapes
	calls     []*kir.Instance
	loopFlags kir.Flags
	targets   map[*kir.Value]*kir.Value // the one copy of each Scope and Loop that the calls go through together
}

func (j *jammer) block(b *kir.Block) {
	for i := 0; b != nil && i < len(b.Stmts) && !j.Block.Exits(); i++ {
		switch s := b.Stmts[i]; {
		case s.Op == kir.Jump:
			j.Jump(j.targets[s.Target], j.phiArgs(s, s.Target)...)
		case s.Op.IsTarget() && !j.Divergent[s]:
			j.target(s)
		case s.Op == kir.If && !j.Splits(s):
			branch := j.Emit(kir.If, kir.Void, j.copies(s.Args[0], true)[0])
			branch.Body, branch.Else = j.Nest(func() { j.block(s.Body) }), j.Nest(func() { j.block(s.Else) })
		case s.Op == kir.Store: // a call's stores stay together, since those of one element's fields can become one
			end := i + 1
			for end < len(b.Stmts) && b.Stmts[end].Op == kir.Store && b.Stmts[end].Args[0].Base() == s.Args[0].Base() {
				end++
			}
			for _, call := range j.calls {
				j.In(call, func() { j.Values(b.Stmts[i:end]) })
			}
			i = end - 1
		case s.Op == kir.Check:
			j.copies(s, j.Of(s.Args[0]).Uniform())
		case s.Op == kir.Load && !j.Of(s).Uniform():
			j.load(s)
		case s.Type != kir.Void && j.Of(s).Uniform():
			j.define(s, j.copies(s, true))
		default: // no jump leaves it, or the Scope around it would be divergent
			j.copies(s, false)
		}
	}
}

// load emits one for each different address. In a block of calls, those of a row or a column may have the same.
func (j *jammer) load(s *kir.Value) {
	loaded := map[*kir.Value]*kir.Value{}
	for i, address := range j.copies(s.Args[0], false) {
		j.In(j.calls[i], func() {
			if loaded[address] == nil {
				loaded[address] = j.Value(s)
			}
			j.Map(s, loaded[address])
		})
	}
}

// copies returns what stands for v in each call or, if it is shared, in the first.
func (j *jammer) copies(v *kir.Value, shared bool) (copies []*kir.Value) {
	for _, call := range j.calls {
		if len(copies) > 0 && (shared || v.Type == kir.Void && j.Block.Exits()) {
			break
		}
		j.In(call, func() { copies = append(copies, j.Value(v)) })
	}
	return copies
}

// define is the inverse of copies.
func (j *jammer) define(v *kir.Value, copies []*kir.Value) {
	for i, call := range j.calls {
		j.In(call, func() { j.Map(v, copies[i%len(copies)]) })
	}
}

func (j *jammer) phiArgs(s, target *kir.Value) (args []*kir.Value) {
	for i, a := range s.Args {
		args = append(args, j.copies(a, j.Of(target.Phis[i]).Uniform())...)
	}
	return args
}

func (j *jammer) target(s *kir.Value) {
	c := j.Emit(s.Op, kir.Void, j.phiArgs(s, s)...)
	for _, phi := range s.Phis {
		first := len(c.Phis)
		for i := 0; i == 0 || i < len(j.calls) && !j.Of(phi).Uniform(); i++ {
			c.Phis = append(c.Phis, j.New(kir.Phi, phi.Type))
		}
		j.define(phi, c.Phis[first:])
	}
	j.targets[s], c.Flags, c.Site = c, s.Flags, s.Site
	if c.Body = j.Nest(func() { j.block(s.Body) }); c.Is(kir.Counted) {
		c.Flags |= j.loopFlags
		c.MarkCounted()
	}
}
