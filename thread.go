package grain

import (
	"github.com/grainhpc/grain/hier"
	"github.com/grainhpc/grain/internal/kernel/levels"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/kernel/schedule"
	"github.com/grainhpc/grain/internal/sealed"
)

// A ThreadPolicy is the policy of the threads of a hierarchy. The body runs once on each, and gets a [Thread].
type ThreadPolicy struct {
	hierarchy hier.Hierarchy
	label     string
}

// Threads returns the policy of h, whose unit must be the thread. It is empty if any extent is 0.
//
// A block is a team, of at most 1024 threads. Clusters are real on a GPU that has them, up to its limit.
// The host runs a cluster, of up to 16 blocks, on one worker. The grid may be larger than the device's.
func Threads(h hier.Hierarchy) ThreadPolicy { return ThreadPolicy{hierarchy: h} }

// Label names the kernel in errors and profiles.
func (p ThreadPolicy) Label(label string) ThreadPolicy {
	p.label = label
	return p
}

// Hierarchy returns the argument of [Threads].
func (p ThreadPolicy) Hierarchy() hier.Hierarchy { return p.hierarchy }

// Name returns what [ThreadPolicy.Label] set.
func (p ThreadPolicy) Name() string { return p.label }

func (p ThreadPolicy) spread(s *spreadOf[Thread]) error {
	s.loop.Label = p.label
	stack := sealed.Open(p.hierarchy)
	if err := stack.Launchable(); err != nil {
		return schedule.Errorf(p.label, "%w", err)
	}
	blocks, cluster, threads := stack.LaunchDims()
	s.league = schedule.League{
		Label: p.label, Teams: blocks.Count(), Size: max(threads.Count(), 1), Lanes: 1,
		Cluster: max(cluster.Count(), 1), Hierarchy: stack,
	}
	if threads.Count() == 0 {
		s.league.Teams = 0
	}
	s.league.Flat = blocks.X == blocks.Count() && threads.X == threads.Count()
	return nil
}

// A Thread is a place in a hierarchy, for the length of one call of the body.
//
// Its queries take a unit and a level above that, and describe the unit that holds the caller within the level that does.
// The kernel fails if the hierarchy has no such pair. Those whose answers follow from static extents cost nothing.
type Thread struct{ t schedule.Team }

// levelID returns l's as a constant, if the launch knows it.
func levelID(l hier.Level) levels.ID { return machine.Const(sealed.Open(l)) }

// Extents returns how many units the level holds along each axis.
func (t Thread) Extents(unit, level hier.Level) hier.Dim3 {
	return hier.Dim3(t.t.Hierarchy().Extents(levelID(unit), levelID(level)))
}

// Count returns how many units the level holds.
func (t Thread) Count(unit, level hier.Level) int {
	return levels.Dim3(t.Extents(unit, level)).Count()
}

// Index returns where the unit lies along each axis of the level.
func (t Thread) Index(unit, level hier.Level) hier.Dim3 {
	if t.t.Flat() {
		return hier.Dim3{X: t.Rank(unit, level)}
	}
	s := t.t.Hierarchy()
	return hier.Dim3(s.Index(s.Locate(t.t.LeagueRank(), t.t.Rank()), levelID(unit), levelID(level)))
}

// Rank returns the unit's number in the level, from 0 up to Count. The units of any level between the two
// have consecutive ranks, so it is not the flattened Index.
func (t Thread) Rank(unit, level hier.Level) int {
	s, u, l := t.t.Hierarchy(), levelID(unit), levelID(level)
	block, thread := t.t.LeagueRank(), t.t.Rank()
	// The usual queries need no division, and the bounds prover can follow them.
	switch {
	case u == levels.Thread && l == levels.Block:
		return thread
	case u == levels.Block && l == levels.Grid && s.Has(l):
		return block
	case u == levels.Thread && l == levels.Grid && s.Has(l):
		return block*t.t.Size() + thread
	}
	return s.Rank(s.Locate(block, thread), u, l)
}

// Sync waits for all the threads of the caller's [hier.Block] or [hier.Cluster], and orders their memory accesses.
// The kernel fails for any other level, and for one that the hierarchy does not have.
func (t Thread) Sync(level hier.Level) {
	l := levelID(level)
	machine.Require(l == levels.Block || l == levels.Cluster, nil, "Sync takes hier.Block or hier.Cluster", 0, 0, 0)
	machine.Require(t.t.Hierarchy().Has(l), nil, "Sync of a cluster, but the hierarchy has no cluster level", 0, 0, 0)
	if l == levels.Block {
		t.t.Barrier()
	} else {
		t.t.ClusterBarrier()
	}
}

// Team returns the caller's block as a team, for its scratch, collectives and nested ranges.
// The league is all the blocks, and the ranks are those of [Thread.Rank].
func (t Thread) Team() Team { return Team(t) }
