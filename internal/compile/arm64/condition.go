package arm64

import (
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/mach"
)

// Conditions, by their numbers in an instruction.
const (
	equal       mach.Condition = 0
	notEqual    mach.Condition = 1
	lower       mach.Condition = 3
	minus       mach.Condition = 4
	lowerOrSame mach.Condition = 9
	less        mach.Condition = 11
	lessOrEqual mach.Condition = 13
)

// comparisons gives, for unsigned integers, signed ones and floats, the condition after x is compared with y,
// and the instruction that compares the lanes of y with those of x.
var comparisons = map[kir.Op][3]struct {
	mach.Condition
	lanes string
}{
	kir.Eq:    {{equal, "cmeq.v"}, {equal, "cmeq.v"}, {equal, "fcmeq.v"}},
	kir.Lt:    {{lower, "cmhi.v"}, {less, "cmgt.v"}, {minus, "fcmgt.v"}},
	kir.Le:    {{lowerOrSame, "cmhs.v"}, {lessOrEqual, "cmge.v"}, {lowerOrSame, "fcmge.v"}},
	kir.Below: {{lower, "cmhi.v"}, {lower, "cmhi.v"}},
}

func column(t kir.Type) int {
	switch {
	case t.IsFloat():
		return 2
	case t.IsSigned():
		return 1
	}
	return 0
}

func comparison(op kir.Op, t kir.Type) string { return comparisons[op][column(t)].lanes }

func (a isa) Test(b *mach.Builder, c *kir.Value) mach.Condition { return selector{a, b}.test(c) }

func (s selector) test(c *kir.Value) mach.Condition {
	switch {
	case c.Op == kir.Not:
		return s.test(c.Args[0]).Not()
	case (c.Op.Compares() || c.Op == kir.Any) && s.Near(c):
		return s.decide(c)
	}
	s.op("tst.1", 4, s.Reg(c))
	return notEqual
}

// decide computes a comparison or an Any into the flags.
func (s selector) decide(c *kir.Value) mach.Condition {
	if c.Op != kir.Any {
		return s.compare(c.Op, c.Args[0], c.Args[1])
	}
	s.op("cmp.i", 8, s.bits(c.Args[0]))
	return notEqual
}

// bits returns a mask at half its width, in a general register.
func (s selector) bits(mask *kir.Value) mach.Reg {
	return s.op("fmov.g", 8, s.op("xtn.v", sizeOf(mask.Type)/2, s.Reg(mask)))
}

func (s selector) compare(op kir.Op, x, y *kir.Value) mach.Condition {
	t := x.Type
	if t.Size() < 4 {
		t = kir.Integer(4, t.IsSigned())
		x, y = s.Values.Convert(t, x), s.Values.Convert(t, y)
	}
	switch magnitude, negative, ok := small(y); {
	case t.IsFloat():
		s.op("fcmp", t.Size(), s.Reg(x), s.Reg(y))
	case !ok:
		s.op("cmp", t.Size(), s.Reg(x), s.Reg(y))
	case negative:
		s.opWith(magnitude, "cmn.i", t.Size(), s.Reg(x))
	default:
		s.opWith(magnitude, "cmp.i", t.Size(), s.Reg(x))
	}
	return comparisons[op][column(t)].Condition
}
