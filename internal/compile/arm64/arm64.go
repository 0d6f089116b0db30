// Package arm64 is the instruction set A64 with NEON, as ARMv8.0 has it, for package mach.
//
// An integer of less than 64 bits leaves the rest of its register undefined, as a short vector does. A Bool is a byte that is 0 or 1.
// A mask fills its register, and each of its lanes is 0 or -1. An instruction's size is that of its operands, or of their lanes.
package arm64

import (
	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/mach"
)

const (
	vectorBytes = 16
	branchReach = 1 << 20 // of a conditional one, in bytes
)

// Kernel translates k, which has been placed and has only what [Has] allows.
func Kernel(k *kir.Func, opts gen.Options) *gen.Code {
	if code := mach.Kernel(k, isa{}, opts); len(code.Text) < branchReach {
		return code
	}
	return mach.Kernel(k, isa{far: true}, opts)
}

type isa struct {
	far bool // a conditional branch may not reach its target
}

func x(number int) mach.Reg { return mach.Physical(mach.General, number) }

// The first three hold values only inside one instruction that expands to several.
var first, second, link, sp = x(16), x(17), x(30), x(31)

// Registers leaves out those, the platform's x18, and Go's x28 and x29.
func (isa) Registers(c mach.Class) (regs []mach.Reg) {
	for n := range 32 {
		if c == mach.Vector || c == mach.General && (n < 16 || 18 < n && n < 28) {
			regs = append(regs, mach.Physical(c, n))
		}
	}
	return regs
}

func (isa) Storage(t kir.Type) (mach.Class, int) {
	switch {
	case t.IsVector():
		return mach.Vector, vectorBytes
	case t.IsFloat():
		return mach.Vector, 8
	}
	return mach.General, 8
}

func lanes(t kir.Type) int { return t.Lanes(vectorBytes) }

// sizeOf returns the size of an instruction on values of type t.
func sizeOf(t kir.Type) int {
	switch {
	case t.IsMask():
		return vectorBytes / lanes(t)
	case t.IsVector():
		return t.Size()
	}
	return max(t.Size(), 4)
}

// Has reports whether the generator takes v as it is. The pass legalize replaces what it does not.
func Has(v *kir.Value) bool {
	switch t := v.Type; v.Op {
	case kir.Div, kir.Rem:
		return t.IsFloat()
	case kir.Quo, kir.Mod:
		return t.Size() >= 4
	case kir.Shr:
		return t.Size() >= 4 || t.IsVector()
	case kir.Mul:
		_, isShift := v.Args[1].Log2()
		return !t.IsVector() || !isShift
	case kir.MulWide:
		return t.IsVector()
	case kir.PopCount, kir.LoadMasked, kir.StoreMasked:
		return false
	case kir.Min, kir.Max:
		return !t.IsVector() || t.Size() < 8
	case kir.Convert:
		from := v.Args[0].Type
		return !from.IsMask() && (t.IsFloat() == from.IsFloat() || min(t.Size(), from.Size()) >= 4)
	case kir.Select:
		return t.IsVector() == v.Args[0].Type.IsVector()
	case kir.Offset:
		return !t.IsVector() || v.Bytes() == 1
	case kir.Atomic:
		return t.IsInteger() && v.Aux != kir.UpdateMin && v.Aux != kir.UpdateMax
	case kir.CompareAndSwap:
		return t.IsInteger()
	}
	return true
}
