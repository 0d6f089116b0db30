package ptxsim

import (
	"math"
	"slices"
)

// A scalar is a type of PTX.
type scalar struct {
	bits       int
	float      bool
	mask, sign uint64 // of its bits, and of the sign's if it is a signed integer
}

func unsigned(bits int) scalar { return scalar{bits: bits, mask: ^uint64(0) >> max(64-bits, 0)} }

func signed(bits int) scalar {
	t := unsigned(bits)
	t.sign = 1 << (bits - 1)
	return t
}

func floating(bits int) scalar {
	t := unsigned(bits)
	t.float = true
	return t
}

var scalars = map[string]scalar{
	"pred": unsigned(1), "f32": floating(32), "f64": floating(64),
	"b8": unsigned(8), "b32": unsigned(32), "b64": unsigned(64), "b128": unsigned(128),
	"u8": unsigned(8), "u16": unsigned(16), "u32": unsigned(32), "u64": unsigned(64),
	"s8": signed(8), "s16": signed(16), "s32": signed(32), "s64": signed(64),
}

// extend returns the value in the low bits of x. A register's other bits are undefined.
func (t scalar) extend(x uint64) uint64 { return (x&t.mask ^ t.sign) - t.sign }

// less compares two integers.
func (t scalar) less(x, y uint64) bool { return x&t.mask^t.sign < y&t.mask^t.sign }

func (t scalar) toFloat(x uint64) float64 {
	if t.bits == 32 {
		return float64(math.Float32frombits(uint32(x)))
	}
	return math.Float64frombits(x)
}

func (t scalar) fromFloat(x float64) uint64 {
	if t.bits == 32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// A register is an index among a thread's.
type register int32

// These registers are set when a thread starts.
const (
	zero register = iota
	rank
	groupSize
	groupNumber
	groupCount
	firstOrdinary
)

var specials = map[string]register{"%tid.x": rank, "%ntid.x": groupSize, "%ctaid.x": groupNumber, "%nctaid.x": groupCount}

// An operand is a register plus a constant, which covers literals and addresses too.
type operand struct {
	register register
	plus     uint64
}

// An operation is an instruction that only computes a register from up to three operands.
type operation func(x, y, z uint64) uint64

// An instruction is decoded once, and then run by every thread.
type instruction struct {
	// It is skipped if the guard's lowest bit is skipIf. Without a guard that is the register zero, and 1.
	guard  register
	skipIf uint64

	// Either compute sets the first operand from the next three, or execute does all.
	compute operation
	execute func(*thread, *instruction)

	operands []operand // at least four. The elements of a vector, and the halves of a .b128, are one each
	target   int       // of a branch or a call
	fails    bool      // it is a branch to the path of a failed check
	text     string
}

// An opcode is the first word of an instruction, such as ld.global.nc.v2.b64, in its parts.
type opcode struct {
	name      string
	modifiers []string
	space     space
	typ, from scalar // from is the second type of a conversion
}

func (o opcode) has(modifier string) bool { return slices.Contains(o.modifiers, modifier) }

// variant returns the first modifier, which for most instructions says what they do.
func (o opcode) variant() string {
	if len(o.modifiers) == 0 {
		return ""
	}
	return o.modifiers[0]
}

func bit(c bool) uint64 {
	if c {
		return 1
	}
	return 0
}
