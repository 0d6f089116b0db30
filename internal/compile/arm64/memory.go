package arm64

import (
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/mach"
)

var updates = map[kir.Update]macro{kir.UpdateAdd: fetchAdd, kir.UpdateAnd: fetchAnd, kir.UpdateOr: fetchOr, kir.UpdateXor: fetchXor, kir.UpdateSwap: swap}

// statement selects one that neither holds a block nor jumps.
func (s selector) statement(v *kir.Value) mach.Reg {
	switch v.Op {
	case kir.Fence:
		return s.effect(inst("dmb", 0, 0, mach.None))
	case kir.Pause: // yield does nothing on most cores, but this takes a while
		return s.effect(inst("isb", 0, 0, mach.None))
	case kir.Load:
		return s.load(v.Type, s.address(v.Args[0], bytes(v.Type)))
	case kir.Store, kir.StoreStreaming:
		t := v.Accessed()
		at := s.address(v.Args[0], bytes(t))
		if v.Op == kir.StoreStreaming {
			at = at.Plus(v.Index() * bytes(t))
		}
		class, _ := s.Storage(t)
		return s.store(s.Reg(v.Args[1]), class, bytes(t), at)
	case kir.AtomicLoad:
		word := s.effect(inst("ldar", v.Type.Size(), 0, s.Variable(mach.General, 8), s.Reg(v.Args[0])))
		if v.Type.IsFloat() {
			return s.op("fmov.f", v.Type.Size(), word)
		}
		return word
	case kir.AtomicStore:
		t := v.Accessed().Unsigned()
		return s.effect(inst("stlr", t.Size(), 0, mach.None, s.bitcast(t, v.Args[1]), s.Reg(v.Args[0])))
	case kir.Atomic, kir.CompareAndSwap:
		in := mach.Inst{Op: compareAndSwap, Size: uint8(v.Type.Size()), Dst: s.Variable(mach.General, 8)}
		if copy(in.Src[:], s.Regs(v.Args)); v.Op == kir.Atomic {
			in.Op = updates[v.Aux.(kir.Update)]
		}
		return s.effect(in)
	}
	panic("arm64: there is no instruction for " + v.Op.String())
}

func bytes(t kir.Type) int { return lanes(t) * t.Size() }

func (s selector) effect(in mach.Inst) mach.Reg {
	in.Traits = mach.Effect
	return s.Emit(in)
}

func (s selector) load(t kir.Type, at mach.Address) mach.Reg {
	class, kept := s.Storage(t)
	return s.Emit(s.Move(class, bytes(t), s.Variable(class, kept), mach.InMemory, at))
}

func (s selector) store(x mach.Reg, c mach.Class, bytes int, at mach.Address) mach.Reg {
	return s.effect(s.Move(c, bytes, mach.InMemory, x, at))
}

// address returns the pointer p as the operand of an access of so many bytes. That has a displacement or an index, but not both.
func (s selector) address(p *kir.Value, bytes int) (at mach.Address) {
	for p = p.Opened(); p.Op == kir.Offset && at.Displace(p.Args[1], int64(p.Bytes())); {
		p = p.Args[0].Opened()
	}
	if p.Op == kir.Offset && at.Disp == 0 && s.Near(p) && (p.Bytes() == 1 || p.Bytes() == bytes) {
		at.Index, at.Scale, p = s.Reg(p.Args[1]), uint8(p.Bytes()), p.Args[0].Opened()
	}
	return s.Based(at, p)
}
