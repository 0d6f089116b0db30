package schedule

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/levels"
	"github.com/grainhpc/grain/internal/kernel/machine"
)

// Auto leaves a team's size or its lanes to the plan.
const Auto = -1

// The limits of a team on every space, so that a kernel that is right on one can be launched on all.
const (
	maxTeamThreads = 1024 // of size × lanes
	maxLanes       = warpSize
	maxScratch     = 64 << 20 // bytes of each level, for one team
	// maxCluster is the limit where there are no clusters in hardware. It is the most that a GPU has.
	maxCluster = 16
)

// A League is a set of teams, and what the user asked of its schedule.
type League struct {
	Label                string
	Teams, Size, Lanes   int
	Chunk                int
	Dynamic              bool
	MaxThreads, MinTeams int // launch bounds, or 0

	Cluster   int // teams in a cluster, which are consecutive; at least 1
	Hierarchy levels.Stack
	Flat      bool // the hierarchy extends only along X
}

// RoundLanes returns the lanes that a thread has when n > 0 are asked for.
func RoundLanes(n int) int { return floorPow2(min(n, maxLanes)) }

// lanes returns those of each thread. Auto is 1: a kernel that is not written for more would repeat its work on each.
func (l *League) lanes() int { return RoundLanes(max(l.Lanes, 1)) }

// TeamRoom returns the limit on size × lanes, and the scratch that stays in fast memory beside the slots of small collectives.
func TeamRoom(info *backend.Info) (threads, scratch int) {
	if info.Target.HasWorkers() {
		return maxTeamThreads, hostScratch
	}
	return min(maxTeamThreads, info.MaxThreads), max(info.MaxShared-reservedShared, 0)
}

// mostThreads returns the limit on size × lanes.
func (l *League) mostThreads(info *backend.Info) int {
	most, _ := TeamRoom(info)
	if l.MaxThreads > 0 {
		most = min(most, l.MaxThreads)
	}
	return most
}

// check returns what is wrong with l, whatever its body and its size.
func (l *League) check(info *backend.Info) error {
	clusters := maxCluster
	if info.Target.Clusters {
		clusters = info.MaxCluster
	}
	switch {
	case l.Teams < 0:
		return Errorf(l.Label, "the league size %d is negative", l.Teams)
	case l.Teams > maxPoints:
		return Errorf(l.Label, "a league of %d teams: the limit is 2^62", l.Teams)
	case l.Lanes < 1 && l.Lanes != Auto:
		return Errorf(l.Label, "the lane count %d is neither positive nor Auto", l.Lanes)
	case l.Chunk < 0:
		return Errorf(l.Label, "the chunk size %d is negative", l.Chunk)
	case l.MaxThreads < 0 || l.MinTeams < 0:
		return Errorf(l.Label, "Bounds(%d, %d) has a negative bound", l.MaxThreads, l.MinTeams)
	case l.lanes() > l.mostThreads(info):
		return Errorf(l.Label, "%d lanes: the limit on a team's size × lanes is %d", l.lanes(), l.mostThreads(info))
	case l.Cluster > clusters:
		return Errorf(l.Label, "a cluster of %d blocks: the limit is %d", l.Cluster, clusters)
	}
	return nil
}

// checkSize is check for a league that is to be launched.
func (l *League) checkSize(info *backend.Info) error {
	if err := l.check(info); err != nil || l.Size == Auto {
		return err
	}
	switch lanes, most := l.lanes(), l.mostThreads(info); {
	case l.Size < 1:
		return Errorf(l.Label, "the team size %d is neither positive nor Auto", l.Size)
	case l.Size > most && lanes == 1:
		return Errorf(l.Label, "a team of %d threads: the limit is %d", l.Size, most)
	case l.Size > most/lanes:
		return Errorf(l.Label, "a team of %d threads with %d lanes each: the limit is %d threads, or %d for size × lanes", l.Size, lanes, most/lanes, most)
	}
	return nil
}

// A shape is the part of a [League] that a body is compiled for.
type shape struct {
	teams     int
	hierarchy levels.Stack

	// These are compiled in.
	size, lanes, cluster int
	flat                 bool
	scalar               bool // the host must not run the points of a nested range in step
	clustered            bool // a device runs the clusters in hardware
}

// A league is a [League] as a kernel holds it.
type league struct {
	shape
	layout

	// These are compiled in.
	minTeams  int
	ownGroups bool // a device gives each team a group

	// The host's shares are runs of chunks, of that many clusters.
	chunk, chunks, shares int
}

// newLeague returns one that has no size yet.
func newLeague(info *backend.Info, l *League) league {
	return league{shape: shape{
		teams: l.Teams, hierarchy: l.Hierarchy, flat: l.Flat,
		lanes: l.lanes(), cluster: l.Cluster, clustered: info.Target.Clusters && l.Cluster > 1,
	}}
}

// width returns how many of a device's threads make one of a team's.
func (g *shape) width() int {
	if machine.WarpSize() == warpSize {
		return machine.Const(g.lanes)
	}
	return 1
}

// lane returns the rank, among the lanes that make one of a team's threads, of a device's thread.
func (g *shape) lane(thread int) int { return thread & (g.width() - 1) }

// visit calls f for each thread of a share's teams that t stands for. The host runs all the threads of a team on one worker.
func (g *league) visit(t machine.Thread, share int, f func(seat)) {
	if machine.OnDevice() {
		g.visitDevice(t, f)
		return
	}
	size, cluster := machine.Const(g.size), machine.Const(g.cluster)
	if machine.Strict() { // its workers run one at a time, and so share one place in the pool
		t.Group = 0
	}
	first, last := part(g.chunks, g.shares, share)
	for c, end := first*g.chunk, min(last*g.chunk, g.teams/cluster); c < end; c++ {
		machine.Poll(t)
		machine.Tell(machine.NextCluster, cluster, size)
		switch {
		case cluster > 1:
			g.interleaveCluster(t, c, f)
		case size > 1:
			machine.Interleave(size, func(rank int, turn machine.Turn) {
				member := g.member(c, rank, t.Group)
				member.turn = turn
				g.run(member, f)
			})
		default:
			g.run(g.member(c, 0, t.Group), f)
		}
	}
}

// A gate is the barrier of a cluster on the host.
type gate struct{ running, waiting, openings int }

// interleaveCluster runs cluster c. A team's barrier is one turn of all the threads, but teams may reach the cluster's
// in different turns. So an extra thread opens the gate, between turns, which keeps the threads of each team in step.
func (g *league) interleaveCluster(t machine.Thread, c int, f func(seat)) {
	size, cluster := machine.Const(g.size), machine.Const(g.cluster)
	barrier := gate{running: cluster * size}
	machine.Interleave(cluster*size+1, func(i int, turn machine.Turn) {
		if i == cluster*size {
			for ; barrier.running > 0; turn.Yield() {
				if barrier.waiting == barrier.running {
					barrier.waiting = 0
					barrier.openings++
				}
			}
			return
		}
		member := g.member(c*cluster+i/size, i%size, t.Group*cluster+i/size)
		member.turn, member.gate = turn, &barrier
		g.run(member, f)
		barrier.running--
	})
}

// visitDevice has no loop where a group runs one team, for the reason that [nest.eachTile] gives.
func (g *league) visitDevice(t machine.Thread, f func(seat)) {
	threads := machine.Const(g.size) * g.width()
	machine.Bounds(threads, machine.Const(g.minTeams))
	thread := machine.Within(t.Rank, 0, threads)
	if machine.Const(g.ownGroups) {
		f(g.member(t.Group, thread, t.Group))
		return
	}
	for rank, turn := t.Group, uint32(1); rank < g.teams; rank, turn = rank+t.Groups, turn+1 {
		f(g.member(rank, thread, t.Group))
		if rank+t.Groups >= g.teams {
			break
		}
		pollOnDevice(t, turn)
		if machine.Const(g.scratches) > 0 { // the next team takes it over
			machine.Barrier()
		}
	}
}

// member returns the seat of a group's thread in the team that has the given place in the pool.
func (g *league) member(leagueRank, thread, place int) seat {
	s := seat{leagueRank: leagueRank, thread: thread}
	if !machine.Compiled() {
		s.store = &g.stores[place]
		return s
	}
	address := func(at int, onChip bool) machine.Address {
		if onChip {
			return offset(machine.Shared(), at*scratchAlign)
		}
		return offset(offset(g.pool, place*g.poolBytes), at*scratchAlign)
	}
	s.slots = address(g.slotsOffset, machine.Const(g.slotsOnChip))
	machine.Unrolled(machine.Const(g.scratches), func(i int) { s.scratch[i] = address(g.offsets[i], machine.Const(g.onChip)>>uint(i)&1 != 0) })
	return s
}

// run calls the body for a thread of the host.
func (g *league) run(s seat, body func(seat)) {
	g.resume(s.leagueRank)
	body(s)
	machine.Tell(machine.Leave, 0, 0)
}

// resume tells a checker which team of its cluster is running.
func (g *shape) resume(leagueRank int) {
	if machine.Strict() {
		machine.Tell(machine.Resume, leagueRank%machine.Const(g.cluster), 0)
	}
}
