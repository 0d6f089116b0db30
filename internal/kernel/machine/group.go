package machine

import "runtime"

// The functions of this file, but for Pause and Poll, have a meaning only where OnDevice is true.

const hostOnly = "grain: a device's instruction ran on the host"

// WarpSize is the constant number of consecutive threads that can shuffle: 32 on CUDA, else 1.
//
//grain:intrinsic
func WarpSize() int { return 1 }

// Bounds declares, with constants, the most threads that a group of this kernel has, and the fewest groups that should fit
// on a multiprocessor at once, or 0. The compiler limits its registers to suit.
//
//grain:intrinsic
func Bounds(threads, groups int) {}

// Shared returns the start of the group's on-chip memory, aligned to 16. The grid gives its size.
//
//grain:intrinsic
func Shared() Address { panic(hostOnly) }

// Barrier waits for the threads of the group, and orders their memory accesses.
// Once one of them has failed, the others leave the kernel here.
//
//grain:intrinsic
func Barrier() { panic(hostOnly) }

// SyncWarp is a barrier among the threads of a warp that are named in members.
//
//grain:intrinsic
func SyncWarp(members uint32) { panic(hostOnly) }

// Shuffle returns the v of the warp's thread from, taken modulo the warp's size.
// The threads named in members all call it. T holds no pointers, and at most [MaxShuffle] bytes.
//
//grain:intrinsic
func Shuffle[T any](members uint32, v T, from int) T { panic(hostOnly) }

// MaxShuffle is the size of the largest value that is sure to be kept in registers.
const MaxShuffle = 64

// Ballot returns a bit for each of members whose vote is true.
//
//grain:intrinsic
func Ballot(members uint32, vote bool) uint32 { panic(hostOnly) }

// Match returns a bit for each of members whose v equals the caller's.
//
//grain:intrinsic
func Match(members uint32, v uint64) uint32 { panic(hostOnly) }

// Pause is called in every turn of a loop that waits for another group. It lets others run,
// and leaves the kernel if any thread has failed, since what it waits for may then never come.
//
//grain:intrinsic
func Pause(t Thread) {
	Poll(t)
	runtime.Gosched()
}

// Poll leaves the kernel if any thread has failed. Schedules call it between pieces of work, so that a failure comes back promptly.
// It costs one load, or nothing in a kernel that cannot fail.
//
//grain:intrinsic
func Poll(t Thread) {
	if t.failed != nil && t.failed.Load() {
		panic("grain: another group of the kernel failed") // the launch recovers, and reports the first failure
	}
}
