package spirv

import (
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/spirv/spv"
	"github.com/grainhpc/grain/internal/compile/target"
)

// A format describes a type of float, and names the features that a target may lack for it.
type format struct {
	fraction, bias                  int64 // the bits of the first
	atomicAdd, rounding, subnormals target.Features
	atomicCapability                spv.Capability
}

var formats = map[kir.Type]format{
	kir.F32: {23, 127, target.AtomicAdd32, target.Rounding32, target.Subnormals32, spv.CapabilityAtomicFloat32AddEXT},
	kir.F64: {52, 1023, target.AtomicAdd64, target.Rounding64, target.Subnormals64, spv.CapabilityAtomicFloat64AddEXT},
}

var typeCapabilities = map[kir.Type]spv.Capability{
	kir.U8: spv.CapabilityInt8, kir.U16: spv.CapabilityInt16, kir.U64: spv.CapabilityInt64, kir.F64: spv.CapabilityFloat64,
}

// held returns the type that stands for t. Integers and pointers are unsigned, since each instruction says how it takes them.
func held(t kir.Type) kir.Type {
	if t.IsInteger() || t == kir.Ptr {
		return t.Unsigned()
	}
	return t
}

// stored returns the type that a t has in memory.
func stored(t kir.Type) kir.Type {
	if t == kir.Bool {
		return kir.U8
	}
	return held(t)
}

func (m *module) typ(t kir.Type) spv.ID {
	if t = held(t); m.types[t] != 0 {
		return m.types[t]
	}
	if c, ok := typeCapabilities[t]; ok {
		m.Require(c)
	}
	switch {
	case t == kir.Void:
		m.types[t] = m.Global(spv.OpTypeVoid, 0)
	case t == kir.Bool:
		m.types[t] = m.Global(spv.OpTypeBool, 0)
	case t.IsFloat():
		m.types[t] = m.Global(spv.OpTypeFloat, 0, spv.Word(t.Bits()))
	default:
		m.types[t] = m.Global(spv.OpTypeInt, 0, spv.Word(t.Bits()), spv.Word(0))
	}
	return m.Name(m.types[t], t.String())
}

// vector returns the type of n values of type t, which is t's own if there is one.
func (m *module) vector(t kir.Type, n int) spv.ID {
	if n == 1 {
		return m.typ(t)
	}
	return m.Name(m.Unique(spv.OpTypeVector, 0, m.typ(t), spv.Word(n)), held(t).String()+"x"+string(rune('0'+n)))
}

func (m *module) pointerTo(class spv.StorageClass, typ spv.ID) spv.ID {
	return m.Name(m.Unique(spv.OpTypePointer, 0, class, typ), "ptr")
}

// A member is one of a block.
type member struct {
	typ    spv.ID
	offset int
}

// block declares a struct whose layout in memory is given.
func (m *module) block(members ...member) spv.ID {
	id := m.Name(m.NewID(), "block")
	m.Decorate(id, spv.DecorationBlock)
	types := make([]spv.Operand, len(members))
	for i, x := range members {
		types[i] = x.typ
		m.DecorateMember(id, i, spv.DecorationOffset, spv.Word(x.offset))
	}
	return m.Globals.Define(spv.OpTypeStruct, 0, id, types...)
}

// constant returns the one of type t that has the low bits of x.
func (m *module) constant(t kir.Type, x int64) spv.ID {
	switch {
	case t != kir.Bool:
		return m.Unique(spv.OpConstant, m.typ(t), spv.Number{Bits: uint64(t.Unsigned().Wrap(x)), Width: t.Bits(), Float: t.IsFloat()})
	case x != 0:
		return m.Name(m.Unique(spv.OpConstantTrue, m.typ(t)), "true")
	}
	return m.Name(m.Unique(spv.OpConstantFalse, m.typ(t)), "false")
}

// word returns a constant of 32 bits.
func (m *module) word(x int) spv.ID { return m.constant(kir.U32, int64(x)) }

// real returns a constant float.
func (m *module) real(t kir.Type, x float64) spv.ID {
	return m.constant(t, kir.NewBuilder().Float(t, x).Int())
}

// signBit returns that of a t, extended to 64 bits.
func signBit(t kir.Type) int64 { return -1 << (t.Bits() - 1) }
