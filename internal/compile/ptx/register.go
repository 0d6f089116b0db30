package ptx

import (
	"fmt"
	"strconv"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// A class is a kind of register. Registers hold bits, and each instruction says as what type it takes them.
//
// An integer of under 32 bits is held in 32, extended as its type is. The hardware has no narrower registers,
// and the assembler has been seen to forget that arithmetic wraps in those of PTX.
type class uint8

const (
	pred class = iota
	b32
	b64
	b128
	classes
)

var classInfo = [classes]struct{ typ, prefix string }{
	pred: {"pred", "%p"}, b32: {"b32", "%r"}, b64: {"b64", "%rd"}, b128: {"b128", "%rq"},
}

func (c class) String() string { return classInfo[c].typ }

func classOf(t kir.Type) class {
	switch {
	case t == kir.Bool:
		return pred
	case t.Size() == 8:
		return b64
	}
	return b32
}

var typeNames = [...]struct{ held, stored string }{
	kir.Bool: {"pred", "u8"}, kir.Ptr: {"u64", "u64"}, kir.F32: {"f32", "f32"}, kir.F64: {"f64", "f64"},
	kir.I8: {"s32", "s8"}, kir.I16: {"s32", "s16"}, kir.I32: {"s32", "s32"}, kir.I64: {"s64", "s64"},
	kir.U8: {"u32", "u8"}, kir.U16: {"u32", "u16"}, kir.U32: {"u32", "u32"}, kir.U64: {"u64", "u64"},
}

// held returns the name of the type that a t has in a register, and stored that of the one that it has in memory.
func held(t kir.Type) string   { return typeNames[t].held }
func stored(t kir.Type) string { return typeNames[t].stored }

// heldAs returns the type of what the register of v holds. An address in shared memory has 32 bits.
func (f *function) heldAs(v *kir.Value) kir.Type {
	if v.Type == kir.Ptr && f.spaceOf(v) == shared {
		return kir.U32
	}
	return v.Type
}

func (f *function) temporary(c class) string {
	f.numbered[c]++
	return classInfo[c].prefix + strconv.Itoa(f.numbered[c]-1)
}

// result returns a new register for v, which has the name of its variable, if it has one.
func (f *function) result(v *kir.Value) string {
	c := classOf(f.heldAs(v))
	if v.Name == "" {
		return f.temporary(c)
	}
	name := "%" + f.name(v.Name)
	f.named[c] = append(f.named[c], name)
	return name
}

// bind gives a statement or a Phi its register, and returns that.
func (f *function) bind(v *kir.Value) string {
	f.registers.Set(v, f.result(v))
	return f.registers.Get(v)
}

// register returns the register that holds v. The first call for a pure value translates it: at its place, or else on the path of
// a failure, if only that needs it.
func (f *function) register(v *kir.Value) string {
	if v.Op == kir.Const && isLongLiteral(v) {
		return f.compute(b64, "ld.const.f64", at(f.constant(v), 0))
	}
	if v.Op == kir.Const {
		return f.compute(classOf(v.Type), "mov."+held(v.Type), literal(v))
	}
	if r := f.registers.Get(v); r != "" {
		return r
	}
	out := f.out
	switch {
	case f.failing:
		f.private = append(f.private, v)
	case v.Op.Leaf():
		f.out = f.entry
	default:
		f.out = f.places.Get(v)
	}
	r := f.value(v)
	f.registers.Set(v, r)
	f.out = out
	return r
}

// operand returns v for an instruction of its own type, which can take a constant as it is.
func (f *function) operand(v *kir.Value) string {
	if v.Op == kir.Const && v.Type != kir.Bool && !isLongLiteral(v) {
		return literal(v)
	}
	return f.register(v)
}

func (f *function) operands(values []*kir.Value) []string {
	all := make([]string, len(values))
	for i, v := range values {
		all[i] = f.operand(v)
	}
	return all
}

func literal(v *kir.Value) string {
	switch v.Type {
	case kir.F32:
		return fmt.Sprintf("0f%08X", uint32(v.Int()))
	case kir.F64:
		return fmt.Sprintf("0d%016X", uint64(v.Int()))
	}
	return number(v.Int())
}

// isLongLiteral reports whether the constant v is an F64 that an instruction has no room for, which holds only the upper half of one.
// The assembler would make it in two instructions, and loads it from constant memory in one.
func isLongLiteral(v *kir.Value) bool {
	return v.Type == kir.F64 && uint32(v.Int()) != 0
}

func floatLiteral(t kir.Type, x float64) string { return literal(kir.NewBuilder().Float(t, x)) }

// signBit returns that of a float of type t, extended to 64 bits.
func signBit(t kir.Type) int64 { return -1 << (t.Bits() - 1) }

func number[T int | int64](n T) string { return strconv.FormatInt(int64(n), 10) }

// guard returns the prefix of an instruction that runs only if the condition c is as wanted.
func (f *function) guard(c *kir.Value, wanted bool) string {
	if c.Op == kir.Not {
		c, wanted = c.Args[0], !wanted
	}
	if wanted {
		return "@" + f.condition(c) + " "
	}
	return "@!" + f.condition(c) + " "
}

// condition returns the register of a Bool that chooses. Integers are compared again at each such use: a thread has only seven
// predicates, and the assembler packs the rest into the bits of a register, at several instructions for each.
func (f *function) condition(c *kir.Value) string {
	if c.Op.Compares() && c.Args[0].Type.IsInteger() {
		return f.compare(c)
	}
	return f.register(c)
}

// when returns the prefix of an instruction that runs only if a comparison, such as "lt.f32", holds.
func (f *function) when(comparison, x, y string) string {
	return "@" + f.compute(pred, "setp."+comparison, x, y) + " "
}

// halves returns the low and the high 32 bits of a register of 64.
func (f *function) halves(r string) (low, high string) {
	low, high = f.temporary(b32), f.temporary(b32)
	f.emit("mov.b64", vector(low, high), r)
	return low, high
}
