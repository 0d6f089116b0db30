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
	case kir.Div:
		if t.IsSigned() {
			return l.signedQuotient(x, y.Int())
		}
		return l.quotient(x, uint64(y.Int()))
	case kir.Rem:
		if d := uint64(y.Int()); !t.IsSigned() && isPowerOfTwo(d) {
			return l.with(kir.And, x, int64(d-1))
		}
		return l.Op(kir.Sub, x, l.Op(kir.Mul, l.Op(kir.Div, x, y), y))
	case kir.Mul:
		if y.Op == kir.Const && isPowerOfTwo(uint64(y.Int())) {
			return l.with(kir.Shl, x, int64(bits.TrailingZeros64(uint64(y.Int()))))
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

func isPowerOfTwo(x uint64) bool { return bits.OnesCount64(x) == 1 }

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

// productAbove returns the upper half of the product of x, taken as unsigned, and a constant.
func (l *legalizer) productAbove(x *kir.Value, c uint64) *kir.Value {
	op, wide := kir.Mul, l.Convert(kir.U64.Like(x.Type), l.Convert(x.Type.Unsigned(), x))
	switch {
	case x.Type.Size() == 8:
		return l.Convert(x.Type, l.with(kir.MulHigh, wide, int64(c)))
	case x.Type.IsVector():
		op = kir.MulWide
	}
	return l.Convert(x.Type, l.upper(l.with(op, wide, int64(c))))
}

// reciprocal returns the least integer above n × 2^width / d, where n < d.
func reciprocal(n, d uint64, width int) uint64 {
	q, _ := bits.Div64(n, 0, d)
	return q>>(64-width) + 1
}

// quotient divides an unsigned x by a constant. This and [legalizer.signedQuotient] follow Granlund and Montgomery,
// "Division by Invariant Integers using Multiplication" (1994).
func (l *legalizer) quotient(x *kir.Value, d uint64) *kir.Value {
	shift := int64(bits.Len64(d) - 1)
	if isPowerOfTwo(d) {
		return l.with(kir.Shr, x, shift)
	}
	m := reciprocal(1<<shift, d, x.Type.Bits())
	if excess := uint64(x.Type.Wrap(int64(m * d))); excess <= 1<<shift {
		return l.with(kir.Shr, l.productAbove(x, m), shift)
	}
	// The multiplier needs one bit more than x has. Its top bit adds x.
	rest := l.productAbove(x, reciprocal(2<<shift-d, d, x.Type.Bits()))
	return l.with(kir.Shr, l.Op(kir.Add, rest, l.with(kir.Shr, l.Op(kir.Sub, x, rest), 1)), shift)
}

func (l *legalizer) signedQuotient(x *kir.Value, d int64) (q *kir.Value) {
	width, magnitude := x.Type.Bits(), uint64(max(d, -d))
	shift, sign := int64(bits.Len64(magnitude)-1), l.with(kir.Shr, x, int64(width-1))
	if isPowerOfTwo(magnitude) {
		q = l.with(kir.Shr, l.Op(kir.Add, x, l.with(kir.And, sign, int64(magnitude-1))), shift)
	} else {
		m := reciprocal(1<<shift, magnitude, width)
		signedProduct := l.Op(kir.Sub, l.productAbove(x, m), l.with(kir.And, sign, int64(m)))
		q = l.Op(kir.Sub, l.with(kir.Shr, signedProduct, shift), sign)
	}
	if d < 0 {
		return l.Op(kir.Neg, q)
	}
	return q
}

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
