package amd64

import (
	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/mach"
)

// prefetchDistance is in bytes. On Zen 3, it makes the benchmark scan_i64 an eighth faster.
const prefetchDistance = 1024

// statement selects one that neither holds a block nor jumps. Every load of this processor acquires, and every store releases.
func (s selector) statement(v *kir.Value) mach.Reg {
	switch v.Op {
	case kir.Fence:
		return s.effect(s.inst("or.fence", 4, mach.InMemory), mach.OnStack(0))
	case kir.Pause:
		return s.effect(s.inst("pause", 0, mach.None), mach.Address{})
	}
	if !v.Op.Accesses() {
		panic(unknown(v))
	}
	t, at := v.Accessed(), s.address(v.Args[0], false)
	switch v.Op {
	case kir.Load:
		if v.Is(kir.Prefetch) {
			s.access(s.draft("prefetcht0", 0, mach.InMemory), at.Plus(prefetchDistance))
		}
		return s.load(t, at)
	case kir.AtomicLoad:
		in := s.loadInst(t, at)
		in.Traits = mach.Effect
		return s.Emit(in)
	case kir.Store, kir.AtomicStore:
		return s.store(v.Args[1], at)
	case kir.StoreStreaming:
		return s.stream(v, at)
	case kir.LoadMasked, kir.StoreMasked:
		return s.masked(v, at)
	case kir.Atomic:
		name := "xadd"
		if v.Aux == kir.UpdateSwap {
			name = "xchg"
		}
		return s.effect(s.draft(name, t.Size(), s.Reg(v.Args[1]), mach.InMemory), at)
	case kir.CompareAndSwap:
		expected, wanted := s.Reg(v.Args[1]), s.Reg(v.Args[2])
		s.Reserving(func() {
			s.set(rax, expected)
			s.effect(s.inst("cmpxchg", t.Size(), mach.InMemory, wanted), at)
		}, rax)
		return s.get(rax)
	}
	panic(unknown(v))
}

func (s selector) access(in mach.Inst, at mach.Address) mach.Reg {
	in.Mem = at
	return s.Emit(in)
}

func (s selector) effect(in mach.Inst, at mach.Address) mach.Reg {
	in.Traits = mach.Effect
	return s.access(in, at)
}

func (s selector) loadInst(t kir.Type, at mach.Address) mach.Inst {
	class, bytes := s.Storage(t)
	return s.Move(class, s.bytes(t), s.Variable(class, bytes), mach.InMemory, at)
}

func (s selector) load(t kir.Type, at mach.Address) mach.Reg { return s.Emit(s.loadInst(t, at)) }

func (s selector) store(x *kir.Value, at mach.Address) mach.Reg {
	if c, ok := immediate(x); ok && !x.Type.IsVector() {
		in := s.inst("mov.i", x.Type.Size(), mach.InMemory)
		in.Imm = c
		return s.effect(in, at)
	}
	class, _ := s.Storage(x.Type)
	return s.effect(s.Move(class, s.bytes(x.Type), mach.InMemory, s.Reg(x), at), at)
}

// stream bypasses the cache only if its run starts a line: on Zen 3, half lines make a stencil take 1.7 times as long as ordinary stores do.
func (s selector) stream(v *kir.Value, at mach.Address) mach.Reg {
	x, bytes := s.Reg(v.Args[1]), s.bytes(v.Accessed())
	at = at.Plus(v.Index() * bytes)
	s.opWith(analysis.CacheLine-1, "test.i", 1, s.Reg(v.Args[0]))
	s.Either(notEqual, func() { s.store(v.Args[1], at) }, func() { s.effect(s.inst("vmovntps", bytes, mach.InMemory, x), at) })
	return mach.None
}

func (s selector) masked(v *kir.Value, at mach.Address) mach.Reg {
	t, size := v.Accessed(), s.size(v.Accessed())
	mask := s.mask(v.Args[len(v.Args)-1], t.Size())
	if s.Level < AVX512 {
		if v.Op == kir.LoadMasked {
			return s.access(s.draft("vmaskmov"+suffix(t), size, mask, mach.InMemory), at)
		}
		return s.effect(s.inst("vmaskmov"+suffix(t)+".to", size, mach.InMemory, mask, s.Reg(v.Args[1])), at)
	}
	if s.bytes(t) < xmm { // the register has more lanes than the vector
		mask = s.op("kmovb", 0, mask)
	}
	if v.Op == kir.LoadMasked {
		in := s.draft(maskedMove(t), size, mach.InMemory)
		in.Mask = mask
		return s.access(in, at)
	}
	in := s.inst(maskedMove(t)+".to", size, mach.InMemory, s.Reg(v.Args[1]))
	in.Mask = mask
	return s.effect(in, at)
}
