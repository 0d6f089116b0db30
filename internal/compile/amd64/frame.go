package amd64

import "github.com/grainhpc/grain/internal/compile/mach"

// These are the instructions that package mach asks for by name.

func (a *isa) opcode(name string) *opcode {
	o := a.table[name]
	if o == nil {
		panic("amd64: there is no instruction " + name)
	}
	return o
}

// inst returns an instruction that has the given destination.
func (a *isa) inst(name string, size int, dst mach.Reg, sources ...mach.Reg) mach.Inst {
	in := a.opcode(name).inst(size, sources...)
	in.Dst = dst
	return in
}

func (a *isa) Move(c mach.Class, bytes int, dst, src mach.Reg, at mach.Address) mach.Inst {
	name, size := "vmovups", max(bytes, xmm)
	switch {
	case c == mach.General && bytes < 4 && src == mach.InMemory:
		name, size = "movzx."+letter(bytes), 4
	case c == mach.General:
		name, size = "mov", bytes
	case c == mach.Mask:
		name = "kmovw"
	case dst != mach.InMemory && src != mach.InMemory:
		name = "vmovaps"
	case bytes <= 4:
		name = "vmovss"
	case bytes == 8:
		name = "vmovsd"
	}
	if dst == mach.InMemory {
		name += ".to"
	}
	in := a.inst(name, size, dst, src)
	switch in.Mem = at; {
	case src == mach.InMemory:
		in.Traits, in.Bytes = mach.Loads, uint8(bytes)
	case dst != mach.InMemory:
		in.Traits = mach.Copies
	}
	return in
}

func (a *isa) AddressOf(at mach.Address) mach.Inst {
	in := a.inst("lea", 8, mach.None, mach.InMemory)
	in.Mem = at
	return in
}

func (*isa) Jump(c mach.Condition, to *mach.Block) mach.Inst {
	return mach.Inst{Op: jump, Imm: int64(c), Target: to}
}

func (a *isa) Call(entry *mach.Block, at mach.Reg) mach.Inst {
	if entry == nil {
		return a.inst("call.at", 8, mach.None, at)
	}
	return mach.Inst{Op: call, Target: entry}
}

// moveStack returns the instruction that makes a frame or gives it up. The call has already pushed its last word.
func (a *isa) moveStack(sign int, f *mach.Frame) mach.Inst {
	in := a.AddressOf(mach.OnStack(sign * (f.Size - 8)))
	in.Dst = rsp
	return in
}

func (a *isa) Enter(f *mach.Frame) []mach.Inst {
	return append([]mach.Inst{a.moveStack(-1, f)}, f.CopyArguments(a, rdi, rsi, rdx, rcx)...)
}

// Leave orders a kernel's streaming stores before what follows, and spares Go's SSE instructions the cost of wide registers that are in use.
func (a *isa) Leave(f *mach.Frame) (insts []mach.Inst) {
	if f.IsKernel && a.streams {
		insts = append(insts, a.inst("sfence", 0, mach.None))
	}
	if f.IsKernel && a.Level >= AVX2 {
		insts = append(insts, a.inst("vzeroupper", 0, mach.None))
	}
	return append(insts, a.moveStack(1, f), a.inst("ret", 0, mach.None))
}
