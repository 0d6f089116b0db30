package schedule

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/machine"
)

// The collectives of a device. They join in rank order, in a tree that depends only on the number of threads,
// so an operation need not commute. A group may have any size, and so end in part of a warp.

// warpSize is that of every device that has shuffles.
const warpSize = 32

// shuffles is the constant that says whether a warp can pass a T in registers.
func shuffles[T any]() bool {
	return machine.WarpSize() == warpSize && sizeOf[T]() <= machine.MaxShuffle
}

// SlotCount returns how many values of T the slots of a group's collectives must hold.
func SlotCount[T any](info *backend.Info, threads int) int {
	return slotCount(info, threads, sizeOf[T]())
}

func slotCount(info *backend.Info, threads, size int) int {
	if info.Target.WarpSize == warpSize && size <= machine.MaxShuffle {
		return ceilDiv(threads, warpSize)
	}
	return threads
}

// A Warp is a thread's place among threads that shuffle together.
type Warp struct {
	Members uint32
	First   int // the lane of the hardware's warp at which they start
	Rank    int // the caller's, counted from First
}

// warpOf returns the whole warp of t, its number in the group, and its size.
func warpOf(t machine.Thread) (w Warp, index, size int) {
	index = int(uint32(t.Rank) / warpSize)
	size = min(warpSize, t.Size-index*warpSize)
	if machine.IsConst(t.Size) && t.Size%warpSize == 0 {
		size = warpSize
	}
	return Warp{Members: ^uint32(0) >> uint(warpSize-size), Rank: t.Rank & (warpSize - 1)}, index, size
}

// lanesOf returns the place of a group's thread among each width of them, which is a power of two.
func lanesOf(rank, width int) Warp {
	if width == warpSize {
		return Warp{Members: ^uint32(0), Rank: rank & (width - 1)}
	}
	first := rank & (warpSize - width)
	return Warp{Members: (uint32(1)<<uint(width) - 1) << uint(first), First: first, Rank: rank & (width - 1)}
}

// WarpReduce joins the values of the first n threads of w, and returns the result to the first.
func WarpReduce[T any](w Warp, op Op[T], v T, n int) T {
	for level := range 5 {
		next := w.Rank + 1<<level
		if other := machine.Shuffle(w.Members, v, w.First+next); next < n {
			v = op.Join(v, other)
		}
	}
	return v
}

// allReduce joins the values of the threads of w, whose number is a power of two, and returns the same bits to each.
func allReduce[T any](w Warp, width int, op Op[T], v T) T {
	if width == 1 {
		return v
	}
	for reach := 1; reach < width; reach *= 2 {
		v = op.Join(v, shuffle(w.Members, v, w.First+(w.Rank^reach)))
	}
	return shuffle(w.Members, v, w.First)
}

// WarpScan returns to each thread of w the join of the values up to its own, which is included.
func WarpScan[T any](w Warp, op Op[T], v T) T {
	for level := range 5 {
		previous := w.Rank - 1<<level
		if other := machine.Shuffle(w.Members, v, (w.First+previous)&(warpSize-1)); previous >= 0 {
			v = op.Join(other, v)
		}
	}
	return v
}

// GroupReduce joins the values of the first n > 0 threads, and returns the result to thread 0.
// The whole group calls it. The slots may be used again after the next barrier.
func GroupReduce[T any](t machine.Thread, op Op[T], v T, n int, slots machine.Address) T {
	if shuffles[T]() {
		w, warp, _ := warpOf(t)
		v = WarpReduce(w, op, v, min(n-warp*warpSize, warpSize))
		if w.Rank == 0 {
			*machine.At[T](slots, warp) = v
		}
		machine.Barrier()
		if warp == 0 {
			warps := (n + warpSize - 1) / warpSize
			v = WarpReduce(w, op, *machine.At[T](slots, min(w.Rank, warps-1)), warps)
		}
		return v
	}

	// A thread stores its value once, in the round in which its neighbor takes it over.
	for reach := 1; reach < n; reach *= 2 {
		role := t.Rank & (2*reach - 1)
		if role == reach {
			*machine.At[T](slots, t.Rank) = v
		}
		machine.Barrier()
		if role == 0 && t.Rank+reach < n {
			v = op.Join(v, *machine.At[T](slots, t.Rank+reach))
		}
	}
	return v
}

// GroupScan returns to every thread the join of the values of those before it, and that of all.
// The whole group calls it. The slots may be used again after the next barrier.
func GroupScan[T any](t machine.Thread, op Op[T], identity, v T, slots machine.Address) (before, total T) {
	if shuffles[T]() {
		w, warp, size := warpOf(t)
		v = WarpScan(w, op, v)
		if w.Rank == size-1 {
			*machine.At[T](slots, warp) = v
		}
		machine.Barrier()
		before, total = identity, *machine.At[T](slots, 0)
		for other := 1; other*warpSize < t.Size; other++ {
			if other == warp {
				before = total
			}
			total = op.Join(total, *machine.At[T](slots, other))
		}
		if inWarp := machine.Shuffle(w.Members, v, max(w.Rank-1, 0)); w.Rank > 0 {
			before = op.Join(before, inWarp)
		}
		return before, total
	}

	// Hillis and Steele's scan.
	for reach := 1; ; reach *= 2 {
		*machine.At[T](slots, t.Rank) = v
		machine.Barrier()
		if reach >= t.Size {
			break
		}
		if t.Rank >= reach {
			v = op.Join(*machine.At[T](slots, t.Rank-reach), v)
		}
		machine.Barrier()
	}
	if before = identity; t.Rank > 0 {
		before = *machine.At[T](slots, t.Rank-1)
	}
	return before, *machine.At[T](slots, t.Size-1)
}

// twoChains reports whether the host's lanes each join in two chains, which take values in turn so that no addition waits for the last.
// They do for a sum of floats, if the compiler has given them only one lane.
func (r *Reducer[T]) twoChains(lanes int) bool {
	return machine.Compiled() && !machine.OnDevice() && machine.Const(r.Native) && r.chainInKernel() != unlimited && lanes == 1
}

// joinInLane joins v to the chain whose turn it is, which is always the first.
func (r *Reducer[T]) joinInLane(own, other *T, v T, lanes int) {
	if *own = r.join(*own, v, commutative); r.twoChains(lanes) {
		*own, *other = *other, *own
	}
}

// joinOfLanes returns that of the chains of all the lanes.
func (r *Reducer[T]) joinOfLanes(own, other *T, lanes int) T {
	if r.twoChains(lanes) {
		*own = r.Op.Join(*own, *other)
	}
	return laneReduce(r.Op, *own, lanes)
}

// laneReduce joins the values of all the lanes of the host, and returns the result to each.
func laneReduce[T any](op Op[T], v T, lanes int) T {
	machine.Unrolled(6, func(level int) {
		if 1<<level < lanes {
			v = op.Join(v, machine.LaneXor(v, 1<<level))
		}
	})
	return v
}

// laneScan returns to each lane of the host the join of the values of those below it, and of all. The join must be commutative.
func laneScan[T any](r *Reducer[T], v T, lane, lanes int) (below, all T) {
	below, all = r.Identity, v
	machine.Unrolled(6, func(level int) {
		if 1<<level < lanes {
			other := machine.LaneXor(all, 1<<level)
			if all = r.Op.Join(all, other); lane&(1<<level) != 0 {
				below = r.Op.Join(other, below)
			}
		}
	})
	return below, all
}

// Six levels are enough for any lanes.
const _ = uint(1<<6 - machine.MaxLanes)

// A pad is a group's working memory on a device: a word and a flag, which are always on chip,
// and some bytes, which are in the device's memory if they are too many.
type pad struct {
	bytes   int
	spilled bool
	spill   machine.Address
}

const padHeader = 16

func newPad(info *backend.Info, bytes int) pad {
	return pad{bytes: roundUp(bytes, 16), spilled: bytes > min(collectiveShared, info.MaxShared-reservedShared)}
}

// shared is the on-chip memory that a group needs.
func (p *pad) shared() int {
	if p.spilled {
		return padHeader
	}
	return padHeader + p.bytes
}

// spillBytes is the device's memory that a grid needs.
func (p *pad) spillBytes(groups int) int {
	if p.spilled {
		return groups * p.bytes
	}
	return 0
}

// mostGroups limits a grid to the budget for spills.
func (p *pad) mostGroups(groups int) int {
	if p.spilled {
		return clamp(slotBudget/p.bytes, 1, groups)
	}
	return groups
}

func (p *pad) word() *int { return machine.At[int](machine.Shared(), 0) }

func (p *pad) flag() *uint32 { return machine.At[uint32](machine.Shared(), 2) }

func (p *pad) memory(t machine.Thread) machine.Address {
	if machine.Const(p.spilled) {
		return offset(p.spill, t.Group*p.bytes)
	}
	return offset(machine.Shared(), padHeader)
}

// threadsFor returns the size of a group whose threads each hold a T.
func threadsFor[T any](info *backend.Info) int {
	if sizeOf[T]() > machine.MaxShuffle {
		return min(fewestThreads, info.MaxThreads)
	}
	return min(groupThreads, info.MaxThreads)
}
