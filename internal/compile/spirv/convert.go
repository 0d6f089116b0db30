package spirv

import (
	"math"

	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/spirv/spv"
)

var (
	toFloat   = [...]spv.Op{spv.OpConvertUToF, spv.OpConvertSToF}
	toInteger = [...]spv.Op{spv.OpConvertFToU, spv.OpConvertFToS}
)

// convert marks each conversion of floats as exact, or else Mesa takes one from an integer and back to change nothing.
func (f *function) convert(to kir.Type, x *kir.Value) spv.ID {
	switch from := x.Type; {
	case from == kir.Bool && to.IsFloat():
		return f.choose(to, f.id(x), f.real(to, 1), f.real(to, 0))
	case from == kir.Bool:
		return f.choose(to, f.id(x), f.constant(to, 1), f.constant(to, 0))
	case from.IsFloat() && to.IsFloat():
		return f.exact(f.compute(spv.OpFConvert, to, f.id(x)))
	case from.IsFloat():
		return f.resize(to, to.Truncation(), f.truncate(to.Truncation(), from, f.id(x)))
	case to.IsFloat():
		if narrow, ok := gen.ExtendedFrom(x); ok && (from.IsSigned() || narrow == kir.U32) {
			return f.exact(f.compute(bySign(toFloat, narrow), to, f.low(x)))
		}
		return f.exact(f.compute(bySign(toFloat, from), to, f.id(x)))
	case to.Size() == 4:
		return f.low(x)
	}
	return f.resize(to, x.Type, f.id(x))
}

// truncate converts a float to an integer. One that does not fit gives only the top bit.
// The instruction's result is then undefined, so a driver could pass a check of it as an index, and go on to use another number.
func (f *function) truncate(to, from kir.Type, x spv.ID) spv.ID {
	var fits spv.ID
	if to.IsSigned() {
		fits = f.test(spv.OpFOrdLessThan, f.abs(from, x), f.real(from, math.Ldexp(1, to.Bits()-1)))
	} else {
		fits = f.test(spv.OpLogicalAnd, f.test(spv.OpFOrdLessThan, f.real(from, -1), x), f.test(spv.OpFOrdLessThan, x, f.real(from, 1<<64)))
	}
	return f.choose(to, fits, f.exact(f.compute(bySign(toInteger, to), to, x)), f.constant(to, signBit(to)))
}

// resize converts between integers.
func (f *function) resize(to, from kir.Type, x spv.ID) spv.ID {
	switch {
	case to.Size() == from.Size():
		return x
	case to.Size() > from.Size() && from.IsSigned():
		return f.compute(spv.OpSConvert, to, x)
	}
	return f.compute(spv.OpUConvert, to, x)
}

// bitcast takes the bits of a Neg or an Abs from those of its operand, since the instructions may do anything to the sign of a NaN.
func (f *function) bitcast(to kir.Type, x *kir.Value) spv.ID {
	switch {
	case to.IsInteger() && x.Type.IsFloat() && x.Op == kir.Neg:
		return f.with(spv.OpBitwiseXor, to, f.bitcast(to, x.Args[0]), signBit(to))
	case to.IsInteger() && x.Op == kir.Abs:
		return f.with(spv.OpBitwiseAnd, to, f.bitcast(to, x.Args[0]), ^signBit(to))
	}
	return f.reinterpret(to, x.Type, f.id(x))
}

// reinterpret returns the bits of x as another type of the same size.
func (f *function) reinterpret(to, from kir.Type, x spv.ID) spv.ID {
	if held(to) == held(from) {
		return x
	}
	return f.compute(spv.OpBitcast, to, x)
}

// storable returns x in the form that memory has.
func (f *function) storable(x *kir.Value) spv.ID {
	if x.Type == kir.Bool {
		return f.convert(kir.U8, x)
	}
	return f.id(x)
}

// fromStored is the reverse of storable.
func (f *function) fromStored(t kir.Type, x spv.ID) spv.ID {
	if t == kir.Bool {
		return f.isSet(kir.U8, x)
	}
	return x
}

// bits returns those that x has in memory, as an unsigned integer.
func (f *function) bits(x *kir.Value) spv.ID {
	return f.reinterpret(x.Type.Unsigned(), stored(x.Type), f.storable(x))
}

// fromBits is the reverse of bits.
func (f *function) fromBits(t kir.Type, x spv.ID) spv.ID {
	return f.fromStored(t, f.reinterpret(stored(t), t.Unsigned(), x))
}
