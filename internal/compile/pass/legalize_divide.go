package pass

import (
	"math/big"
	"math/bits"

	"github.com/grainhpc/grain/internal/compile/kir"
)

func isPowerOfTwo(x uint64) bool { return bits.OnesCount64(x) == 1 }

// A divider turns the division of an integer by a constant into products and shifts, after Granlund and Montgomery,
// "Division by Invariant Integers using Multiplication" (1994).
type divider struct{ *kir.Builder }

// expand returns the Div or Rem v in other terms, with x standing for its dividend.
func (b divider) expand(v, x *kir.Value) *kir.Value {
	d := v.Args[1].Int()
	t := kir.Integer(max(v.Type.Size(), 4), v.Type.IsSigned() && (d < 0 || significantBits(v.Args[0]) > 64)).Like(v.Type)
	x = b.Convert(t, x)
	var q *kir.Value
	switch {
	case t.IsSigned() && d < 0:
		q = b.Op(kir.Neg, b.signed(x, uint64(-d)))
	case t.IsSigned():
		q = b.signed(x, uint64(d))
	case v.Op == kir.Rem && isPowerOfTwo(uint64(d)):
		return b.Convert(v.Type, b.Op(kir.And, x, b.Const(t, d-1)))
	default:
		q = b.unsigned(x, uint64(d))
	}
	if v.Op == kir.Rem {
		q = b.Op(kir.Sub, x, b.Op(kir.Mul, q, b.Const(t, d)))
	}
	return b.Convert(v.Type, q)
}

func (b divider) unsigned(x *kir.Value, d uint64) *kir.Value {
	width, s := x.Type.Bits(), bits.Len64(d-1)
	if isPowerOfTwo(d) {
		return b.shift(x, s)
	}
	if m, excess := multiplier(d, width+s-1); excess <= 1<<(s-1) {
		return b.shift(b.high(x, m), s-1)
	}
	// The factor has one bit more than x. That bit adds x to the product, in a way that cannot overflow.
	m, _ := multiplier(d, width+s)
	high := b.high(x, m)
	return b.shift(b.Op(kir.Add, b.shift(b.Op(kir.Sub, x, high), 1), high), s-1)
}

// signed rounds towards zero, and so adds to a negative x, or to its quotient, what a shift would lose.
func (b divider) signed(x *kir.Value, d uint64) *kir.Value {
	t, width, s := x.Type, x.Type.Bits(), bits.Len64(d-1)
	sign := b.shift(x, width-1)
	if isPowerOfTwo(d) {
		return b.shift(b.Op(kir.Add, x, b.Op(kir.And, sign, b.Const(t, int64(d-1)))), s)
	}
	m, _ := multiplier(d, width+s-1)
	return b.Op(kir.Sub, b.shift(b.high(x, m), s-1), sign)
}

func (b divider) shift(x *kir.Value, count int) *kir.Value {
	return b.Op(kir.Shr, x, b.Const(x.Type, int64(count)))
}

// high returns the upper half of the product of x and an unsigned factor of its size. If x is signed, the factor's top bit is set.
func (b divider) high(x *kir.Value, factor uint64) *kir.Value {
	t := x.Type
	m, wide := b.Const(t, int64(factor)), kir.U64.Like(t)
	var high *kir.Value
	switch {
	case t.Size() == 8:
		high = b.Op(kir.MulHigh, b.Convert(wide, x), b.Const(wide, int64(factor)))
	case t.IsVector():
		high = b.shift(b.Op(kir.MulWide, b.Convert(wide, x), b.Const(wide, int64(uint32(factor)))), 32)
	default:
		wide = kir.Integer(8, t.IsSigned())
		high = b.Convert(t, b.shift(b.Op(kir.Mul, b.Convert(wide, x), b.Convert(wide, m)), 32))
		if t.IsSigned() { // the factor was taken for 2³² less
			return b.Op(kir.Add, high, x)
		}
	}
	if high = b.Convert(t, high); t.IsSigned() { // a negative x was taken for 2³² or 2⁶⁴ more
		return b.Op(kir.Sub, high, b.Op(kir.And, b.shift(x, t.Bits()-1), m))
	}
	return high
}

// multiplier returns the low 64 bits of 2^power / d, rounded up, and by how much its product with d exceeds 2^power.
// The divisor is not a power of two.
func multiplier(d uint64, power int) (m, excess uint64) {
	one := big.NewInt(1)
	q, rest := new(big.Int).QuoRem(new(big.Int).Lsh(one, uint(power)), new(big.Int).SetUint64(d), new(big.Int))
	return q.Add(q, one).SetBit(q, 64, 0).Uint64(), d - rest.Uint64()
}
