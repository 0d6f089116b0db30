package amd64

import (
	"fmt"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/mach"
)

// With AVX-512 a mask is in a register of its own kind. With AVX2 it is a vector whose lanes are 0 or -1, and as wide as
// those that were compared, so that it need not be resized to choose among others of that width. That of a phi fills a register.

func (a *isa) Settle(b *mach.Builder, v *kir.Value) mach.Reg {
	if v.Type.IsMask() {
		return selector{a, b}.mask(v, int(a.Level)/a.lanes(v.Type))
	}
	return b.Reg(v)
}

// width returns the bytes of each lane of the mask v, with AVX2.
func (s selector) width(v *kir.Value) int {
	w := s.maskWidths.Get(v)
	if w != 0 {
		return w
	}
	switch w = int(s.Level) / s.lanes(v.Type); v.Op {
	case kir.Eq, kir.Lt, kir.Le, kir.Below:
		w = v.Args[0].Type.Size()
	case kir.Not, kir.Half:
		w = s.width(v.Args[0])
	case kir.And, kir.Or, kir.Xor, kir.Join:
		w = min(w, max(s.width(v.Args[0]), s.width(v.Args[1])))
	}
	s.maskWidths.Set(v, w)
	return w
}

// mask returns v, which may also be a scalar, in the form that chooses among lanes of so many bytes.
func (s selector) mask(v *kir.Value, width int) mach.Reg {
	switch {
	case !v.Type.IsVector() && v.Op.Compares() && v.Args[0].Type.IsFloat() && v.Args[0].Type.Size() == width && s.Near(v):
		return s.Derive(v, maskOf, func() mach.Reg { return s.compareLanes(v, false, mach.None) })
	case !v.Type.IsVector():
		return s.Derive(v, maskOf+8, func() mach.Reg { return s.spread(v) })
	case s.Level == AVX512 || s.width(v) == width:
		return s.Reg(v)
	case v.Op == kir.Const:
		return s.constant(kir.Integer(width, true).Like(v.Type), -v.Int())
	}
	return s.Derive(v, maskOf+mach.Form(width), func() mach.Reg { return s.resize(s.Reg(v), s.lanes(v.Type), s.width(v), width, true) })
}

// spread returns a mask that has the scalar c in all its bits, or in the first 64 of a vector.
func (s selector) spread(c *kir.Value) mach.Reg {
	all := s.op("neg", 8, s.op("movzx.b", 4, s.Reg(c)))
	if s.Level == AVX512 {
		return s.op("kmovw.r", 0, all)
	}
	return s.op("vmovq", xmm, all)
}

// bits returns an integer that has a bit for each lane of a mask.
func (s selector) bits(v *kir.Value) mach.Reg {
	return s.Derive(v, maskBits, func() mach.Reg {
		if s.Level == AVX512 {
			return s.op("kmov"+letter(s.lanes(v.Type)/8)+".bits", 0, s.Reg(v))
		}
		t := kir.Integer(max(s.width(v), 4), true).Like(v.Type)
		return s.op("vmovmsk"+suffix(t), s.size(t), s.mask(v, t.Size()))
	})
}

// predicates are the immediates of comparisons. Adding 4 negates one.
var predicates = map[kir.Op]int64{kir.Eq: 0, kir.Lt: 1, kir.Below: 1, kir.Le: 2}

// hasPredicate reports whether v is a comparison that an instruction can also negate.
func (s selector) hasPredicate(v *kir.Value) bool {
	return v.Op.Compares() && (v.Args[0].Type.IsFloat() || s.Level == AVX512) && s.Near(v)
}

// compareLanes returns the mask of a comparison, in only the lanes of another if there is one.
func (s selector) compareLanes(v *kir.Value, negated bool, within mach.Reg) mach.Reg {
	t, x, y := v.Args[0].Type, s.Reg(v.Args[0]), s.Reg(v.Args[1])
	var name string
	switch {
	case t.IsFloat() && s.Level == AVX512:
		name = "vcmp" + suffix(t) + ".k"
	case t.IsFloat():
		name = "vcmp" + suffix(t)
	case s.Level == AVX512 && t.IsSigned() && v.Op != kir.Below:
		name = "vpcmp" + letter(t.Size())
	case s.Level == AVX512:
		name = "vpcmpu" + letter(t.Size())
	case v.Op == kir.Eq:
		return s.op("vpcmpeq"+letter(t.Size()), s.size(t), x, y)
	default:
		return s.op("vpcmpgt"+letter(t.Size()), s.size(t), y, x)
	}
	in := s.draft(name, s.size(t), x, y)
	in.Imm, in.Mask = predicates[v.Op]+4*int64(bit(negated)), within
	return s.Emit(in)
}

// computeMask selects a pure value that is a mask.
func (s selector) computeMask(v *kir.Value) mach.Reg {
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	if v.Op == kir.And && (y.Op == kir.Not || s.Level == AVX512 && s.hasPredicate(y)) {
		x, y = y, x
	}
	switch {
	case v.Op.Compares():
		return s.compareLanes(v, false, mach.None)
	case v.Op == kir.Not && s.hasPredicate(x):
		return s.compareLanes(x, true, mach.None)
	case s.Level == AVX512:
		return s.computeBits(v, x, y)
	}
	width := s.width(v)
	t := kir.Integer(width, true).Like(v.Type)
	switch v.Op {
	case kir.Not:
		return s.op("vpxor", s.size(t), s.Reg(x), s.constant(t, -1))
	case kir.Splat:
		return s.op("vpbroadcastq", s.size(t), s.spread(x))
	case kir.Half:
		return s.half(s.Reg(x), s.bytes(t), v.Index())
	case kir.Join:
		if s.width(x) == 8 && s.width(y) == 8 {
			const evenLanes, middleSwapped = 0b10_00_10_00, 0b11_01_10_00
			return s.opWith(middleSwapped, "vpermpd.i", s.size(t), s.opWith(evenLanes, "vshufps", s.size(t), s.Reg(x), s.Reg(y)))
		}
		return s.join(s.mask(x, width), s.mask(y, width), s.bytes(t)/2)
	case kir.And:
		if x.Op == kir.Not && s.Near(x) {
			return s.op("vpandn", s.size(t), s.mask(x.Args[0], width), s.mask(y, width))
		}
	}
	return s.op("vp"+integerNames[v.Op], s.size(t), s.mask(x, width), s.mask(y, width))
}

// computeBits is computeMask with AVX-512.
func (s selector) computeBits(v, x, y *kir.Value) mach.Reg {
	switch {
	case v.Op == kir.Not:
		return s.op("knotw", 0, s.Reg(x))
	case v.Op == kir.Splat:
		return s.spread(x)
	case v.Op == kir.Half && v.Index() == 0:
		return s.Reg(x)
	case v.Op == kir.Half:
		return s.opWith(8, "kshiftrw", 0, s.Reg(x))
	case v.Op == kir.Join:
		return s.op("kunpckbw", 0, s.Reg(y), s.Reg(x))
	case v.Op == kir.And && s.hasPredicate(x):
		return s.compareLanes(x, false, s.Reg(y))
	case v.Op == kir.And && x.Op == kir.Not && s.Near(x):
		return s.op("kandnw", 0, s.Reg(x.Args[0]), s.Reg(y))
	}
	return s.op("k"+integerNames[v.Op]+"w", 0, s.Reg(x), s.Reg(y))
}

// maskedMove returns the name of AVX-512's move of lanes of type t.
func maskedMove(t kir.Type) string { return fmt.Sprint("vmovdqu", t.Bits()) }

// blend selects a Select of floats or of vectors.
func (s selector) blend(v *kir.Value) mach.Reg {
	t, size := v.Type, s.size(v.Type)
	c, then, otherwise := v.Args[0], v.Args[1], v.Args[2]
	if c.Op == kir.Not && s.Near(c) {
		c, then, otherwise = c.Args[0], otherwise, then
	}
	mask, x, y := s.mask(c, t.Size()), s.Reg(then), s.Reg(otherwise)
	switch {
	case s.Level == AVX512 && otherwise.IsConst(0):
		return s.opUnder(mask, maskedMove(t), size, x)
	case s.Level == AVX512:
		return s.opUnder(mask, "vpblendm"+letter(t.Size()), size, y, x)
	case otherwise.IsConst(0):
		return s.op("vandps", size, mask, x)
	case then.IsConst(0):
		return s.op("vandnps", size, mask, y)
	case s.Level == Baseline:
		return s.op("vorps", size, s.op("vandps", size, mask, x), s.op("vandnps", size, mask, y))
	case t.Size() < 4:
		return s.op("vpblendvb", size, y, x, mask)
	}
	return s.op("vblendv"+suffix(t.Vector()), size, y, x, mask)
}
