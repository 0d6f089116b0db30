package spirv

import (
	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/spirv/spv"
)

// extremes have the instruction for unsigned integers, and then that for signed ones.
var extremes = map[kir.Op][2]spv.GLSL{kir.Min: {spv.GLSLUMin, spv.GLSLSMin}, kir.Max: {spv.GLSLUMax, spv.GLSLSMax}}

// bySign returns the one of such a pair that is for t.
func bySign[T any](pair [2]T, t kir.Type) T {
	if t.IsSigned() {
		return pair[1]
	}
	return pair[0]
}

// integer translates arithmetic on integers or on Bools.
func (f *function) integer(v *kir.Value) spv.ID {
	t, x, y := v.Type, v.Args[0], v.Args[len(v.Args)-1]
	if id := f.disguised(v); id != 0 {
		return id
	}
	switch v.Op {
	case kir.Shl:
		return f.shift(v)
	case kir.Shr:
		if t.Size() == 8 {
			return f.shiftRight64(v)
		}
		return f.shift(v)
	case kir.Or:
		if gen.IsRotation64(x, y) {
			return f.compute(spv.OpBitwiseOr, t, f.id(x), f.shift(y))
		}
	case kir.Min, kir.Max:
		return f.extended(bySign(extremes[v.Op], t), t, f.id(x), f.id(y))
	case kir.MulHigh:
		return f.part(t, f.computeAs(spv.OpUMulExtended, f.results(x, y), f.id(x), f.id(y)), 1)
	case kir.Quo, kir.Mod:
		return f.divide(v.Op, t, f.id(x), f.id(y))
	case kir.Clz, kir.Ctz, kir.PopCount:
		return f.resize(t, kir.U32, f.count(v.Op, t, f.id(x)))
	}
	return f.compute(opcode(v.Op, t), t, f.operands(v.Args)...)
}

func (f *function) shift(v *kir.Value) spv.ID {
	return f.compute(opcode(v.Op, v.Type), v.Type, f.id(v.Args[0]), f.low(v.Args[1]))
}

// shiftRight64 computes each half of the result by itself, as package ptx does and for its reason: NVIDIA's assembler takes
// x<<k ± x>>(64-k) for a rotation even where it is none.
func (f *function) shiftRight64(v *kir.Value) spv.ID {
	const u = kir.U32
	count := f.low(v.Args[1])
	_, high := f.halves(f.id(v.Args[0]))
	high = f.compute(opcode(kir.Shr, v.Type), u, high, f.extended(spv.GLSLUMin, u, count, f.word(31)))
	if !v.Type.IsSigned() {
		high = f.choose(u, f.test(spv.OpULessThan, count, f.word(32)), high, f.word(0))
	}
	return f.whole(f.resize(u, v.Type, f.shift(v)), high)
}

// low returns the low 32 bits of the integer v.
func (f *function) low(v *kir.Value) spv.ID {
	switch v = v.Opened(); {
	case v.Op == kir.Const:
		return f.constant(kir.U32, v.Int())
	case v.Op == kir.Convert && v.Type.Size() == 8 && v.Args[0].Type.IsInteger():
		return f.low(v.Args[0])
	case v.Op == kir.Builtin && v.Type != kir.Ptr:
		return f.place(v.Place())
	}
	return f.resize(kir.U32, v.Type, f.id(v))
}

// halves returns the low and the high 32 bits of an integer of 64.
func (f *function) halves(x spv.ID) (low, high spv.ID) {
	both := f.computeAs(spv.OpBitcast, f.vector(kir.U32, 2), x)
	return f.part(kir.U32, both, 0), f.part(kir.U32, both, 1)
}

// whole is the reverse of halves.
func (f *function) whole(low, high spv.ID) spv.ID {
	return f.compute(spv.OpBitcast, kir.U64, f.computeAs(spv.OpCompositeConstruct, f.vector(kir.U32, 2), low, high))
}

// count returns a Clz, a Ctz or a PopCount, in 32 bits. Vulkan's instructions take no more than that, and give -1 if they find no bit.
func (f *function) count(op kir.Op, t kir.Type, x spv.ID) spv.ID {
	const u = kir.U32
	switch {
	case t.Size() == 8:
		first, second := f.halves(x)
		if op == kir.Clz {
			first, second = second, first
		}
		n, more := f.count(op, u, first), f.count(op, u, second)
		if op != kir.PopCount {
			more = f.choose(u, f.isZero(u, first), more, f.word(0))
		}
		return f.compute(spv.OpIAdd, u, n, more)
	case op == kir.Clz:
		return f.compute(spv.OpISub, u, f.word(31), f.extended(spv.GLSLFindUMsb, u, x))
	case op == kir.Ctz:
		return f.extended(spv.GLSLUMin, u, f.extended(spv.GLSLFindILsb, u, x), f.word(32))
	}
	return f.compute(spv.OpBitCount, u, x)
}

func (f *function) isZero(t kir.Type, x spv.ID) spv.ID {
	return f.test(spv.OpIEqual, x, f.constant(t, 0))
}
func (f *function) isSet(t kir.Type, x spv.ID) spv.ID {
	return f.test(spv.OpINotEqual, x, f.constant(t, 0))
}

// divide translates a Quo or a Mod. The instructions must not get a divisor of 0, or the least integer and -1.
// Vulkan leaves open the remainder of a negative number too, so that comes from the quotient.
func (f *function) divide(op kir.Op, t kir.Type, x, y spv.ID) spv.ID {
	special := f.isZero(t, y)
	if t.IsSigned() {
		special = f.test(spv.OpULessThanEqual, f.with(spv.OpIAdd, t, y, 1), f.constant(t, 1))
	}
	divisor := f.choose(t, special, f.constant(t, 1), y)
	q := f.quotient(t, x, divisor)
	if op == kir.Quo {
		return f.choose(t, special, f.compute(spv.OpIMul, t, x, y), q)
	}
	return f.compute(spv.OpISub, t, x, f.compute(spv.OpIMul, t, q, divisor))
}

// quotient divides in 32 bits where both operands fit, which takes a quarter of the instructions.
func (f *function) quotient(t kir.Type, x, y spv.ID) spv.ID {
	full := func() spv.ID { return f.compute(bySign([...]spv.Op{spv.OpUDiv, spv.OpSDiv}, t), t, x, y) }
	if t.Size() < 8 {
		return full()
	}
	lowX, highX := f.halves(x)
	lowY, highY := f.halves(y)
	return f.either(t, f.isSet(kir.U32, f.compute(spv.OpBitwiseOr, kir.U32, highX, highY)), full, func() spv.ID {
		return f.resize(t, kir.U32, f.compute(spv.OpUDiv, kir.U32, lowX, lowY))
	})
}
