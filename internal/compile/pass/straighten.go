package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// shortestPeriod is the least divisor for which most vectors lie between two of its multiples.
const shortestPeriod = 32

// straighten gives the lanes a quick way through a point whose indices are affine nearly everywhere: clamped to an edge, wrapped round,
// or cut from a flat index by division. It takes that way if, in all the lanes, each such index is on the piece where it moves with them.
// Loads that would go lane by lane are then contiguous, and tests for an edge need no mask. The results are the same on both ways.
func straighten(f *kir.Func, c *Context) *kir.Func {
	if !f.Body.Has(kir.Advance) {
		return f
	}
	s := straightener{Rewriter: new(kir.Rewriter), launch: c.Launch, starts: map[*kir.Value]*version{}}
	f.Body.Walk(func(region *kir.Value) {
		if region.Op == kir.Lanes && region.Lockstep().Count != 1 && !region.Body.Has(kir.Lanes) {
			s.shapes = analysis.FindShapes(region).Fork()
			s.find(region.Body, false)
		}
	})
	if len(s.starts) == 0 {
		return f
	}
	s.Replace = func(v *kir.Value) (*kir.Value, bool) {
		if x := s.starts[v]; x != nil && !x.open {
			s.emit(x)
			return nil, true
		}
		return nil, false
	}
	return s.Rewrite(f)
}

type straightener struct {
	*kir.Rewriter
	launch analysis.Launch
	shapes *analysis.Shapes
	starts map[*kir.Value]*version // by their first statement
}

// A version is the rest of a block, of which there are to be two copies.
type version struct {
	stmts []*kir.Value
	bends []bend
	bent  map[*kir.Value]bool // it is computed from one
	open  bool                // it is being copied
}

// A bend is a value that is affine in pieces.
type bend struct {
	*kir.Value
	side int // the operand that it is, if it chooses between two; or else -1
}

// find looks for the code of a point, and for the turns of its loops, that all the lanes start together.
func (s *straightener) find(b *kir.Block, inPoint bool) {
	for i := 0; b != nil && i < len(b.Stmts); i++ {
		stmt := b.Stmts[i]
		switch {
		case stmt.Op == kir.Advance:
			inPoint = true
			s.consider(b.Stmts[i+1:])
		case s.shapes.Splits(stmt):
			continue
		case inPoint && stmt.Is(kir.Counted):
			s.consider(stmt.Body.Stmts[1:])
		}
		s.find(stmt.Body, inPoint)
		s.find(stmt.Else, inPoint)
	}
}

// consider makes a version of some statements, if their addresses or branches have bends that are known at their start.
func (s *straightener) consider(stmts []*kir.Value) {
	x, block := &version{stmts: stmts, bent: map[*kir.Value]bool{}}, &kir.Block{Stmts: stmts}
	known, steers := map[*kir.Value]bool{}, steering(block)
	block.Values(func(v *kir.Value) {
		ready := !slices.ContainsFunc(v.Args, func(a *kir.Value) bool { return !known[a] && a.Pin >= stmts[0].ID })
		known[v], x.bent[v] = ready && v.Op.Pure(), slices.ContainsFunc(v.Args, func(a *kir.Value) bool { return x.bent[a] })
		if !ready || !steers[v] || !s.shapes.Of(v).Varying {
			return
		}
		if b, shape, ok := s.bendOf(v, x); ok {
			x.bends, x.bent[v], known[v] = append(x.bends, b), true, true
			s.shapes.Assume(v, shape)
		}
	})
	if x.bends != nil {
		s.starts[stmts[0]] = x
	}
}

// steering returns the integers and conditions from which the addresses and the branches of b are computed.
func steering(b *kir.Block) map[*kir.Value]bool {
	found := map[*kir.Value]bool{}
	var reach func(v *kir.Value)
	reach = func(v *kir.Value) {
		if !found[v] && !v.Type.IsFloat() && (v.Op.Pure() || v.Op == kir.Quo || v.Op == kir.Mod) {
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

// bendOf returns v as a bend, if it is one, and the shape that it has on the quick way.
func (s *straightener) bendOf(v *kir.Value, in *version) (b bend, shape analysis.Shape, ok bool) {
	if len(v.Args) < 2 {
		return b, shape, false
	}
	operands := v.Args[len(v.Args)-2:]
	x, y := s.shapes.Of(operands[0]), s.shapes.Of(operands[1])
	if x.Varying || y.Varying || operands[0].Type != kir.I64 || x.Uniform() == y.Uniform() {
		return b, shape, false
	}
	side := len(v.Args) - 2
	if shape = x; x.Uniform() {
		side, shape = side+1, y
	}
	switch v.Op {
	case kir.Min, kir.Max:
		return bend{v, side}, shape, true
	case kir.Select:
		return bend{v, side}, shape, in.bent[v.Args[0]] && s.shapes.Of(v.Args[0]).Uniform()
	case kir.Lt, kir.Le, kir.Eq:
		return bend{v, -1}, analysis.Shape{}, true
	case kir.Div, kir.Quo, kir.Shr:
		shape = analysis.Shape{}
	case kir.Rem, kir.Mod, kir.And:
	default:
		return b, shape, false
	}
	return bend{v, -1}, shape, x.Step == 1 && s.isLong(v)
}

// isLong reports whether the period of a division, or of its like on bits, is likely to be long.
func (s *straightener) isLong(v *kir.Value) bool {
	least := int64(shortestPeriod)
	switch v.Op {
	case kir.And:
		least--
	case kir.Shr:
		return v.Args[1].Op == kir.Const && 5 <= v.Args[1].Int() && v.Args[1].Int() < 63
	}
	return analysis.AtLeast(v.Args[1], least, s.launch)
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
			starts := s.starts
			s.starts = nil // its loops need no quick way
			s.In(s.NewInstanceOf(owns), func() { rest(end) })
			s.starts = starts
		}, nil).Flags = kir.Unlikely
		s.In(quick, func() { rest(end) })
	})
	for _, stmt := range x.stmts {
		s.Map(stmt, nil)
	}
	if last.Op == kir.Jump && !s.Block.Exits() {
		s.JumpTo(last.Target, merged...)
	}
}

// straight returns what a bend is on the quick way, and the condition for that.
func (s *straightener) straight(b bend) (value, condition *kir.Value) {
	args := s.Values(b.Args)
	x, y, zero := args[0], args[1], s.Int(0)
	first := s.Op(kir.First, x)
	// along adds to lane 0's remainder, and tests that the sum stays one.
	along := func(remainder, most *kir.Value) (sum, stays *kir.Value) {
		sum = s.Op(kir.Add, remainder, s.Op(kir.Sub, x, first))
		return sum, s.Op(kir.And, s.Op(kir.Le, zero, sum), s.Op(kir.Le, sum, most))
	}
	switch b.Op {
	case kir.Min:
		return args[b.side], s.Op(kir.Le, args[b.side], args[1-b.side])
	case kir.Max:
		return args[b.side], s.Op(kir.Le, args[1-b.side], args[b.side])
	case kir.Select:
		return args[b.side], s.Op(kir.Eq, x, s.Bool(b.side == 1))
	case kir.Eq:
		return s.Bool(false), s.Op(kir.Not, s.Op(kir.Eq, x, y))
	case kir.Lt, kir.Le:
		c := s.Op(b.Op, x, y)
		return s.Op(kir.First, c), s.Op(kir.Eq, c, s.Op(kir.First, c))
	case kir.And:
		sum, stays := along(s.Op(kir.And, first, y), y)
		return sum, s.Op(kir.And, stays, s.Op(kir.Eq, s.Op(kir.And, y, s.Op(kir.Add, y, s.Int(1))), zero))
	case kir.Shr:
		low := s.Int(1<<y.Int() - 1)
		_, stays := along(s.Op(kir.And, first, low), low)
		return s.Op(kir.Shr, first, y), stays
	}
	// The launch has shown that the divisor is positive.
	value, condition = along(s.Divide(kir.Mod, first, y), s.Op(kir.Sub, y, s.Int(1)))
	if b.Op == kir.Div || b.Op == kir.Quo {
		value = s.Divide(kir.Quo, first, y)
	}
	return value, s.Op(kir.And, condition, s.Op(kir.Le, zero, x))
}
