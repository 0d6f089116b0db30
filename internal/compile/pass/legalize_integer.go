package pass

import (
	"math"
	"math/bits"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// arithmetic expands an op on integers of 32 or 64 bits.
func (l *legalizer) arithmetic(op kir.Op, x, y *kir.Value) *kir.Value {
	t := x.Type
	switch op {
	case kir.Mul:
		if n, ok := y.Log2(); ok {
			return l.with(kir.Shl, x, n)
		}
		across := l.Op(kir.MulWide, l.upper(x), y)
		if upper := l.upper(y); !upper.IsConst(0) {
			across = l.Op(kir.Add, across, l.Op(kir.MulWide, x, upper))
		}
		return l.Op(kir.Add, l.Op(kir.MulWide, x, y), l.with(kir.Shl, across, 32))
	case kir.MulHigh:
		first := l.Op(kir.Add, l.Op(kir.MulWide, l.upper(x), y), l.upper(l.Op(kir.MulWide, x, y)))
		second := l.Op(kir.Add, l.Op(kir.MulWide, x, l.upper(y)), l.with(kir.And, first, math.MaxUint32))
		return l.Op(kir.Add, l.Op(kir.MulWide, l.upper(x), l.upper(y)), l.Op(kir.Add, l.upper(first), l.upper(second)))
	case kir.MulWide:
		return l.Op(kir.Mul, l.with(kir.And, x, math.MaxUint32), l.with(kir.And, y, math.MaxUint32))
	case kir.Shr: // of a signed integer
		sign := l.shiftInZeros(l.Const(t, signBit(t)), y)
		return l.Op(kir.Sub, l.Op(kir.Xor, l.shiftInZeros(x, y), sign), sign)
	}
	panic("pass: there is no other way to compute " + op.String() + " of " + t.String())
}

// as converts between integers of one size. Unlike Convert, it folds a vector's constant.
func (l *legalizer) as(t kir.Type, x *kir.Value) *kir.Value {
	if x.Op == kir.Const {
		return l.Const(t, x.Int())
	}
	return l.Convert(t, x)
}

// shiftInZeros shifts x right as if it were unsigned.
func (l *legalizer) shiftInZeros(x, count *kir.Value) *kir.Value {
	u := x.Type.Unsigned()
	if x.Op == kir.Const && count.Op == kir.Const {
		return l.Const(x.Type, int64(uint64(u.Wrap(x.Int()))>>count.Int()))
	}
	return l.Convert(x.Type, l.Op(kir.Shr, l.as(u, x), l.as(u, count)))
}

// upper returns the upper 32 of 64 bits.
func (l *legalizer) upper(x *kir.Value) *kir.Value { return l.shiftInZeros(x, l.Const(x.Type, 32)) }

// countBits counts the ones in parallel, as Warren's "Hacker's Delight" does, and turns the zeros to be counted into ones.
func (l *legalizer) countBits(op kir.Op, x *kir.Value) *kir.Value {
	width := int64(x.Type.Bits())
	switch op {
	case kir.Ctz:
		return l.Op(kir.PopCount, l.Op(kir.And, l.with(kir.Sub, x, 1), l.with(kir.Xor, x, -1)))
	case kir.Clz:
		for shift := int64(1); shift < width; shift *= 2 {
			x = l.Op(kir.Or, x, l.with(kir.Shr, x, shift))
		}
		return l.Op(kir.PopCount, l.with(kir.Xor, x, -1))
	}
	for i, fields := range []int64{0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f} {
		x = l.Op(kir.Add, l.with(kir.And, x, fields), l.with(kir.And, l.with(kir.Shr, x, 1<<i), fields))
	}
	return l.with(kir.Shr, l.with(kir.Mul, x, 0x0101010101010101), width-8)
}

// significantBits returns n such that the form of the integer v shows it to be in [0, 2ⁿ). That is above 64 if it may be negative.
func significantBits(v *kir.Value) int {
	n, c := math.MaxInt, int64(-1) // c is the second operand, if that is a constant
	if len(v.Args) == 2 && v.Args[1].Op == kir.Const {
		c = v.Args[1].Int()
	}
	switch {
	case v.Op == kir.Const && v.Int() >= 0:
		n = bits.Len64(uint64(v.Int()))
	case v.Op == kir.Builtin:
		n = 31
	case v.Op == kir.And && c >= 0:
		n = bits.Len64(uint64(c))
	case v.Op == kir.Convert && v.Args[0].Type.IsInteger(), v.Op == kir.Div && c > 0, v.Op == kir.Rem:
		n = significantBits(v.Args[0])
	case v.Op == kir.Shr:
		n = max(significantBits(v.Args[0])-int(max(c, 0)), 0)
	}
	switch {
	case !v.Type.IsSigned():
		return min(n, v.Type.Bits())
	case n >= v.Type.Bits():
		return math.MaxInt
	}
	return n
}
