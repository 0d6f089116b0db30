package kir

import "math"

// A Type is that of a scalar.
type Type uint8

const (
	Void Type = iota
	Bool
	I8
	I16
	I32
	I64
	U8
	U16
	U32
	U64
	F32
	F64
	Ptr
)

var typeNames = [...]string{"void", "bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64", "ptr"}

func (t Type) String() string { return typeNames[t] }

// Size is the type's size in bytes.
func (t Type) Size() int { return [...]int{0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 8}[t] }

// Bits is the type's size in bits.
func (t Type) Bits() int { return 8 * t.Size() }

// IsInteger reports whether t is a signed or an unsigned integer.
func (t Type) IsInteger() bool { return I8 <= t && t <= U64 }

// IsSigned reports whether t is a signed integer.
func (t Type) IsSigned() bool { return I8 <= t && t <= I64 }

// IsFloat reports whether t is a floating-point type.
func (t Type) IsFloat() bool { return t == F32 || t == F64 }

// Unsigned returns the unsigned integer of t's size.
func (t Type) Unsigned() Type { return [...]Type{1: U8, 2: U16, 4: U32, 8: U64}[t.Size()] }

// Signed returns the signed integer of t's size.
func (t Type) Signed() Type { return t.Unsigned() - U8 + I8 }

// Wrap returns the low bits of x that t has, extended to 64 as t is.
func (t Type) Wrap(x int64) int64 {
	spare := 64 - t.Bits()
	if t.IsSigned() {
		return x << spare >> spare
	}
	return int64(uint64(x) << spare >> spare)
}

// Go returns the scalar of type t that has the given bits, for printing.
func (t Type) Go(bits uint64) any {
	switch {
	case t == Bool:
		return bits != 0
	case t == F32:
		return math.Float32frombits(uint32(bits))
	case t == F64:
		return math.Float64frombits(bits)
	case t.IsSigned():
		return t.Wrap(int64(bits))
	}
	return bits
}

// Float returns the value of a constant of a floating-point type.
func (v *Value) Float() float64 {
	if v.Type == F32 {
		return float64(math.Float32frombits(uint32(v.Aux)))
	}
	return math.Float64frombits(uint64(v.Aux))
}
