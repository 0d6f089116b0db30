package arm64

import "github.com/grainhpc/grain/internal/compile/mach"

// These are the instructions that package mach asks for by name.

func (isa) Move(c mach.Class, bytes int, dst, src mach.Reg, at mach.Address) (in mach.Inst) {
	switch {
	case dst == mach.InMemory:
		return mach.Inst{Op: store, Size: uint8(bytes), Dst: dst, Src: [3]mach.Reg{src}, Mem: at}
	case src == mach.InMemory:
		return mach.Inst{Op: load, Size: uint8(bytes), Dst: dst, Src: [3]mach.Reg{src}, Mem: at}
	case c == mach.General:
		in = inst("mov", 8, 0, dst, src)
	default:
		in = inst("orr.v", 1, 0, dst, src, src)
	}
	in.Traits = mach.Copies
	return in
}

func (isa) AddressOf(at mach.Address) mach.Inst { return mach.Inst{Op: address, Mem: at} }

func (isa) Jump(c mach.Condition, to *mach.Block) mach.Inst {
	return mach.Inst{Op: jump, Imm: int64(c), Target: to}
}

func (isa) Call(entry *mach.Block, at mach.Reg) mach.Inst {
	if entry == nil {
		return inst("blr", 8, 0, mach.None, at)
	}
	return mach.Inst{Op: call, Target: entry}
}

func moveStack(bytes int) mach.Inst { return mach.Inst{Op: address, Dst: sp, Mem: mach.OnStack(bytes)} }

func (a isa) Enter(f *mach.Frame) []mach.Inst {
	insts := []mach.Inst{moveStack(-f.Size), a.Move(mach.General, 8, mach.InMemory, link, mach.OnStack(f.Size-8))}
	return append(insts, f.CopyArguments(a, x(0), x(1), x(2), x(3))...)
}

func (a isa) Leave(f *mach.Frame) []mach.Inst {
	return []mach.Inst{a.Move(mach.General, 8, link, mach.InMemory, mach.OnStack(f.Size-8)), moveStack(f.Size), inst("ret", 0, 0, mach.None)}
}
