package pass

import (
	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// A bend is a value that is affine in pieces.
type bend struct {
	*kir.Value
	side int // the operand that it is, if it chooses between two; or else -1
}

// shortestPeriod is the least divisor for which most vectors lie between two of its multiples.
const shortestPeriod = 32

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
	return bend{v, -1}, shape, x.Step == 1 && isLong(v)
}

// isLong reports whether the period of a division, or of its like on bits, is likely to be long.
func isLong(v *kir.Value) bool {
	by := v.Args[1]
	switch {
	case by.Op != kir.Const:
		return v.Op != kir.Shr
	case v.Op == kir.Shr:
		return by.Int() < 63 && 1<<by.Int() >= shortestPeriod
	}
	return by.Int() >= shortestPeriod-1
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
	divisor := s.Op(kir.Max, y, s.Int(1))
	value, condition = along(s.Op(kir.Mod, first, divisor), s.Op(kir.Sub, y, s.Int(1)))
	if b.Op == kir.Div || b.Op == kir.Quo {
		value = s.Op(kir.Quo, first, divisor)
	}
	return value, s.Op(kir.And, condition, s.Op(kir.And, s.Op(kir.Le, zero, x), s.Op(kir.Lt, zero, y)))
}
