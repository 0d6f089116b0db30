package spirv

import (
	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/spirv/spv"
)

// An instruction is the one that an op is, for each kind of operand. That for unsigned integers serves signed ones that have none.
type instruction struct{ unsigned, signed, float, boolean spv.Op }

// The comparisons of floats are false for NaN.
var instructions = map[kir.Op]instruction{
	kir.Add:   {unsigned: spv.OpIAdd, float: spv.OpFAdd},
	kir.Sub:   {unsigned: spv.OpISub, float: spv.OpFSub},
	kir.Mul:   {unsigned: spv.OpIMul, float: spv.OpFMul},
	kir.Neg:   {unsigned: spv.OpSNegate, float: spv.OpFNegate},
	kir.And:   {unsigned: spv.OpBitwiseAnd, boolean: spv.OpLogicalAnd},
	kir.Or:    {unsigned: spv.OpBitwiseOr, boolean: spv.OpLogicalOr},
	kir.Xor:   {unsigned: spv.OpBitwiseXor, boolean: spv.OpLogicalNotEqual},
	kir.Not:   {boolean: spv.OpLogicalNot},
	kir.Shl:   {unsigned: spv.OpShiftLeftLogical},
	kir.Shr:   {unsigned: spv.OpShiftRightLogical, signed: spv.OpShiftRightArithmetic},
	kir.Eq:    {unsigned: spv.OpIEqual, float: spv.OpFOrdEqual, boolean: spv.OpLogicalEqual},
	kir.Lt:    {unsigned: spv.OpULessThan, signed: spv.OpSLessThan, float: spv.OpFOrdLessThan},
	kir.Le:    {unsigned: spv.OpULessThanEqual, signed: spv.OpSLessThanEqual, float: spv.OpFOrdLessThanEqual},
	kir.Below: {unsigned: spv.OpULessThan},
}

// opcode returns the instruction for an op whose operands have the type t.
func opcode(op kir.Op, t kir.Type) spv.Op {
	in := instructions[op]
	switch {
	case t.IsFloat():
		in.unsigned = in.float
	case t == kir.Bool:
		in.unsigned = in.boolean
	case t.IsSigned() && in.signed != 0:
		in.unsigned = in.signed
	}
	if in.unsigned == 0 {
		panic("spirv: cannot translate " + op.String() + " of " + t.String())
	}
	return in.unsigned
}

// value translates a pure value.
func (f *function) value(v *kir.Value) spv.ID {
	switch {
	case v.Op.Leaf():
		return f.leaf(v)
	case v.Op.Transparent():
		return f.id(v.Args[0])
	case v.Op.Compares():
		return f.compare(v)
	case v.Op == kir.Select:
		return f.choose(v.Type, f.id(v.Args[0]), f.alternative(v.Args[1]), f.alternative(v.Args[2]))
	case v.Op == kir.Offset:
		return f.offset(v)
	case v.Op == kir.Convert:
		return f.convert(v.Type, v.Args[0])
	case v.Op == kir.Bitcast:
		return f.bitcast(v.Type, v.Args[0])
	case v.Type.IsFloat():
		return f.float(v)
	}
	return f.integer(v)
}

func (f *function) compare(v *kir.Value) spv.ID {
	x, y := v.Args[0], v.Args[1]
	narrow, ok := gen.ExtendedFrom(x, y)
	if !ok {
		return f.test(opcode(v.Op, x.Type), f.id(x), f.id(y))
	}
	if !x.Type.IsSigned() { // extending the sign keeps both orders of 32 bits, and extending with zeros makes both the unsigned one
		narrow = kir.U32
	}
	return f.test(opcode(v.Op, narrow), f.low(x), f.low(y))
}

// offset translates an Offset. A driver makes one instruction of the product and the sum, if the index is extended from 32 bits.
func (f *function) offset(v *kir.Value) spv.ID {
	p, i, scale := f.id(v.Args[0]), v.Args[1], int64(v.Bytes())
	switch {
	case i.Op == kir.Const:
		return f.with(spv.OpIAdd, kir.Ptr, p, i.Int()*scale)
	case scale == 1:
		return f.compute(spv.OpIAdd, kir.Ptr, p, f.id(i))
	}
	return f.compute(spv.OpIAdd, kir.Ptr, p, f.with(spv.OpIMul, kir.I64, f.id(i), scale))
}
