package pass

import (
	"math"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// widening reports whether v is the 64-bit product of two 32-bit words, for which vectors have an instruction of their own.
func widening(v *kir.Value) bool {
	return v.Op == kir.Mul && v.Type.IsInteger() && v.Type.Size() == 8 && fitsWord(v.Args[0]) && fitsWord(v.Args[1])
}

// fitsWord reports whether the form of the 64-bit integer v shows that its upper half is 0.
func fitsWord(v *kir.Value) bool {
	switch v.Op {
	case kir.Const:
		return uint64(v.Int()) <= math.MaxUint32
	case kir.And:
		return v.Args[1].Op == kir.Const && fitsWord(v.Args[1])
	case kir.Shr:
		return !v.Type.IsSigned() && v.Args[1].Op == kir.Const && v.Args[1].Int() >= 32
	case kir.Convert:
		from := v.Args[0].Type
		return from.IsInteger() && !from.IsSigned() && from.Size() <= 4
	}
	return false
}
