package spirv

import (
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/spirv/spv"
	"github.com/grainhpc/grain/internal/compile/target"
)

// In Vulkan's memory model, a release or an acquire orders the plain accesses of other threads only if it also makes them available or visible.
const (
	allMemory = spv.MemorySemanticsUniformMemory | spv.MemorySemanticsWorkgroupMemory
	acquiring = spv.MemorySemanticsAcquire | spv.MemorySemanticsMakeVisible | allMemory
	releasing = spv.MemorySemanticsRelease | spv.MemorySemanticsMakeAvailable | allMemory
	fencing   = spv.MemorySemanticsAcquireRelease | spv.MemorySemanticsMakeVisible | spv.MemorySemanticsMakeAvailable | allMemory
)

var orders = map[kir.Order]spv.MemorySemantics{kir.Relaxed: spv.MemorySemanticsRelaxed, kir.Acquire: acquiring, kir.Release: releasing}

// An update has the instructions for unsigned and for signed integers, and the op that does the same to a thread's own memory.
type update struct {
	atomic [2]spv.Op
	plain  kir.Op
}

var updates = map[kir.Update]update{
	kir.UpdateAdd:  {[2]spv.Op{spv.OpAtomicIAdd, spv.OpAtomicIAdd}, kir.Add},
	kir.UpdateMin:  {[2]spv.Op{spv.OpAtomicUMin, spv.OpAtomicSMin}, kir.Min},
	kir.UpdateMax:  {[2]spv.Op{spv.OpAtomicUMax, spv.OpAtomicSMax}, kir.Max},
	kir.UpdateAnd:  {[2]spv.Op{spv.OpAtomicAnd, spv.OpAtomicAnd}, kir.And},
	kir.UpdateOr:   {[2]spv.Op{spv.OpAtomicOr, spv.OpAtomicOr}, kir.Or},
	kir.UpdateXor:  {[2]spv.Op{spv.OpAtomicXor, spv.OpAtomicXor}, kir.Xor},
	kir.UpdateSwap: {atomic: [2]spv.Op{spv.OpAtomicExchange, spv.OpAtomicExchange}},
}

// A cell is a word that is accessed atomically.
type cell struct {
	t       kir.Type
	pointer spv.ID
	among   spv.Scope // the threads that may observe it
}

func (f *function) cellAt(in space, p address, t kir.Type) cell {
	if t == kir.U64 {
		f.Require(spv.CapabilityInt64Atomics)
	}
	c := cell{t, f.pointer(in, p, element{t, 1}, false), spv.ScopeDevice}
	if in == onChip {
		c.among = spv.ScopeWorkgroup
	}
	return c
}

// atomically writes an atomic instruction, and returns what the cell held, unless that is a store.
func (f *function) atomically(op spv.Op, c cell, order kir.Order, operands ...spv.Operand) spv.ID {
	operands = append([]spv.Operand{c.pointer, f.word(int(c.among)), f.word(int(orders[order]))}, operands...)
	if op == spv.OpAtomicStore {
		f.emit(op, operands...)
		return 0
	}
	return f.compute(op, c.t, operands...)
}

func (f *function) compareAndSwap(c cell, old, new spv.ID) spv.ID {
	return f.atomically(spv.OpAtomicCompareExchange, c, kir.Relaxed, f.word(int(spv.MemorySemanticsRelaxed)), new, old)
}

// atomic translates an atomic access. All but a sum of floats are done on integers.
func (f *function) atomic(s *kir.Value) {
	p, t := address{root: s.Args[0], varied: !f.Target.Has(target.GuardedLoads)}, s.Accessed()
	u, result := t.Unsigned(), kir.Void
	if s.Type != kir.Void {
		result = u
	}
	old := f.inEachSpace(p.root, result, func(in space) spv.ID {
		switch {
		case in.local != nil:
			return f.atomicInLocal(s, in.local)
		case s.Op == kir.AtomicLoad:
			return f.atomically(spv.OpAtomicLoad, f.cellAt(in, p, u), f.orders.Of(s))
		case s.Op == kir.AtomicStore:
			return f.atomically(spv.OpAtomicStore, f.cellAt(in, p, u), s.Aux.(kir.Order), f.bits(s.Args[1]))
		case s.Op == kir.CompareAndSwap:
			return f.compareAndSwap(f.cellAt(in, p, u), f.bits(s.Args[1]), f.bits(s.Args[2]))
		case t.IsFloat() && s.Aux == kir.UpdateAdd:
			f.Require(formats[t].atomicCapability)
			return f.reinterpret(u, t, f.atomically(spv.OpAtomicFAddEXT, f.cellAt(in, p, t), kir.Relaxed, f.id(s.Args[1])))
		}
		return f.atomically(bySign(updates[s.Aux.(kir.Update)].atomic, t), f.cellAt(in, p, u), kir.Relaxed, f.bits(s.Args[1]))
	})
	if result != kir.Void {
		f.bind(s, f.fromBits(t, old))
	}
}

// atomicInLocal makes plain accesses, since no other thread can reach a Local. It returns the bits that were there.
func (f *function) atomicInLocal(s, local *kir.Value) spv.ID {
	p, t := address{root: s.Args[0]}, s.Accessed()
	u := t.Unsigned()
	old := f.loadLocal(local, p, u)
	if s.Op == kir.AtomicLoad {
		return old
	}
	x := f.bits(s.Args[1])
	switch how, _ := s.Aux.(kir.Update); {
	case s.Op == kir.CompareAndSwap:
		x = f.choose(u, f.test(spv.OpIEqual, old, x), f.bits(s.Args[2]), old)
	case s.Op == kir.AtomicStore, how == kir.UpdateSwap:
	case how == kir.UpdateMin, how == kir.UpdateMax:
		x = f.extended(bySign(extremes[updates[how].plain], t), t, old, x)
	default:
		x = f.reinterpret(u, t, f.compute(opcode(updates[how].plain, t), t, f.fromBits(t, old), f.id(s.Args[1])))
	}
	f.storeLocal(local, p, u, x)
	return old
}
