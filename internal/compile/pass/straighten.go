package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// straighten gives the lanes a quick way through a point whose indices are affine nearly everywhere: clamped to an edge, wrapped round,
// or cut from a flat index by division. It takes that way if, in all the lanes, each such index is on the piece where it moves with them.
// Loads that would go lane by lane are then contiguous, and tests for an edge need no mask. At the edges, independent points run one at a time.
func straighten(f *kir.Func, _ *Context) *kir.Func {
	if !f.Body.Has(kir.Advance) {
		return f
	}
	s := straightener{Rewriter: new(kir.Rewriter), starts: map[*kir.Value]*version{}}
	f.Body.Walk(func(region *kir.Value) {
		if region.Op == kir.Lanes && region.Lockstep().Count != 1 && !region.Body.Has(kir.Lanes) {
			s.shapes = analysis.FindShapes(region).Fork()
			s.independent, s.masked = region.Lockstep() == kir.Lockstep{}, nil
			versions := len(s.starts)
			if s.find(region.Body, false); s.independent && (len(s.starts) > versions || movesBytes(region)) {
				s.edges = append(s.edges, s.masked...)
			}
		}
	})
	if len(s.starts) == 0 && len(s.edges) == 0 {
		return f
	}
	s.Replace = func(v *kir.Value) (*kir.Value, bool) {
		if x := s.starts[v]; x != nil && !x.open {
			s.emit(x)
			return nil, true
		}
		if i := slices.Index(s.edges, v); i >= 0 {
			s.edges = slices.Delete(s.edges, i, i+1)
			s.oneByOne([]*kir.Value{v})
			return nil, true
		}
		return nil, false
	}
	return s.Rewrite(f)
}

type straightener struct {
	*kir.Rewriter
	starts map[*kir.Value]*version // by their first statement
	edges  []*kir.Value            // the Ifs in which only some lanes have a point, and which are to take those one at a time

	// Of the region that is being examined.
	shapes      *analysis.Shapes
	independent bool
	masked      []*kir.Value
}

// A version is the rest of a block, of which there are to be two copies.
type version struct {
	stmts []*kir.Value
	bends []bend
	bent  map[*kir.Value]bool // it is computed from one
	apart bool                // on the slow way its lanes run one at a time
	open  bool                // it is being copied
}

// find looks for the code of a point, and for the turns of its loops, that all the lanes start together.
func (s *straightener) find(b *kir.Block, inPoint bool) {
	for i := 0; b != nil && i < len(b.Stmts); i++ {
		stmt := b.Stmts[i]
		switch {
		case stmt.Op == kir.Advance:
			inPoint = true
			s.consider(b.Stmts[i:], s.independent && s.standAlone(b.Stmts[i:]))
		case s.shapes.Splits(stmt):
			if stmt.Op == kir.If && stmt.Body.Has(kir.Advance) && s.standAlone(b.Stmts[i:i+1]) {
				s.masked = append(s.masked, stmt)
			}
			continue
		case inPoint && stmt.Is(kir.Counted):
			s.consider(stmt.Body.Stmts[1:], false)
		}
		s.find(stmt.Body, inPoint)
		s.find(stmt.Else, inPoint)
	}
}

// consider makes a version of some statements, if their addresses or branches have bends that are known at their start.
func (s *straightener) consider(stmts []*kir.Value, apart bool) {
	x, block := &version{stmts: stmts, apart: apart, bent: map[*kir.Value]bool{}}, &kir.Block{Stmts: stmts}
	known, steers := map[*kir.Value]bool{}, steering(block)
	block.Values(func(v *kir.Value) {
		ready := !slices.ContainsFunc(v.Args, func(a *kir.Value) bool { return !known[a] && a.Pin >= stmts[0].ID })
		known[v], x.bent[v] = ready && v.Op.Pure(), slices.ContainsFunc(v.Args, func(a *kir.Value) bool { return x.bent[a] })
		if !ready || !steers[v] || !s.shapes.Of(v).Varying {
			return
		}
		if b, shape, ok := s.bendOf(v, x); ok {
			x.bends, x.bent[v] = append(x.bends, b), true
			s.shapes.Assume(v, shape)
		}
	})
	if x.bends != nil {
		s.starts[stmts[0]] = x
	}
}

// movesBytes reports whether a region loads or stores less than 32 bits at a time, which most processors cannot do under a mask.
func movesBytes(region *kir.Value) (found bool) {
	region.Walk(func(s *kir.Value) { found = found || s.Op.Accesses() && s.Accessed().Size() < 4 })
	return found
}

// standAlone reports whether some statements take nothing that varies from before them but the lane's number, and pass nothing on.
// Only the last may jump out of them.
func (s *straightener) standAlone(stmts []*kir.Value) bool {
	alone, start := true, stmts[0].ID
	(&kir.Block{Stmts: stmts}).Values(func(v *kir.Value) {
		switch {
		case v.Op == kir.Jump && v.Target.ID < start:
			alone = alone && v == stmts[len(stmts)-1] && !slices.ContainsFunc(v.Args, func(a *kir.Value) bool { return a.Pin >= start || !s.shapes.Of(a).Uniform() })
		case v.ID < start && !v.Op.Pure():
			alone = alone && (v.Op == kir.Lane || s.shapes.Of(v).Uniform())
		}
	})
	return alone
}

// oneByOne emits a loop that runs such statements for each lane in turn.
func (s *straightener) oneByOne(stmts []*kir.Value) {
	var lanes, marks []*kir.Value
	block := &kir.Block{Stmts: stmts}
	block.Values(func(v *kir.Value) {
		if v.Op == kir.Lane {
			lanes = append(lanes, v)
		} else if v.Op == kir.Advance {
			marks = append(marks, v)
		}
	})
	f := flow{Builder: s.Builder}
	f.count(s.Emit(kir.LaneCount, kir.I64), nil, func(lane *kir.Value, _ []*kir.Value) []*kir.Value {
		s.In(s.NewInstanceOf(func(v *kir.Value) bool { return v.Pin >= stmts[0].ID || analysis.DependsOn(v, lanes) }), func() {
			s.MapAll(lanes, slices.Repeat([]*kir.Value{lane}, len(lanes)))
			s.MapAll(marks, make([]*kir.Value, len(marks)))
			s.Splice(block)
		})
		return nil
	})
	s.Block.Last().Body.Last().Flags |= kir.Unlikely
}

// steering returns the integers and conditions from which the addresses and the branches of b are computed.
func steering(b *kir.Block) map[*kir.Value]bool {
	found := map[*kir.Value]bool{}
	var reach func(v *kir.Value)
	reach = func(v *kir.Value) {
		if !found[v] && !v.Type.IsFloat() && v.Op.Pure() {
			found[v] = true
			for _, a := range v.Args {
				reach(a)
			}
		}
	}
	b.Walk(func(s *kir.Value) {
		if s.Op.Accesses() || s.Op == kir.If {
			reach(s.Args[0])
		}
	})
	return found
}

// emit copies a version twice. A Jump at its end comes after both.
func (s *straightener) emit(x *version) {
	x.open = true
	defer func() { x.open = false }()
	stmts, last := x.stmts, x.stmts[len(x.stmts)-1]
	var results []*kir.Value
	if last.Op == kir.Jump {
		stmts, results = stmts[:len(stmts)-1], last.Args
	}
	f := flow{Builder: s.Builder}
	rest := func(end *label) {
		if s.Splice(&kir.Block{Stmts: stmts}); !s.Block.Exits() {
			f.jump(end, s.Values(results)...)
		}
	}
	merged := f.scope(func(end *label) {
		owns := func(v *kir.Value) bool { return v.Pin >= x.stmts[0].ID || x.bent[v] }
		quick, holds := s.NewInstanceOf(owns), s.Bool(true)
		s.In(quick, func() {
			for _, b := range x.bends {
				value, condition := s.straight(b)
				s.Map(b.Value, value)
				holds = s.Op(kir.And, holds, condition)
			}
		})
		f.when(s.Op(kir.Not, s.Op(kir.All, holds)), func() {
			defer func(starts map[*kir.Value]*version) { s.starts = starts }(s.starts)
			if s.starts = nil; x.apart { // its loops need no quick way
				s.oneByOne(stmts)
				f.jump(end, s.Values(results)...)
			} else {
				s.In(s.NewInstanceOf(owns), func() { rest(end) })
			}
		}, nil).Flags = kir.Unlikely
		s.In(quick, func() { rest(end) })
	})
	for _, stmt := range x.stmts {
		s.Map(stmt, nil)
	}
	switch {
	case s.Block.Exits():
	case last.Op == kir.Jump:
		s.JumpTo(last.Target, merged...)
	case (&kir.Block{Stmts: stmts}).Exits(): // they always fail, which their loop over the lanes does not show
		s.Unreachable()
	}
}
