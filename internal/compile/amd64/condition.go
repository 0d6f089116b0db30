package amd64

import (
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/mach"
)

// Conditions, by their numbers in an opcode.
const (
	below        mach.Condition = 2
	aboveOrEqual mach.Condition = 3
	equal        mach.Condition = 4
	notEqual     mach.Condition = 5
	belowOrEqual mach.Condition = 6
	above        mach.Condition = 7
	ordered      mach.Condition = 11
	less         mach.Condition = 12
	lessOrEqual  mach.Condition = 14
)

func (a *isa) Test(b *mach.Builder, c *kir.Value) mach.Condition { return selector{a, b}.test(c) }

func (s selector) test(c *kir.Value) mach.Condition {
	switch {
	case c.Op == kir.Not:
		return s.test(c.Args[0]).Not()
	case (c.Op.Compares() || c.Op == kir.Any) && s.Near(c):
		return s.decide(c)
	case c.Op == kir.Extract && c.Args[1].Op == kir.Const:
		s.opWith(1<<c.Args[1].Int(), "test.i", 4, s.bits(c.Args[0]))
		return notEqual
	}
	s.opWith(1, "test.i", 1, s.Reg(c))
	return notEqual
}

// decide computes a comparison or an Any into the flags.
func (s selector) decide(c *kir.Value) mach.Condition {
	x := c.Args[0]
	switch {
	case c.Op != kir.Any:
		return s.compare(c.Op, x, c.Args[1])
	case s.Level == AVX512 && x.Op == kir.Not && s.Near(x):
		s.op("kortest"+letter(s.lanes(x.Type)/8), 0, s.Reg(x.Args[0]), s.Reg(x.Args[0]))
		return aboveOrEqual // the carry says that all are set
	case s.Level == AVX512:
		s.op("kortest"+letter(s.lanes(x.Type)/8), 0, s.Reg(x), s.Reg(x))
	case x.Op == kir.Not && s.Near(x):
		s.opWith(1<<s.lanes(x.Type)-1, "cmp.i", 4, s.bits(x.Args[0]))
	default:
		s.op("test", 4, s.bits(x), s.bits(x))
	}
	return notEqual
}

// converses gives the comparison of y with x that holds exactly if that of x with y does not.
var converses = map[kir.Op]kir.Op{kir.Lt: kir.Le, kir.Le: kir.Lt}

func (s selector) compare(op kir.Op, x, y *kir.Value) mach.Condition {
	if x.Type.IsFloat() {
		return s.compareFloats(op, x, y)
	}
	if _, ok := immediate(x); ok && y.Op != kir.Const && converses[op].Compares() {
		return s.compare(converses[op], y, x).Not()
	}
	size := x.Type.Size()
	switch c, ok := immediate(y); {
	case !ok:
		s.op("cmp", size, s.Reg(x), s.Reg(y))
	case c == 0 && op == kir.Eq && x.Op == kir.And && s.Near(x):
		if mask, ok := immediate(x.Args[1]); ok {
			s.opWith(mask, "test.i", size, s.Reg(x.Args[0]))
		} else {
			s.op("test", size, s.Reg(x.Args[0]), s.Reg(x.Args[1]))
		}
	default:
		s.opWith(c, "cmp.i", size, s.Reg(x))
	}
	switch signed := x.Type.IsSigned(); {
	case op == kir.Eq:
		return equal
	case op == kir.Le && signed:
		return lessOrEqual
	case op == kir.Le:
		return belowOrEqual
	case op == kir.Lt && signed:
		return less
	}
	return below
}

// compareFloats compares y with x, since a NaN sets the flags as if the first operand were both below the second and equal to it.
func (s selector) compareFloats(op kir.Op, x, y *kir.Value) mach.Condition {
	s.op("vucomi"+suffix(x.Type), xmm, s.Reg(y), s.Reg(x))
	switch op {
	case kir.Lt:
		return above
	case kir.Le:
		return aboveOrEqual
	}
	s.op("test", 1, s.truth(equal), s.truth(ordered))
	return notEqual
}

// truth returns a condition as a Bool. It clears the register first, since setting one byte would wait for the others.
func (s selector) truth(c mach.Condition) mach.Reg {
	return s.opWith(int64(c), "set", 0, s.opWith(0, "mov.i", 4))
}
