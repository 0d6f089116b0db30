package ptx

import (
	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// integer translates arithmetic on integers or on Bools.
func (f *function) integer(v *kir.Value) string {
	t, x, y := v.Type, v.Args[0], v.Args[len(v.Args)-1]
	c := classOf(t)
	switch {
	case v.Op == kir.Neg:
		return f.wrap(f.set(f.result(v), "neg."+held(t.Signed()), f.register(x)), t)
	case v.Op == kir.Shl:
		return f.wrap(f.set(f.result(v), "shl."+c.String(), f.operand(x), f.low(y)), t)
	case v.Op == kir.Shr && c == b64:
		return f.shiftRight64(v)
	case v.Op == kir.Shr:
		return f.set(f.result(v), "shr."+held(t), f.operand(x), f.low(y))
	case v.Op == kir.Mul && c == b64:
		return f.multiply64(f.result(v), x, y)
	case v.Op == kir.Or && gen.IsRotation64(x, y):
		return f.rotate64(v, x.Args[0], x.Args[1].Int())
	case v.Op == kir.Quo, v.Op == kir.Mod:
		return f.divide(v)
	case v.Op == kir.Clz:
		return f.count(v, "clz.", f.register(x))
	case v.Op == kir.Ctz:
		return f.count(v, "clz.", f.compute(c, "brev."+c.String(), f.register(x)))
	case v.Op == kir.PopCount:
		return f.count(v, "popc.", f.register(x))
	}
	return f.plain(v)
}

// wrap extends the low bits of the register r over the rest, if t is narrower than it, and returns r.
func (f *function) wrap(r string, t kir.Type) string {
	if t.IsInteger() && t.Size() < 4 {
		f.emit("cvt."+held(t)+"."+stored(t), r, r)
	}
	return r
}

// low returns the low 32 bits of the integer v.
func (f *function) low(v *kir.Value) string {
	switch {
	case v.Op == kir.Const:
		return number(kir.I32.Wrap(v.Int()))
	case v.Type.Size() < 8:
		return f.register(v)
	case v.Op == kir.Convert && v.Args[0].Type.IsInteger():
		return f.low(v.Args[0])
	case v.Op == kir.Builtin:
		return f.compute(b32, "mov.u32", specials[v.Place()])
	case v.Op == kir.Shr && v.Args[1].IsConst(32):
		_, high := f.halves(f.register(v.Args[0]))
		return high
	}
	return f.compute(b32, "cvt.u32.u64", f.register(v))
}

// multiply64 sets r to the product of two integers of 64 bits. The hardware multiplies 32 at a time.
func (f *function) multiply64(r string, x, y *kir.Value) string {
	if t, ok := gen.ExtendedFrom(x, y); ok {
		return f.set(r, "mul.wide."+held(t), f.low(x), f.low(y))
	}
	if n, ok := y.Log2(); ok {
		return f.set(r, "shl.b64", f.operand(x), number(n))
	}
	return f.set(r, "mul.lo.s64", f.operand(x), f.operand(y))
}

// shiftRight64 computes each half of the result by itself, which takes the same two instructions of the hardware.
//
// NVIDIA's assembler, in CUDA 12.6 and 13.0, turns x<<k ± x>>(64-k) into a rotation even where it is a difference or the right shift
// is arithmetic. It may find that pattern only after unrolling and folding, so no sum is ever given the result of a shift of 64 bits.
func (f *function) shiftRight64(v *kir.Value) string {
	x, count := f.register(v.Args[0]), f.low(v.Args[1])
	low := f.compute(b32, "cvt.u32.u64", f.compute(b64, "shr."+held(v.Type), x, count))
	_, high := f.halves(x)
	high = f.compute(b32, "shr."+held(kir.Integer(4, v.Type.IsSigned())), high, count) // a count above 32 is taken as 32
	return f.set(f.result(v), "mov.b64", vector(low, high))
}

// rotate64 translates v, which is x rotated left by k, to two funnel shifts.
func (f *function) rotate64(v, x *kir.Value, k int64) string {
	low, high := f.halves(f.register(x))
	if k >= 32 {
		low, high = high, low
	}
	funnel := func(below, above string) string { return f.compute(b32, "shf.l.wrap.b32", below, above, number(k%32)) }
	return f.set(f.result(v), "mov.b64", vector(funnel(high, low), funnel(low, high)))
}

// count translates v to an instruction that counts bits of the register x, and whose result has 32 whatever x has.
func (f *function) count(v *kir.Value, opcode, x string) string {
	if classOf(v.Type) == b32 {
		return f.set(f.result(v), opcode+"b32", x)
	}
	return f.set(f.result(v), "cvt.u64.u32", f.compute(b32, opcode+"b64", x))
}

// divide translates a Quo or a Mod. The instructions leave open what a divisor of 0 gives, and the least integer divided by -1.
func (f *function) divide(v *kir.Value) string {
	t, c := v.Type, classOf(v.Type)
	x, y := f.register(v.Args[0]), f.register(v.Args[1])
	opcode, instead := "rem.", "0"
	if v.Op == kir.Quo {
		opcode, instead = "div.", f.compute(c, "mul.lo."+held(t), x, y)
	}
	var special, usual string
	if t.IsSigned() {
		special = f.compute(pred, "setp.le."+held(t.Unsigned()), f.compute(c, "add."+held(t), y, "1"), "1")
	} else {
		special = f.compute(pred, "setp.eq."+held(t), y, "0")
	}
	if c == b64 {
		usual = f.divide64(opcode, t, x, y)
	} else {
		usual = f.compute(c, opcode+held(t), x, y)
	}
	return f.wrap(f.set(f.result(v), "selp."+held(t), instead, usual, special), t)
}

// divide64 divides in 32 bits where both operands fit, which takes a quarter of the instructions.
func (f *function) divide64(opcode string, t kir.Type, x, y string) string {
	r, long, end := f.temporary(b64), f.name("long"), f.name("end")
	lowX, highX := f.halves(x)
	lowY, highY := f.halves(y)
	f.emit(f.isSet(f.compute(b32, "or.b32", highX, highY))+"bra", long)
	f.set(r, "cvt.u64.u32", f.compute(b32, opcode+"u32", lowX, lowY))
	f.emit("bra", end)
	f.label(long)
	f.set(r, opcode+held(t), x, y)
	f.label(end)
	return r
}
