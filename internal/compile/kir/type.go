package kir

import "math"

// A Type is that of a scalar or of a vector. Until the pass split, all of a kernel's vectors have the same number of lanes, its Width.
// After it a vector has as many as a register has room for at 64 bits each, and a long one has twice as many, of at most 32.
// The size and the kind of a vector are those of a lane.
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

	vectorBit Type = 1 << 7
	longBit   Type = 1 << 6
)

type typeKind uint8

const (
	other typeKind = iota
	signed
	unsigned
	float
)

var types = [...]struct {
	name string
	size int
	kind typeKind
}{
	Void: {"void", 0, other}, Bool: {"bool", 1, other}, Ptr: {"ptr", 8, other},
	I8: {"i8", 1, signed}, I16: {"i16", 2, signed}, I32: {"i32", 4, signed}, I64: {"i64", 8, signed},
	U8: {"u8", 1, unsigned}, U16: {"u16", 2, unsigned}, U32: {"u32", 4, unsigned}, U64: {"u64", 8, unsigned},
	F32: {"f32", 4, float}, F64: {"f64", 8, float},
}

// Vector returns the type of a vector of t.
func (t Type) Vector() Type { return t | vectorBit }

// IsVector reports whether t is the type of a vector.
func (t Type) IsVector() bool { return t&vectorBit != 0 }

// IsMask reports whether t is the type of a vector of Bool.
func (t Type) IsMask() bool { return t.IsVector() && t.Lane() == Bool }

// Lanes returns how many t has after the pass split, where a register has so many bytes.
func (t Type) Lanes(registerBytes int) int {
	switch {
	case t.IsLong():
		return registerBytes / 4
	case t.IsVector():
		return registerBytes / 8
	}
	return 1
}

// Long returns the type of a long vector of the lanes of t.
func (t Type) Long() Type { return t | vectorBit | longBit }

// IsLong reports whether t is the type of a long vector.
func (t Type) IsLong() bool { return t&longBit != 0 }

// Lane returns the type of a lane of t, or t if that is a scalar.
func (t Type) Lane() Type { return t &^ (vectorBit | longBit) }

// Like returns t, as a vector if u is one.
func (t Type) Like(u Type) Type { return t | u&(vectorBit|longBit) }

func (t Type) String() string {
	switch {
	case t.IsLong():
		return t.Lane().String() + "vv"
	case t.IsVector():
		return t.Lane().String() + "v"
	}
	return types[t].name
}

// Size is the type's size in bytes.
func (t Type) Size() int { return types[t.Lane()].size }

// Bits is the type's size in bits.
func (t Type) Bits() int { return 8 * t.Size() }

// IsInteger reports whether t is a signed or an unsigned integer.
func (t Type) IsInteger() bool { return t.IsSigned() || types[t.Lane()].kind == unsigned }

// IsSigned reports whether t is a signed integer.
func (t Type) IsSigned() bool { return types[t.Lane()].kind == signed }

// IsFloat reports whether t is a floating-point type.
func (t Type) IsFloat() bool { return types[t.Lane()].kind == float }

// Integer returns the type of the integers that have the given bytes and sign.
func Integer(size int, signed bool) Type {
	if signed {
		return [...]Type{1: I8, 2: I16, 4: I32, 8: I64}[size]
	}
	return [...]Type{1: U8, 2: U16, 4: U32, 8: U64}[size]
}

// Unsigned returns the unsigned integer of t's size.
func (t Type) Unsigned() Type { return Integer(t.Size(), false).Like(t) }

// Signed returns the signed integer of t's size.
func (t Type) Signed() Type { return Integer(t.Size(), true).Like(t) }

// Truncation returns the type through which a float is converted to the integer t, as Go does on amd64.
func (t Type) Truncation() Type {
	switch t {
	case U64:
		return t
	case U32, I64:
		return I64
	}
	return I32
}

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
