package arm64

import (
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/mach"
)

// small returns the magnitude of v and whether it is negative, if it is a constant that an instruction can add.
func small(v *kir.Value) (magnitude int64, negative, ok bool) {
	if v.Op != kir.Const {
		return 0, false, false
	}
	c := v.Int()
	return max(c, -c), c < 0, -4096 < c && c < 4096
}

// integer selects a pure value that is in a general register.
func (s selector) integer(v *kir.Value) mach.Reg {
	t, size, x, y := v.Type, sizeOf(v.Type), v.Args[0], v.Args[len(v.Args)-1]
	switch v.Op {
	case kir.Eq, kir.Lt, kir.Le, kir.Below, kir.Any:
		return s.opWith(int64(s.decide(v)), "cset", 4)
	case kir.Not:
		return s.op("eor.1", 4, s.Reg(x))
	case kir.Min, kir.Max:
		a, b := s.Reg(x), s.Reg(y)
		if v.Op == kir.Max {
			a, b = b, a
		}
		return s.opWith(int64(s.compare(kir.Lt, x, y)), "csel", size, a, b)
	case kir.Offset:
		return s.addScaled(x, s.Values.Op(kir.Mul, y, s.Values.Int(v.Bytes())), 8)
	case kir.Add:
		if x.Op == kir.Mul {
			x, y = y, x
		}
		return s.addScaled(x, y, size)
	case kir.Shl, kir.Shr:
		name := "lsl"
		if v.Op == kir.Shr {
			name = map[bool]string{false: "lsr", true: "asr"}[t.IsSigned()]
		}
		if y.Op == kir.Const {
			return s.opWith(y.Int()&int64(8*size-1), name+".i", size, s.Reg(x))
		}
		return s.apply(name, v)
	case kir.Quo:
		return s.apply(sign(t)+"div", v)
	case kir.Mod:
		rest := s.op("msub", size, s.Reg(s.Values.Op(kir.Quo, x, y)), s.Reg(y), s.Reg(x))
		return s.opWith(int64(s.compare(kir.Eq, y, s.Values.Const(t, 0))), "csel", size, s.Reg(y), rest)
	case kir.Ctz:
		return s.op("clz", size, s.apply("rbit", v))
	case kir.FirstLane:
		return s.opWith(int64(log2(64/lanes(x.Type))), "lsr.i", 8, s.op("clz", 8, s.op("rbit", 8, s.bits(x))))
	}
	return s.apply(names[v.Op][0], v)
}

// addScaled adds y to x, with the multiplication that y may be.
func (s selector) addScaled(x, y *kir.Value, size int) mach.Reg {
	switch magnitude, negative, ok := small(y); {
	case ok && negative:
		return s.opWith(magnitude, "sub.i", size, s.Reg(x))
	case ok:
		return s.opWith(magnitude, "add.i", size, s.Reg(x))
	case y.Op != kir.Mul || !s.Near(y):
		return s.op("add", size, s.Reg(x), s.Reg(y))
	}
	if n, ok := y.Args[1].Log2(); ok {
		return s.opWith(n, "add", size, s.Reg(x), s.Reg(y.Args[0]))
	}
	return s.op("madd", size, s.Reg(y.Args[0]), s.Reg(y.Args[1]), s.Reg(x))
}

// integers selects a vector of integers or of pointers, or a mask.
func (s selector) integers(v *kir.Value) mach.Reg {
	t, size, x, y := v.Type, sizeOf(v.Type), v.Args[0], v.Args[len(v.Args)-1]
	switch v.Op {
	case kir.Eq, kir.Lt, kir.Le, kir.Below:
		return s.resize(s.op(comparison(v.Op, x.Type), sizeOf(x.Type), s.Reg(y), s.Reg(x)), sizeOf(x.Type), size, true)
	case kir.Min:
		return s.apply(sign(t)+"min", v)
	case kir.Max:
		return s.apply(sign(t)+"max", v)
	case kir.MulWide:
		return s.op("umull.v", 4, s.resize(s.Reg(x), 8, 4, false), s.resize(s.Reg(y), 8, 4, false))
	case kir.Shl, kir.Shr:
		switch {
		case y.IsConst(0):
			return s.Reg(x)
		case y.Op == kir.Const && v.Op == kir.Shl:
			return s.opWith(y.Int(), "shl.vi", size, s.Reg(x))
		case y.Op == kir.Const:
			return s.opWith(y.Int(), sign(t)+"shr.vi", size, s.Reg(x))
		case v.Op == kir.Shr:
			y = s.Values.Op(kir.Neg, y)
		}
		return s.op(sign(t)+"shl.v", size, s.Reg(x), s.Reg(y))
	case kir.Quo, kir.Mod, kir.MulHigh, kir.Ctz:
		return s.byLane(v)
	case kir.Mul, kir.Clz:
		if size == 8 {
			return s.byLane(v)
		}
	}
	return s.apply(names[v.Op][0], v)
}

// byLane computes a vector one lane at a time.
func (s selector) byLane(v *kir.Value) mach.Reg { return s.pack(v.Type, s.Lanes(v, lanes(v.Type))) }
