package mach

import "github.com/grainhpc/grain/internal/compile/kir"

// A Class is a kind of register.
type Class uint8

const (
	General Class = iota
	Vector        // which also hold floats
	Mask
	classes
)

// A Reg is an operand: nothing, memory, one of the processor's registers, or a variable that will be given one.
type Reg int32

const (
	None     Reg = iota
	InMemory     // the operand is at the instruction's address

	firstPhysical
	perClass      = 32
	firstVariable = firstPhysical + perClass*Reg(classes)
)

// Physical returns the register of a class that the processor knows by a number.
func Physical(c Class, number int) Reg { return firstPhysical + Reg(int(c)*perClass+number) }

// Class returns that of a physical register.
func (r Reg) Class() Class { return Class((r - firstPhysical) / perClass) }

// Number returns that of a physical register in its class.
func (r Reg) Number() int { return int((r - firstPhysical) % perClass) }

func (r Reg) isVariable() bool { return r >= firstVariable }

// An Address is Base + Index × Scale + Disp. Either register may be None.
type Address struct {
	Area        Area
	Scale       uint8
	Base, Index Reg
	Disp        int32
}

// Plus returns the address so many bytes further on.
func (a Address) Plus(bytes int) Address {
	a.Disp += int32(bytes)
	return a
}

// largestDisplacement leaves room to add the offset of a frame, or a little more.
const largestDisplacement = 1 << 28

// Displace adds count × scale bytes to the address, if that is a constant and small enough.
func (a *Address) Displace(count *kir.Value, scale int64) bool {
	small := func(x int64) bool { return -largestDisplacement < x && x < largestDisplacement }
	if count.Op != kir.Const || !small(count.Int()) || !small(scale) || !small(int64(a.Disp)+count.Int()*scale) {
		return false
	}
	a.Disp += int32(count.Int() * scale)
	return true
}

// An Area is what stands for the Base of an address that has none.
type Area uint8

const (
	Based Area = iota // it has one
	Pool              // the constants that follow the code; such an address has no Index
	Stack             // the stack pointer; the areas below become this one when the frame is laid out

	outgoing  // the arguments and then the results of a call
	incoming  // the same, as the function that is called sees them
	arguments // the kernel's copy of what it was called with
	locals
	slot // that of the variable Disp
)

// A Condition is a state of the processor's flags. Its lowest bit negates it.
type Condition uint8

// Always is the condition of a jump that has none.
const Always Condition = 0xFF

// Not returns the opposite condition.
func (c Condition) Not() Condition { return c ^ 1 }

// An Op is what an instruction does. Each instruction set has its own.
type Op interface{ String() string }

// A directive is an op that is only for the register allocator.
type directive string

func (d directive) String() string { return string(d) }

const (
	reserve directive = "reserve" // no variable may be in the registers Src until the next release
	release directive = "release"
	spill   directive = "spill" // Src[0] is stored in the slot Mem, unless that was done where the variable was defined
)

// An Inst is one instruction.
type Inst struct {
	Op     Op
	Dst    Reg
	Src    [3]Reg
	Mask   Reg // selects the lanes
	Mem    Address
	Imm    int64
	Target *Block

	Size  uint8 // of its operands, as the instruction set counts that
	Bytes uint8 // that it reads, if a source is in memory

	Tied     Sources // if there are any, Dst is the same register as one of these
	Foldable Sources // any one of these may be in memory
	Traits   Traits

	defines Reg // the variable that Dst was
}

// Sources is a set of an instruction's sources: bit i stands for Src[i].
type Sources uint8

func (s Sources) has(i int) bool { return s>>i&1 != 0 }

// Traits say what an instruction does beside computing Dst.
type Traits uint8

const (
	Effect   Traits = 1 << iota // it is needed even if Dst is not, and no load may be moved across it
	Serves                      // it is needed if the next instruction is, for which it sets the flags or a physical register
	Loads                       // the lowest Bytes of Dst are those at Mem
	Copies                      // it is needless if Dst and Src[0] are one register
	clobbers                    // it is a call
)

// Accesses reports whether one of the operands is in memory.
func (in *Inst) Accesses() bool {
	return in.Dst == InMemory || in.Src[0] == InMemory || in.Src[1] == InMemory || in.Src[2] == InMemory
}

// inputs returns all the places where the instruction may name a register that it reads. The sources come first.
func (in *Inst) inputs() [6]*Reg {
	return [...]*Reg{&in.Src[0], &in.Src[1], &in.Src[2], &in.Mask, &in.Mem.Base, &in.Mem.Index}
}

// mayFold reports whether source i can be taken from memory as the instruction now stands.
func (in *Inst) mayFold(i int) bool {
	count := 0
	for _, r := range in.inputs() {
		if *r == in.Src[i] {
			count++
		}
	}
	return in.Foldable.has(i) && count == 1 && !in.Accesses()
}

func (in *Inst) fold(i int, at Address) { in.Src[i], in.Mem, in.Tied = InMemory, at, in.Tied&^(1<<i) }
