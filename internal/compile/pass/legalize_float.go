package pass

import (
	"math"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// float returns a constant of the type of x, which may be a vector.
func (l *legalizer) float(t kir.Type, x float64) *kir.Value {
	return l.Const(t, l.Float(t.Lane(), x).Int())
}

// convert expands a conversion. Where Go leaves the result open, it gives what Go does on amd64.
func (l *legalizer) convert(to kir.Type, x *kir.Value) *kir.Value {
	from := x.Type
	through := func(t kir.Type) *kir.Value { return l.Convert(to, l.Convert(t.Like(to), x)) }
	switch {
	case from.Lane() == kir.Bool && to.IsInteger():
		return l.Op(kir.Select, x, l.Const(to, 1), l.Const(to, 0))
	case from.Size() < 4, from.IsFloat() && to.Size() < 4:
		return through(kir.I32)
	case to.IsFloat() && from.Lane() != kir.I32 && significantBits(x) < 32:
		return through(kir.I32)
	case to == kir.F64.Vector() && significantBits(x) <= 52:
		return l.Op(kir.Sub, l.asMantissa(l.Convert(kir.U64.Like(to), x), 0x1p52), l.float(to, 0x1p52))
	case to.Lane() == kir.U32, from == kir.U32:
		return through(kir.I64)
	case to.Lane() == kir.U64:
		limit, signed := l.float(from, 1<<63), to.Signed()
		large := l.with(kir.Xor, l.Convert(signed, l.Op(kir.Sub, x, limit)), math.MinInt64)
		return l.Convert(to, l.Op(kir.Select, l.Op(kir.Lt, x, limit), l.Convert(signed, x), large))
	case from.Lane() == kir.U32 && to.Lane() == kir.F32:
		return through(kir.F64)
	case to == kir.F64.Vector():
		return l.byHalves(x)
	}
	// A large U64 is halved. Its last bit is kept, since that may break a tie.
	signed := l.Convert(from.Signed(), x)
	isLarge := l.with(kir.Lt, signed, 0)
	half := l.Convert(signed.Type, l.Op(kir.Or, l.with(kir.Shr, x, 1), l.with(kir.And, x, 1)))
	y := l.Convert(to, l.Op(kir.Select, isLarge, half, signed))
	return l.Op(kir.Select, isLarge, l.Op(kir.Add, y, y), y)
}

// asMantissa returns the F64 that has the bits of another, with those of the U64 x flipped.
func (l *legalizer) asMantissa(x *kir.Value, other float64) *kir.Value {
	return l.Bitcast(kir.F64.Like(x.Type), l.with(kir.Xor, x, int64(math.Float64bits(other))))
}

// byHalves converts 64 bits to an F64. Each half becomes one exactly, with an offset, so that only their sum is rounded.
func (l *legalizer) byHalves(x *kir.Value) *kir.Value {
	u, offset := l.Convert(x.Type.Unsigned(), x), 0x1p84
	if x.Type.IsSigned() {
		offset += 0x1p63
	}
	upper, lower := l.asMantissa(l.upper(u), offset), l.asMantissa(l.with(kir.And, u, math.MaxUint32), 0x1p52)
	return l.Op(kir.Add, l.Op(kir.Sub, upper, l.float(upper.Type, offset+0x1p52)), lower)
}

// round rounds x to the nearest integer by adding a number so large that no fraction is left, and then steps back if that went the wrong way.
func (l *legalizer) round(op kir.Op, x *kir.Value) *kir.Value {
	t, u := x.Type, x.Type.Unsigned()
	whole := l.float(t, 1<<52)
	if t.Lane() == kir.F32 {
		whole = l.float(t, 1<<23)
	}
	signed := func(y *kir.Value) *kir.Value {
		return l.Bitcast(t, l.Op(kir.Or, l.Bitcast(u, l.Op(kir.Abs, y)), l.with(kir.And, l.Bitcast(u, x), signBit(u))))
	}
	step := func(wrong, y *kir.Value, by float64) *kir.Value {
		return l.Op(kir.Select, wrong, l.Op(kir.Add, y, l.float(t, by)), y)
	}
	size := l.Op(kir.Abs, x)
	y := l.Op(kir.Sub, l.Op(kir.Add, size, whole), whole)
	switch op {
	case kir.Trunc:
		y = step(l.Op(kir.Lt, size, y), y, -1)
	case kir.Floor:
		y = step(l.Op(kir.Lt, x, signed(y)), signed(y), -1)
	case kir.Ceil:
		y = step(l.Op(kir.Lt, signed(y), x), signed(y), 1)
	}
	return l.Op(kir.Select, l.Op(kir.Lt, size, whole), signed(y), x)
}
