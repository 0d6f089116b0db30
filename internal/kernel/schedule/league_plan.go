package schedule

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/run/launch"
)

// Limits are those of a team kernel on a space.
type Limits struct {
	MaxTeamSize, RecommendedTeamSize, MaxLanes int
	MaxScratch                                 [2]int
}

// A front returns the bytes at the start of on-chip memory that a pattern takes, in a group of that many threads.
type front func(threads int) int

func noFront(int) int { return 0 }

// A teamPlan shapes the teams of one launch.
type teamPlan struct {
	*League
	info   *backend.Info
	kernel *league
	needs  needs
}

func (p *teamPlan) width() int {
	if p.info.Target.WarpSize == warpSize {
		return p.lanes()
	}
	return 1
}

// threads returns the size of a group.
func (p *teamPlan) threads() int {
	if p.info.Target.HasWorkers() {
		return 1
	}
	return p.kernel.size * p.width()
}

// mostSize returns the largest team. A kernel is compiled for its size, so registers never lower it.
func (p *teamPlan) mostSize() int {
	most := p.mostThreads(p.info) / p.lanes()
	for level, each := range p.needs.perThread {
		if each > 0 {
			most = min(most, (maxScratch-p.needs.perTeam[level])/each)
		}
	}
	return most
}

// resize sets the team's size, and lays out its memory.
func (p *teamPlan) resize(size int, taken front) {
	g, n := p.kernel, &p.needs
	g.size = size
	one, each := n.exchanged[oneValue], n.exchanged[groupSlots]
	if p.info.Target.HasWorkers() {
		g.arrange(n, size, max(one, each), 0, 0)
		return
	}
	threads := p.threads()
	g.arrange(n, size, max(one, slotCount(p.info, threads, each)*each), taken(threads), p.info.MaxShared)
	g.minTeams = min(p.MinTeams, p.mostResident())
	g.light = n.profile.Cost <= lightCost || p.width() > 1 && n.profile.Cost <= lightNestCost
}

// mostResident returns how many teams a multiprocessor could hold, were it not for their registers.
func (p *teamPlan) mostResident() int {
	most := p.info.Concurrency / p.info.Units / max(p.threads(), fewestThreads)
	return max(1, min(most, p.info.MaxShared/max(p.kernel.shared, 1)))
}

// recommend sets the size that Auto stands for, as far as it is known without compiling: one that keeps the scratch on chip.
func (p *teamPlan) recommend(taken front) {
	if p.info.Target.HasWorkers() {
		p.resize(clamp(p.info.AutoSize, 1, p.mostSize()), taken)
		return
	}
	usual := clamp(groupThreads/p.width(), 1, p.mostSize())
	p.resize(usual, taken)
	for p.kernel.spilled && p.threads() > warpSize {
		p.resize(p.kernel.size/2, taken)
	}
	if p.kernel.spilled { // even with one warp
		p.resize(usual, taken)
	}
}

// shape sets the size that the league asks for.
func (p *teamPlan) shape(taken front) error {
	if p.Size == Auto {
		p.recommend(taken)
		return nil
	}
	for level, each := range p.needs.perThread {
		if bytes := p.needs.perTeam[level] + p.Size*each; bytes > maxScratch {
			return Errorf(p.Label, "a team of %d threads: %w", p.Size, tooMuchScratch(level, bytes))
		}
	}
	p.resize(p.Size, taken)
	return nil
}

// limits returns the limits, once the recommended size is set.
func (p *teamPlan) limits(taken front) Limits {
	limits := Limits{
		MaxTeamSize:         p.mostSize(),
		RecommendedTeamSize: p.kernel.size,
		MaxLanes:            RoundLanes(p.mostThreads(p.info)),
		MaxScratch:          [2]int{hostScratch, maxScratch},
	}
	if !p.info.Target.HasWorkers() {
		if 1 <= p.Size && p.Size <= limits.MaxTeamSize {
			p.resize(p.Size, taken)
		}
		limits.MaxScratch[0] = p.info.MaxShared - p.kernel.scratchStart
	}
	return limits
}

// work estimates the instructions of the launch.
func (p *teamPlan) work() int { return work(min(p.Teams, 1<<40)*p.kernel.size, &p.needs.profile) }

// cutForHost deals the clusters into at most the given shares. With 0 it picks them to suit the workers.
func (p *teamPlan) cutForHost(shares int) backend.Grid {
	g, clusters := p.kernel, p.Teams/p.Cluster
	g.chunk = clamp(p.Chunk, 1, clusters)
	g.chunks = ceilDiv(clusters, g.chunk)
	groups := workers(p.info, &Loop{Chunk: p.Chunk, Dynamic: p.Dynamic}, min(p.Teams, 1<<40)*g.size, &p.needs.profile)
	groups = min(groups, g.chunks, max(1, p.mostPooled()/p.Cluster))
	switch {
	case shares > 0:
	case !p.Dynamic:
		shares = groups
	case p.Chunk > 0:
		shares = g.chunks
	default:
		shares = groups * tilesPerWorker
	}
	g.shares = min(shares, g.chunks)
	return backend.Grid{Groups: min(groups, g.shares), Threads: 1}
}

// fixedShares returns the number of partial results of a reduction on the host, whatever the number of workers.
func (p *teamPlan) fixedShares() int {
	if p.needs.profile.Loops && !p.info.Target.Strict { // of unknown length
		return teamShares
	}
	return fixedShares(p.info, min(p.Teams, 1<<40)*p.kernel.size, &p.needs.profile)
}

// mostPooled returns how many teams the pool may hold.
func (p *teamPlan) mostPooled() int {
	if p.kernel.poolBytes == 0 {
		return maxPoints
	}
	return max(1, poolBudget/p.kernel.poolBytes)
}

// cutForDevice returns a grid of at most the given groups, but at least a cluster, that each run about as many teams.
func (p *teamPlan) cutForDevice(groups int) backend.Grid {
	clusters := p.Teams / p.Cluster
	atOnce := max(1, min(groups, p.mostPooled(), p.info.MaxGroups)/p.Cluster)
	grid := backend.Grid{Groups: ceilDiv(clusters, ceilDiv(clusters, atOnce)) * p.Cluster, Threads: p.threads(), Shared: p.kernel.shared}
	if p.kernel.clustered {
		grid.Cluster = p.Cluster
	}
	p.kernel.shares = grid.Groups
	return grid
}

// fixedGroups returns the groups of a reduction on a device. Like [nest.cutResident], it does not follow the kernel's occupancy.
func (p *teamPlan) fixedGroups() int {
	groups := p.mostResident() * p.info.Units
	if p.kernel.poolBytes == 0 {
		groups *= 3
	}
	return groups
}

// takePool gives the teams of a grid their memory, in the stream's workspace after the bytes that the pattern will take.
func (p *teamPlan) takePool(s *launch.Batch, grid backend.Grid, taken int) error {
	g, teams := p.kernel, grid.Groups
	if p.info.Target.Strict {
		teams = 1
	}
	if p.info.Target.HasWorkers() {
		teams *= p.Cluster
	}
	if !s.Compiled() {
		g.stores = make([]store, teams)
		return nil
	}
	taken = roundUp(taken, cacheLine)
	memory, err := s.Workspace(taken + max(teams*g.poolBytes, 1))
	if err != nil {
		return Errorf(p.Label, "scratch for %d teams at once: %w", teams, err)
	}
	g.pool = offset(memory, taken)
	return nil
}
