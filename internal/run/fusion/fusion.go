// Package fusion decides which launches of a recording a GPU runs as one kernel.
//
// It looks at nothing but addresses, so views that alias need no care. It goes through the launches in order, and from each tries
// to grow a group in each of the ways of package fuse. A launch may join a group past others that it does not depend on.
//
// A kernel of strips cannot store to memory whose neighbouring cells it loads, since its warps run in no order. It stores to a twin
// instead, where later launches find that memory, until another such kernel brings it home.
package fusion

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/fuse"
	"github.com/grainhpc/grain/internal/kernel/strided"
)

// An Entry is a piece of recorded work.
type Entry struct {
	Label   string
	Touches []Touch

	Launch   *Launch // nil if the entry cannot be a part of another kernel
	Obstacle string  // why not, or why the launch has no reaches

	// Barrier says that all earlier work must be in its own memory first, and that none may be moved past, as if the entry can fail.
	Barrier bool
	// Movable says that the entry can be told that its views are elsewhere.
	Movable bool
	// Discards is set if the entry runs nothing, and only says that some memory's contents are no longer needed.
	Discards *strided.Footprint
}

// An Extent is a range of addresses.
type Extent struct{ Lo, Hi int }

// A Touch is memory that an entry may read, and perhaps write.
type Touch struct {
	Extent
	Written bool
}

// A Step runs some entries.
type Step struct {
	Entries []int // in order; none, if the step only brings memory home
	Touches []Touch
	Moved   int // bytes

	// Kernel returns the one that runs them, given the address of each twin. It is nil for a single entry, which runs as it is.
	Kernel func(twins map[Extent]int) *fuse.Kernel

	way   way
	away  []Extent // the memory that the step finds in its twin
	apart int      // what the entries would move one by one
	time  int
	why   string // the reason that its entry is not fused, or that its group has no more
}

// Relocation returns where the step finds the memory of its entries.
func (s *Step) Relocation(twins map[Extent]int) fuse.Relocation {
	return func(address uint64) uint64 {
		for _, home := range s.away {
			if at := int(address); home.Lo <= at && at < home.Hi {
				return uint64(at - home.Lo + twins[home])
			}
		}
		return address
	}
}

// A Plan is steps that have the effect of some entries in turn.
type Plan struct {
	Steps   []Step
	Twinned []Extent // each needs as many bytes again, with the same alignment

	entries       []Entry
	time, copying int
}

// mostStages bounds a group, and with it the time to find and to compile one.
const mostStages = 24

// retries bounds the shorter lengths of group that are tried.
const retries = 6

// Schedule returns the plan that should be quickest. It has twins only if they are allowed.
//
// Memory that ends in its twin must be copied home, which may cost all that fusion gains. Shorter groups may make its moves even.
func Schedule(entries []Entry, m Machine, twins bool) *Plan {
	nodes := newNodes(entries)
	best := plan(entries, nodes, m, mostStages, twins)
	for tried, latest := 0, best; tried <= retries && latest.copying > latest.time/50 && !Eager; tried++ {
		longest := slices.MaxFunc(latest.Steps, func(a, b Step) int { return a.stencils() - b.stencils() })
		latest = plan(entries, nodes, m, longest.stencils()-1, tried < retries)
		if latest.time < best.time {
			best = latest
		}
	}
	return best
}

// stencils returns the number of entries, if they run in strips.
func (s *Step) stencils() int {
	if s.way != inStrips {
		return 0
	}
	return len(s.Entries)
}
