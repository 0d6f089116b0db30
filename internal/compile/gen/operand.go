package gen

import (
	"math"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// These are the forms of operands for which a GPU has shorter ways.

// ExtendedFrom returns I32 or U32, if all of some values are integers of 64 bits that are their low 32 extended as that type is.
func ExtendedFrom(values ...*kir.Value) (_ kir.Type, ok bool) {
	for _, t := range [...]kir.Type{kir.I32, kir.U32} {
		ok = true
		for _, v := range values {
			ok = ok && v.Type.IsInteger() && v.Type.Size() == 8 && extends(v, t)
		}
		if ok {
			return t, true
		}
	}
	return kir.Void, false
}

func extends(v *kir.Value, t kir.Type) bool {
	switch v.Op {
	case kir.Const:
		return t.Wrap(v.Int()) == v.Int()
	case kir.Convert:
		from := v.Args[0].Type
		return from == t || from.IsInteger() && from.Size() < 4 && (t.IsSigned() || !from.IsSigned())
	}
	return v.Op == kir.Builtin
}

// HasExactInverse reports whether v is a constant power of two whose inverse is a normal number in either type of float.
func HasExactInverse(v *kir.Value) bool {
	if v.Op != kir.Const {
		return false
	}
	fraction, exponent := math.Frexp(v.Float())
	return math.Abs(fraction) == 0.5 && -125 <= exponent && exponent <= 127
}

// IsRotation64 reports whether two values are x<<k and x>>(64-k), of a uint64.
func IsRotation64(left, right *kir.Value) bool {
	return left.Type == kir.U64 && left.Op == kir.Shl && right.Op == kir.Shr && left.Args[0] == right.Args[0] &&
		left.Args[1].Op == kir.Const && right.Args[1].IsConst(64-left.Args[1].Int())
}

// Split returns the address p as a pointer and a displacement that an instruction can hold, with room for one more access after it.
func Split(p *kir.Value) (root *kir.Value, bytes int64) {
	if root, bytes = p.Displacement(); -1<<30 <= bytes && bytes <= 1<<30 {
		return root, bytes
	}
	return p, 0
}

// IsConstant reports whether nothing writes the memory at p while the kernel runs. A load from there needs no coherent cache,
// and the driver is free to move it past stores.
func IsConstant(p *kir.Value, opts Options, accesses *analysis.Accesses) bool {
	base := p.Base()
	return base.Op == kir.Table || base.Op == kir.Param && opts.Restrict[base.Input()] && accesses.Inputs[base.Input()]&analysis.Written == 0
}

// AddressedLocals returns the Locals of b that are not only loaded and stored, at constant places.
func AddressedLocals(b *kir.Block) (addressed kir.Set) {
	b.Values(func(v *kir.Value) {
		for i, a := range v.Args {
			local, bytes := a.Displacement()
			if local.Op != kir.Local || v.Op == kir.Offset && v.Args[1].Op == kir.Const {
				continue
			}
			if i > 0 || v.Op != kir.Load && v.Op != kir.Store {
				addressed.Add(local)
			} else if size := int64(v.Accessed().Size()); bytes < 0 || bytes+size > int64(local.Bytes()) || bytes%size != 0 {
				addressed.Add(local)
			}
		}
	})
	return addressed
}

// LocalAlignment is enough for any type of the Local's size.
func LocalAlignment(v *kir.Value) int { return min(v.Bytes()&-v.Bytes(), WidestAccess) }
