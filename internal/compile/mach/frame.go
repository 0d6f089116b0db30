package mach

import (
	"cmp"
	"slices"
)

// A Frame is a function's part of the stack. It starts at the stack pointer, which is a multiple of [Alignment].
type Frame struct {
	// Size is a multiple of [Alignment] too. The last [LinkBytes] are for the return address.
	Size int

	IsKernel                 bool
	arguments, argumentBytes int // where a kernel keeps what it was called with
}

// OnStack returns the address so many bytes above the stack pointer.
func OnStack(offset int) Address { return Address{Area: Stack, Disp: int32(offset)} }

// CopyArguments returns the instructions with which a kernel copies what it was called with into its frame, so that no register is
// needed to reach that. The first of the registers has the address of the arguments.
func (f *Frame) CopyArguments(isa ISA, regs ...Reg) (insts []Inst) {
	if !f.IsKernel {
		return nil
	}
	for i, r := range regs[1:] {
		insts = append(insts, isa.Move(General, 8, InMemory, r, OnStack(f.arguments+8*i)))
	}
	const step = 16
	through := Physical(Vector, 0)
	for next := 0; next < f.argumentBytes; next += step {
		offset := min(next, f.argumentBytes-step)
		insts = append(insts,
			isa.Move(Vector, step, through, InMemory, Address{Base: regs[0], Disp: int32(offset)}),
			isa.Move(Vector, step, InMemory, through, OnStack(f.arguments+argumentsAt+offset)))
	}
	return insts
}

// LinkBytes is the room that a frame has for the return address.
const LinkBytes = 16

// makeFrame decides where variables are stored, lays out the frame, and makes the addresses in it relative to the stack pointer.
func (f *function) makeFrame() {
	f.placeSpills()
	f.arguments = roundUp(f.outgoing, 16)
	end := f.arguments
	if f.IsKernel {
		f.argumentBytes = f.code.Size
		end += argumentsAt + f.argumentBytes
	}
	localsAt := roundUp(f.assignSlots(end), Alignment)
	f.Size = roundUp(localsAt+f.locals+LinkBytes, Alignment)
	f.stack = f.Size + f.calls
	starts := [...]int{outgoing: 0, incoming: f.Size, arguments: f.arguments, locals: localsAt}
	for _, b := range f.blocks {
		for i := range b.insts {
			switch at := &b.insts[i].Mem; {
			case at.Area == slot:
				*at = Address{Area: Stack, Disp: f.variable(Reg(at.Disp)).slotAt}
			case at.Area > Stack:
				at.Area, at.Disp = Stack, at.Disp+int32(starts[at.Area])
			}
		}
	}
}

// placeSpills stores each variable either wherever it leaves a register, or once where it is defined, whichever runs less often.
// It also drops the copies that have turned out to be needless.
func (f *function) placeSpills() {
	atDefinition := func(r Reg) bool { return r != None && f.variable(r).spills >= f.variable(r).block.weight }
	for _, b := range f.blocks {
		insts := make([]Inst, 0, len(b.insts))
		store := func(r, p Reg) {
			insts = append(insts, f.isa.Move(p.Class(), f.variable(r).bytes, InMemory, p, slotOf(r)))
		}
		for _, phi := range b.phis {
			if atDefinition(phi) {
				store(phi, b.entry.find(f.variable(phi).class, phi))
			}
		}
		for _, in := range b.insts {
			if in.Op == spill {
				if r := Reg(in.Mem.Disp); !atDefinition(r) {
					store(r, in.Src[0])
				}
				continue
			}
			if in.Traits&Copies == 0 || in.Dst != in.Src[0] {
				insts = append(insts, in)
			}
			if atDefinition(in.defines) {
				store(in.defines, in.Dst)
			}
		}
		b.insts = insts
	}
}

// assignSlots gives a place from start on to each variable that needs one, and returns their end. Variables of one size share a slot
// if their lifetimes are apart.
func (f *function) assignSlots(start int) (end int) {
	var stored []*variable
	for i := range f.vars {
		if v := &f.vars[i]; v.spills > 0 || v.home != nil && v.home.Area == slot {
			stored = append(stored, v)
		}
	}
	// Small ones come first, where addresses are shorter.
	slices.SortStableFunc(stored, func(x, y *variable) int { return cmp.Or(x.bytes-y.bytes, x.from-y.from) })
	var owners []*variable // the latest of each slot of the current size
	end = start
	for _, v := range stored {
		if len(owners) > 0 && owners[0].bytes != v.bytes {
			owners = nil
		}
		if i := slices.IndexFunc(owners, func(owner *variable) bool { return owner.to < v.from }); i >= 0 {
			v.slotAt, owners[i] = owners[i].slotAt, v
			continue
		}
		v.slotAt, owners = int32(roundUp(end, v.bytes)), append(owners, v)
		end = int(v.slotAt) + v.bytes
	}
	return end
}
