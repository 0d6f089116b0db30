package grain

import (
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/kernel/schedule"
)

// WarpSize returns how many consecutive threads of a team make a warp: 32 on CUDA, and 1 on the host.
// It is a constant to the compiler. The team's last warp is short if the size is not a multiple of it.
//
// The threads of a warp can exchange values without memory or a barrier, by [Team.Ballot], [Team.Match] and [Shuffle].
// These and [Team.SyncWarp] are for teams with one lane to a thread, and all the threads of a warp must call them together.
// They number threads from the first of the caller's warp, so the caller is Rank() % WarpSize().
func (t Team) WarpSize() int { return machine.WarpSize() }

// Ballot returns a mask in which bit i is set if the vote of the warp's thread i is true.
func (t Team) Ballot(vote bool) uint64 { return t.t.Ballot(vote) }

// Match returns a mask in which bit i is set if the v of the warp's thread i equals the caller's.
func (t Team) Match(v uint64) uint64 { return t.t.Match(v) }

// Shuffle returns the v of the warp's thread from, which is taken modulo [Team.WarpSize], and may differ among callers.
// Where a short warp has no such thread, it returns the caller's own v.
func Shuffle[T any](t Team, v T, from int) T { return schedule.Shuffle(t.t, v, from) }

// SyncWarp is [Team.Barrier] for the threads of the caller's warp.
func (t Team) SyncWarp() { t.t.SyncWarp() }
