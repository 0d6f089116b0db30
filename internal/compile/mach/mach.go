// Package mach turns a placed kernel into machine code. It does all that is the same for every processor, and asks an [ISA] for the rest.
//
// The steps are these, each in the file of its name:
//
//	lower      makes blocks of instructions from kir's statements. Their operands are variables, each of which is assigned once
//	prune      drops the instructions that nothing uses, and folds loads into those that do
//	liveness   numbers the instructions, and finds where each variable is used
//	allocate   gives the variables registers, in one walk; merge joins its paths
//	frame      gives stack slots to the variables that left their registers
//	layout     orders the blocks
//	assemble   encodes them
//
// A kernel's code is position-independent, starts at its entry, and must be loaded at the start of a page. It is called as
//
//	entry(arguments, group, groups, yield)
//
// with the stack pointer at a multiple of [Alignment]. Yield is a routine that gives up the core. No call preserves any register.
package mach

import (
	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// Alignment is the size of the largest register, and of a cache line.
const Alignment = 64

// An ISA is an instruction set, at one level of features.
type ISA interface {
	// Registers returns those of a class that variables can have, in the order in which to use them.
	Registers(Class) []Reg
	// Storage returns the class of the register that holds a value of a type, and how many of its bytes must be kept.
	Storage(kir.Type) (_ Class, bytes int)

	// Select emits the instructions for a constant, a pure value or a statement that holds no block and does not jump.
	// It returns the variable that has the result, if there is one.
	Select(*Builder, *kir.Value) Reg
	// Settle returns a variable that has a value in the form that a phi of its type has, where an instruction set knows several.
	Settle(*Builder, *kir.Value) Reg
	// Test emits instructions after which the condition holds exactly if the scalar Bool does.
	Test(*Builder, *kir.Value) Condition

	// Move copies bytes between registers of a class. One of the two may be [InMemory], at the address. It leaves the flags alone.
	Move(_ Class, bytes int, dst, src Reg, at Address) Inst
	// AddressOf computes an address that involves no variable. It leaves the flags alone.
	AddressOf(Address) Inst
	// Jump goes to a block if the condition holds, which may be [Always].
	Jump(Condition, *Block) Inst
	// Call calls the function that starts at a block, or if that is nil, the one whose address is in a register.
	Call(*Block, Reg) Inst

	// Enter makes a frame, and Leave gives it up and returns.
	Enter(*Frame) []Inst
	Leave(*Frame) []Inst

	// Encode appends an instruction to code. If it refers to a block or a constant, target is the offset of that. An offset
	// beyond the instruction may be a guess, which is corrected later, so the length of the encoding must not depend on it.
	Encode(code []byte, in *Inst, target int) []byte
	// Pad appends so many bytes of instructions that do nothing.
	Pad(code []byte, bytes int) []byte
	// Format returns an instruction as an assembler would take it.
	Format(*Inst) string
}

// Kernel translates k, which has been placed and has only ops that the instruction set has.
func Kernel(k *kir.Func, isa ISA, opts gen.Options) *gen.Code {
	p := &program{isa: isa, code: gen.NewCode(), functions: map[*kir.Func]*function{}, constants: map[string]int32{}}
	var order []*function
	for _, f := range append(k.Callees(), k) {
		fn := p.lower(f, f == k)
		fn.prune()
		fn.liveness()
		fn.allocate()
		fn.makeFrame()
		p.functions[f], order = fn, append([]*function{fn}, order...)
	}
	p.code.Stack = order[0].stack
	p.assemble(order, opts.Listed)
	return p.code
}

// A program is a kernel and the functions that it calls.
type program struct {
	isa       ISA
	code      *gen.Code
	functions map[*kir.Func]*function

	pool      []byte
	constants map[string]int32 // their offsets in the pool
}

// constant returns the address of some bytes in the pool. They are aligned to their size, if that is a power of two.
func (p *program) constant(data string) Address {
	offset, ok := p.constants[data]
	if !ok {
		align := max(8, min(len(data)&-len(data), Alignment))
		p.pool = append(p.pool, make([]byte, roundUp(len(p.pool), align)-len(p.pool))...)
		offset = int32(len(p.pool))
		p.pool, p.constants[data] = append(p.pool, data...), offset
	}
	return Address{Area: Pool, Disp: offset}
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
