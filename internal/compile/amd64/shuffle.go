package amd64

import (
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/mach"
)

// shuffle selects a vector that only moves lanes about.
func (s selector) shuffle(v *kir.Value) mach.Reg {
	t, x := v.Type, s.Reg(v.Args[0])
	switch v.Op {
	case kir.Half:
		return s.half(x, s.bytes(t), v.Index())
	case kir.Join:
		return s.join(x, s.Reg(v.Args[1]), s.bytes(t)/2)
	case kir.Permute:
		return s.permute(v)
	}
	name := "vpbroadcast" + letter(t.Size())
	switch {
	case t.IsFloat():
	case s.Level == AVX512:
		name += ".r"
	default:
		x = s.toVector(x, t.Size())
	}
	return s.op(name, s.size(t), x)
}

// toVector moves an integer of so many bytes to the first lane of a vector.
func (s selector) toVector(x mach.Reg, bytes int) mach.Reg {
	return s.op("vmov"+letter(max(bytes, 4)), xmm, x)
}

// half returns the first or the second so many bytes of x.
func (s selector) half(x mach.Reg, bytes, which int) mach.Reg {
	switch {
	case which == 0:
		return x
	case bytes < xmm:
		return s.opWith(int64(bytes), "vpsrldq", xmm, x)
	}
	return s.opWith(1, [...]string{16: "vextractf128", 32: "vextractf64x4"}[bytes], 2*bytes, x)
}

// join returns so many bytes of x, and then as many of y.
func (s selector) join(x, y mach.Reg, bytes int) mach.Reg {
	return s.opWith(1, [...]string{4: "vunpcklps", 8: "vunpcklpd", 16: "vinsertf128", 32: "vinsertf64x4"}[bytes], max(2*bytes, xmm), x, y)
}

func (s selector) extract(v *kir.Value) mach.Reg {
	k, t, x, index := s.Values, v.Type, v.Args[0], v.Args[1]
	switch {
	case t == kir.Bool && index.Op == kir.Const:
		return s.opWith(1, "and.i", 4, s.opWith(index.Int(), "shr.i", 4, s.bits(x)))
	case t == kir.Bool:
		return s.opWith(1, "and.i", 4, s.op("shrx", 4, s.bits(x), s.Reg(index)))
	case index.Op != kir.Const:
		lanes := s.Local(s.bytes(x.Type))
		s.store(x, lanes)
		lanes.Index, lanes.Scale = s.Reg(k.Op(kir.And, index, k.Int(s.lanes(x.Type)-1))), uint8(t.Size())
		return s.load(t, lanes)
	}
	offset := index.Int() * int64(t.Size())
	part, lane := s.Reg(x), offset%xmm/int64(t.Size())
	if n := offset / xmm; n > 0 {
		part = s.Derive(x, quarterOf+mach.Form(n), func() mach.Reg { return s.opWith(n, "vextractf128", s.size(x.Type), part) })
	}
	switch {
	case t.IsFloat() && lane == 0:
		return part
	case t.IsFloat():
		return s.opWith(0b11_10_01_00>>(offset%xmm/2), "vpermilps", xmm, part)
	case lane == 0:
		return s.op("vmov"+letter(max(t.Size(), 4))+".to", xmm, part)
	}
	return s.opWith(lane, "vpextr"+letter(t.Size()), xmm, part)
}

// pack returns the vector of some scalars of the lanes of t.
func (s selector) pack(t kir.Type, lanes []*kir.Value) mach.Reg {
	if n := len(lanes) / 2; len(lanes)*t.Size() > xmm || t.Lane() == kir.F64 && n > 0 {
		return s.join(s.pack(t, lanes[:n]), s.pack(t, lanes[n:]), n*t.Size())
	}
	x := s.Reg(lanes[0])
	if !t.IsFloat() {
		x = s.toVector(x, t.Size())
	}
	for i, lane := range lanes[1:] {
		if t.IsFloat() {
			x = s.opWith(int64(i+1)<<4, "vinsertps", xmm, x, s.Reg(lane))
		} else {
			x = s.opWith(int64(i+1), "vpinsr"+letter(t.Size()), xmm, x, s.Reg(lane))
		}
	}
	return x
}
