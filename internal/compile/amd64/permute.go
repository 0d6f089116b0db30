package amd64

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/mach"
)

// An order gives the source of each 32 bits of a vector: among those of one vector, and then those of another.
// A negative one does not matter.
type order []int

func newOrder(p kir.Permutation, laneBytes int) (o order) {
	for _, lane := range []byte(p) {
		for word := range laneBytes / 4 {
			o = append(o, int(lane)*laneBytes/4+word)
		}
	}
	return o
}

// from returns the part of the order that takes from the first vector or the second, as an order of that alone.
func (o order) from(vector int) order {
	part := make(order, len(o))
	for i, source := range o {
		if part[i] = source - vector*len(o); part[i] >= len(o) {
			part[i] = -1
		}
	}
	return part
}

func (o order) isEmpty() bool { return slices.Max(o) < 0 }

// immediate finds the immediate with which an instruction gives this order. The instruction takes each word from one of some choices,
// by the field of the immediate that starts at a bit.
func (o order) immediate(choices int, bitOf func(i int) int, source func(i, choice int) int) (immediate int64, ok bool) {
	var known int64
	for i, wanted := range o {
		if wanted < 0 {
			continue
		}
		choice := 0
		for choice < choices && source(i, choice) != wanted {
			choice++
		}
		field, value := int64(choices-1)<<bitOf(i), int64(choice)<<bitOf(i)
		if choice == choices || known&field != 0 && immediate&field != value {
			return 0, false
		}
		immediate, known = immediate|value, known|field
	}
	return immediate, true
}

// blends returns a bit for each word that comes from the second vector, if none changes its place.
func (o order) blends() (_ int64, ok bool) {
	return o.immediate(2, func(i int) int { return i }, func(i, choice int) int { return choice*len(o) + i })
}

func (s selector) permute(v *kir.Value) mach.Reg {
	o, x, y, size := newOrder(v.Aux.(kir.Permutation), v.Type.Size()), s.Reg(v.Args[0]), s.Reg(v.Args[1]), s.size(v.Type)
	n := len(o)
	if x == y {
		for i := range o {
			o[i] %= n
		}
	}
	first, second := o.from(0), o.from(1)
	switch {
	case second.isEmpty():
		return s.permuteOne(first, x)
	case first.isEmpty():
		return s.permuteOne(second, y)
	}
	if bits, ok := o.blends(); ok {
		return s.blendWords(bits, size, x, y)
	}
	if s.Level == AVX512 {
		return s.op("vpermt2ps", size, x, s.indices(o), y)
	}
	if imm, ok := o.immediate(4, func(i int) int { return i % 4 * 2 }, func(i, choice int) int { return i/2%2*n + i&^3 + choice }); ok {
		return s.opWith(imm, "vshufps", size, x, y)
	}
	if imm, ok := o.immediate(4, func(i int) int { return i &^ 3 }, func(i, choice int) int { return choice*4 + i%4 }); ok && n == 8 {
		return s.opWith(imm, "vperm2f128", size, x, y)
	}
	var bits int64
	for i, source := range o {
		bits |= int64(source/n) << i
	}
	return s.blendWords(bits, size, s.permuteOne(first, x), s.permuteOne(second, y))
}

func (s selector) blendWords(bits int64, size int, x, y mach.Reg) mach.Reg {
	if s.Level == AVX512 {
		return s.opUnder(s.maskConstant(bits), "vpblendmd", size, x, y)
	}
	return s.opWith(bits, "vblendps", size, x, y)
}

func (s selector) indices(o order) mach.Reg {
	return s.VectorOf(4, len(o), func(i int) int64 { return int64(max(o[i], 0)) })
}

// permuteOne prefers the instructions that stay within 16 bytes, which are quicker, and then those that need no register of indices.
func (s selector) permuteOne(o order, x mach.Reg) mach.Reg {
	size := 4 * len(o)
	if _, ok := o.blends(); ok {
		return x
	}
	if imm, ok := o.immediate(4, func(i int) int { return i % 4 * 2 }, func(i, choice int) int { return i&^3 + choice }); ok {
		return s.opWith(imm, "vpermilps", size, x)
	}
	if imm, ok := o.immediate(4, func(i int) int { return i % 8 &^ 1 }, func(i, choice int) int { return i&^7 + 2*choice + i%2 }); ok {
		return s.opWith(imm, "vpermpd.i", size, x)
	}
	return s.op("vpermps", size, s.indices(o), x)
}
