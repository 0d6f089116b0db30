package ptx

import "github.com/grainhpc/grain/internal/compile/kir"

// communicate translates a statement by which threads meet or exchange values.
func (f *function) communicate(s *kir.Value) {
	switch s.Op {
	case kir.AtomicLoad, kir.AtomicStore, kir.Atomic, kir.CompareAndSwap:
		f.atomic(s)
	case kir.LoadPair:
		f.loadPair(s)
	case kir.Second:
		f.registers.Set(s, f.seconds.Get(s.Args[0]))
	case kir.StorePair:
		f.storePair(s)
	case kir.Fence:
		f.emit("fence.acq_rel.gpu")
	case kir.Barrier:
		f.barrier()
	case kir.ClusterBarrier:
		f.emit("barrier.cluster.arrive")
		f.emit("barrier.cluster.wait")
		f.poll()
	case kir.Pause, kir.Poll:
		f.poll()
	case kir.SyncWarp:
		f.emit("bar.warp.sync", f.operand(s.Args[0]))
	case kir.Shuffle:
		f.shuffle(s)
	case kir.Ballot:
		f.set(f.bind(s), "vote.sync.ballot.b32", f.register(s.Args[1]), f.operand(s.Args[0]))
	case kir.Match:
		f.set(f.bind(s), "match.any.sync.b64", f.register(s.Args[1]), f.operand(s.Args[0]))
	default:
		panic("ptx: cannot translate " + s.Op.String())
	}
}

// barrier is not the aligned kind, which needs a warp to arrive as one. After a vector range it may not.
//
// A thread that fails returns, and the hardware stops waiting for it. The rest of its group count that it is missing, and look why.
func (f *function) barrier() {
	if !f.fallible {
		f.emit("barrier.sync", "0")
		return
	}
	arrived := f.compute(b32, "barrier.red.popc.u32", "0", f.compute(pred, "mov.pred", "1"))
	all := f.name("all")
	f.emit(f.when("eq.u32", arrived, f.compute(b32, "mov.u32", specials[kir.Size]))+"bra", all)
	f.poll()
	f.label(all)
}

func (f *function) shuffle(s *kir.Value) {
	const lastLane = "31"
	members, x, from := f.operand(s.Args[0]), f.register(s.Args[1]), f.operand(s.Args[2])
	fetch := func(r, x string) string { return f.set(r, "shfl.sync.idx.b32", x, from, lastLane, members) }
	if classOf(s.Type) == b32 {
		fetch(f.bind(s), x)
		return
	}
	low, high := f.halves(x)
	f.set(f.bind(s), "mov.b64", vector(fetch(f.temporary(b32), low), fetch(f.temporary(b32), high)))
}
