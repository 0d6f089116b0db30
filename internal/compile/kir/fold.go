package kir

import (
	"math"
	"math/bits"
)

// fold returns the constant that op gives for constant operands, or nil.
func (b *Builder) fold(op Op, t Type, args []*Value) *Value {
	if len(args) == 0 || len(args) > 2 && op != FMA {
		return nil
	}
	for _, a := range args {
		if a.Op != Const {
			return nil
		}
	}
	x, y := args[0], args[len(args)-1]
	switch {
	case op == Bitcast:
		return b.Const(t, x.Int())
	case op == Convert:
		return b.foldConvert(t, x)
	case op == FMA && t == F64:
		return b.Float(t, math.FMA(x.Float(), args[1].Float(), y.Float()))
	case x.Type.IsFloat():
		return b.foldFloat(op, t, x, y)
	}
	return b.foldInteger(op, t, x.Type.IsSigned(), x.Int(), y.Int())
}

func (b *Builder) foldConvert(t Type, x *Value) *Value {
	switch from := x.Type; {
	case from.IsFloat() && t.IsFloat():
		return b.Float(t, x.Float())
	case from.IsFloat() && t == U64:
		return b.Const(t, int64(uint64(x.Float())))
	case from.IsFloat():
		return b.Const(t, int64(x.Float()))
	case t == F32 && from.IsSigned(): // straight to float32, so as to round once
		return b.Float(t, float64(float32(x.Int())))
	case t == F32:
		return b.Float(t, float64(float32(uint64(x.Int()))))
	case t == F64 && from.IsSigned():
		return b.Float(t, float64(x.Int()))
	case t == F64:
		return b.Float(t, float64(uint64(x.Int())))
	}
	return b.Const(t, x.Int())
}

// foldFloat works in float64, which has enough spare bits that rounding a float32 result twice does no harm.
func (b *Builder) foldFloat(op Op, t Type, xv, yv *Value) *Value {
	x, y := xv.Float(), yv.Float()
	switch op {
	case Add:
		return b.Float(t, x+y)
	case Sub:
		return b.Float(t, x-y)
	case Mul:
		return b.Float(t, x*y)
	case Div:
		return b.Float(t, x/y)
	case Neg:
		return b.Const(t, xv.Int()^math.MinInt64>>(64-t.Bits()))
	case Abs:
		return b.Const(t, xv.Int()&(math.MaxInt64>>(64-t.Bits())))
	case Sqrt:
		return b.Float(t, math.Sqrt(x))
	case Floor:
		return b.Float(t, math.Floor(x))
	case Ceil:
		return b.Float(t, math.Ceil(x))
	case Round:
		return b.Float(t, math.RoundToEven(x))
	case Trunc:
		return b.Float(t, math.Trunc(x))
	case Eq:
		return b.Bool(x == y)
	case Lt:
		return b.Bool(x < y)
	case Le:
		return b.Bool(x <= y)
	}
	return nil
}

func (b *Builder) foldInteger(op Op, t Type, signed bool, x, y int64) *Value {
	ux, uy := uint64(x), uint64(y)
	less := signed && x < y || !signed && ux < uy
	pick := func(first bool, p, q int64) *Value {
		if first {
			return b.Const(t, p)
		}
		return b.Const(t, q)
	}
	switch op {
	case Add:
		return b.Const(t, x+y)
	case Sub:
		return b.Const(t, x-y)
	case Mul:
		return b.Const(t, x*y)
	case Div:
		return pick(signed, x/y, int64(ux/uy))
	case Rem:
		return pick(signed, x%y, int64(ux%uy))
	case MulHigh:
		hi, _ := bits.Mul64(ux, uy)
		return b.Const(t, int64(hi))
	case And:
		return b.Const(t, x&y)
	case Or:
		return b.Const(t, x|y)
	case Xor:
		return b.Const(t, x^y)
	case Shl:
		return b.Const(t, x<<uy)
	case Shr:
		return pick(signed, x>>uy, int64(ux>>uy))
	case Min:
		return pick(less, x, y)
	case Max:
		return pick(less, y, x)
	case Neg:
		return b.Const(t, -x)
	case Not:
		return b.Bool(x == 0)
	case Eq:
		return b.Bool(x == y)
	case Lt:
		return b.Bool(less)
	case Le:
		return b.Bool(less || x == y)
	case Below:
		return b.Bool(ux < uy)
	case Clz:
		return b.Const(t, int64(t.Bits()-bits.Len64(ux)))
	case Ctz:
		return b.Const(t, int64(min(bits.TrailingZeros64(ux), t.Bits())))
	case PopCount:
		return b.Const(t, int64(bits.OnesCount64(ux)))
	}
	return nil
}
