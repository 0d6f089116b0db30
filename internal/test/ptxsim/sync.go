package ptxsim

import (
	"iter"
	"math/bits"
)

const warpSize = 32

// An exchange is what a thread brings to a meeting of some threads of its warp.
type exchange struct {
	kind    *meeting
	members uint32
	value   uint64
}

// A meeting is a kind of instruction at which threads of a warp wait for each other.
type meeting struct {
	// result returns what one of them gets. It is nil if they exchange nothing.
	result func(t *thread, warp []thread, present uint32) uint64
}

var meetings = map[string]*meeting{
	"bar.warp": {},
	"shfl.idx": {func(t *thread, warp []thread, present uint32) uint64 {
		if from := t.get(t.current().operands[2]) % warpSize; present>>from&1 != 0 {
			return warp[from].exchange.value
		}
		return undefined
	}},
	"vote.ballot": {func(_ *thread, warp []thread, present uint32) uint64 { return having(1, warp, present) }},
	"match.any":   {func(t *thread, warp []thread, present uint32) uint64 { return having(t.exchange.value, warp, present) }},
}

// lanes yields the numbers of a mask's bits.
func lanes(mask uint32) iter.Seq[int] {
	return func(yield func(int) bool) {
		for mask != 0 && yield(bits.TrailingZeros32(mask)) {
			mask &= mask - 1
		}
	}
}

// having returns the mask of the threads that have brought a value.
func having(value uint64, warp []thread, present uint32) (mask uint64) {
	for lane := range lanes(present) {
		mask |= bit(warp[lane].exchange.value == value) << lane
	}
	return mask
}

func meet(o opcode, operands int) executor {
	var kind *meeting
	for _, modifier := range o.modifiers {
		if kind == nil {
			kind = meetings[o.name+"."+modifier]
		}
	}
	if kind == nil {
		return nil
	}
	mask := o.typ.mask
	if o.name == "vote" {
		mask = 1
	}
	return func(t *thread, in *instruction) {
		t.state, t.exchange = inWarp, exchange{kind, uint32(t.get(in.operands[operands-1])), t.get(in.operands[1]) & mask}
		if t.exchange.members>>(t.values[rank]%warpSize)&1 == 0 {
			t.fail("it is not in its mask, %#x", t.exchange.members)
		}
	}
}

// releaseWarp ends each meeting at which all the members that have not exited have arrived, and reports whether there was one.
func releaseWarp(warp []thread) (released bool) {
	var live, seen uint32
	for lane := range warp {
		live |= uint32(bit(warp[lane].state != exited)) << lane
	}
	for lane := range warp {
		first := &warp[lane]
		if first.state != inWarp || seen>>lane&1 != 0 {
			continue
		}
		kind, members, present := first.exchange.kind, first.exchange.members, uint32(0)
		for other := range lanes(members & live) {
			t := &warp[other]
			present |= uint32(bit(t.state == inWarp && t.exchange.kind == kind && t.exchange.members == members)) << other
		}
		if seen |= present; present != members&live {
			continue
		}
		for other := range lanes(present) {
			t := &warp[other]
			t.state = running
			if kind.result != nil {
				t.set(t.current().operands[0], kind.result(t, warp, present))
			}
		}
		released = true
	}
	return released
}

func barrier(o opcode, _ int) executor {
	switch {
	case o.has("arrive"): // the wait that follows does both halves
		return func(*thread, *instruction) {}
	case o.has("cluster"):
		return func(t *thread, _ *instruction) { t.state = atClusterBarrier }
	case o.has("sync"), o.has("popc"):
		return func(t *thread, _ *instruction) { t.state = atBarrier }
	}
	return nil
}

// releaseBarrier lets some threads go on if all that have not exited are at a barrier, and reports whether it did.
func releaseBarrier(threads []thread, at state) bool {
	var arrived, votes uint64
	for i := range threads {
		switch t := &threads[i]; t.state {
		case at:
			arrived++
			votes += t.get(t.current().operands[2]) & 1
		case exited:
		default:
			return false
		}
	}
	for i := range threads {
		if t := &threads[i]; t.state == at {
			t.state = running
			if count := t.current().operands[0]; count.register != zero { // of barrier.red.popc
				t.set(count, votes)
			}
		}
	}
	return arrived > 0
}

// requireOneBarrier fails if a thread of a group is at a barrier, and another has exited or is at a different one.
func requireOneBarrier(group []thread) {
	var first, stray *thread
	for i := range group {
		switch t := &group[i]; {
		case t.state == atBarrier && first == nil:
			first = t
		case t.state == exited, t.state == atBarrier && t.next != first.next:
			stray = t
		}
	}
	if first != nil && stray != nil {
		first.fail("thread %d has exited, or is at another barrier", stray.values[rank])
	}
}
