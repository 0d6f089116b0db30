package amd64

import "github.com/grainhpc/grain/internal/compile/kir"

// Has reports whether the generator takes v as it is. The pass legalize replaces what it does not.
func (l Level) Has(v *kir.Value) bool {
	switch t := v.Type; v.Op {
	case kir.Div, kir.Rem:
		return t.IsFloat()
	case kir.Quo, kir.Mod:
		return t.Size() >= 4
	case kir.Floor, kir.Ceil, kir.Trunc, kir.Round, kir.FMA, kir.Clz, kir.Ctz, kir.PopCount:
		return l >= AVX2
	case kir.Convert:
		return l.converts(t, v.Args[0].Type)
	case kir.Atomic:
		return t.IsInteger() && (v.Aux == kir.UpdateAdd || v.Aux == kir.UpdateSwap)
	case kir.CompareAndSwap:
		return t.IsInteger()
	case kir.LoadMasked, kir.StoreMasked:
		return l == AVX512 || v.Accessed().Size() >= 4
	}
	if v.Type.IsVector() && len(v.Args) > 0 {
		return l.hasVector(v)
	}
	return v.Op != kir.MulWide && (v.Op != kir.Shr || v.Type.Size() >= 4)
}

func (l Level) hasVector(v *kir.Value) bool {
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	switch t := x.Type; v.Op {
	case kir.Mul:
		_, isShift := y.Log2()
		return t.IsFloat() || !isShift && t.Size() > 1 && (t.Size() < 8 || l == AVX512)
	case kir.MulHigh:
		return false
	case kir.Shl, kir.Shr:
		if t.Size() == 1 || l == AVX512 {
			return t.Size() > 1
		}
		return (t.Size() > 2 || y.Op == kir.Const) && (v.Op == kir.Shl || t.Lane() != kir.I64)
	case kir.Min, kir.Max:
		return t.Size() < 8 || l == AVX512
	case kir.Eq:
		return !t.IsMask()
	case kir.Lt, kir.Le, kir.Below:
		return t.IsFloat() || l == AVX512 || v.Op == kir.Lt && t.IsSigned()
	case kir.Select:
		return t.IsVector() && !v.Type.IsMask()
	case kir.Permute:
		return t.Size() >= 4
	case kir.Offset:
		return v.Bytes() == 1
	}
	return true
}

// converts counts some conversions of vectors that are done one lane at a time, since there is no better way.
func (l Level) converts(to, from kir.Type) bool {
	switch {
	case from.IsMask():
		return false
	case to.IsFloat() == from.IsFloat():
		return true
	case from.IsFloat():
		return to.IsSigned() && to.Size() >= 4
	case from.Size() < 4 || l == AVX512:
		return from.Size() >= 4
	}
	return from.IsSigned() && !(from == kir.I64.Vector() && to.Lane() == kir.F64)
}
