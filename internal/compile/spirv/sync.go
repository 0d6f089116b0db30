package spirv

import (
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/spirv/spv"
)

// communicate translates a statement by which threads meet or exchange values.
func (f *function) communicate(s *kir.Value) {
	switch s.Op {
	case kir.AtomicLoad, kir.AtomicStore, kir.Atomic, kir.CompareAndSwap:
		f.atomic(s)
	case kir.Fence:
		f.emit(spv.OpMemoryBarrier, f.word(int(spv.ScopeDevice)), f.word(int(fencing)))
	case kir.Barrier:
		f.barrier(f.word(int(spv.ScopeWorkgroup)))
		if f.caught {
			f.leaveTogether()
		}
	case kir.Pause, kir.Poll:
		f.poll()
	case kir.SyncWarp:
		f.barrier(f.warp(spv.CapabilityGroupNonUniform))
	case kir.Shuffle:
		f.bind(s, f.shuffle(s.Args[1], s.Args[2]))
	case kir.Ballot:
		f.bind(s, f.ballot(f.id(s.Args[0]), f.id(s.Args[1])))
	case kir.Match:
		f.bind(s, f.match(f.id(s.Args[0]), f.id(s.Args[1])))
	default:
		panic("spirv: cannot translate " + s.Op.String())
	}
}

func (f *function) barrier(scope spv.ID) {
	f.emit(spv.OpControlBarrier, scope, scope, f.word(int(fencing)))
}

// An instruction for a subgroup names no members. It takes the threads that are running together, and with maximal reconvergence
// those are all that came the same way through the constructs around it. They include the members, and may include others.

// warp returns the scope of such an instruction, which needs a capability.
func (f *function) warp(c spv.Capability) spv.ID {
	f.warps = true
	f.Require(c)
	return f.word(int(spv.ScopeSubgroup))
}

// shuffle passes 64 bits in halves, since longer integers are a feature of their own.
func (f *function) shuffle(x, from *kir.Value) spv.ID {
	const lastLane = 31
	lane := f.with(spv.OpBitwiseAnd, kir.U32, f.id(from), lastLane)
	fetch := func(x spv.ID) spv.ID {
		return f.compute(spv.OpGroupNonUniformShuffle, kir.U32, f.warp(spv.CapabilityGroupNonUniformShuffle), x, lane)
	}
	if x.Type.Size() == 4 {
		return f.fromBits(x.Type, fetch(f.bits(x)))
	}
	low, high := f.halves(f.bits(x))
	return f.fromBits(x.Type, f.whole(fetch(low), fetch(high)))
}

func (f *function) ballot(members, vote spv.ID) spv.ID {
	all := f.computeAs(spv.OpGroupNonUniformBallot, f.vector(kir.U32, 4), f.warp(spv.CapabilityGroupNonUniformBallot), vote)
	return f.compute(spv.OpBitwiseAnd, kir.U32, f.part(kir.U32, all, 0), members)
}

// match is a loop. In each turn, the threads that have the same x as the first that is left find each other, and leave.
func (f *function) match(members, x spv.ID) spv.ID {
	low, high := f.halves(x)
	isFirst := func(half spv.ID) spv.ID {
		return f.test(spv.OpIEqual, half, f.compute(spv.OpGroupNonUniformBroadcastFirst, kir.U32, f.warp(spv.CapabilityGroupNonUniformBallot), half))
	}
	result := f.variable(f.typ(kir.U32))
	f.until(func() spv.ID {
		same := f.test(spv.OpLogicalAnd, isFirst(low), isFirst(high))
		f.set(result, f.ballot(members, same))
		return same
	})
	return f.get(kir.U32, result)
}
