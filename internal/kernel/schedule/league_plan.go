package schedule

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/machine"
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

// An inspector inspects a pattern's body for the shape that its kernel has.
type inspector func() (*launch.Body, error)

// A teamPlan shapes the teams of one launch.
type teamPlan struct {
	*League
	info        *backend.Info
	kernel      *league
	needs       needs
	body        *launch.Body
	specialized int // the size that the body is for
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
	one, each := n.exchanged[machine.OneValue], n.exchanged[machine.GroupValues]
	if p.info.Target.HasWorkers() {
		g.arrange(n, size, max(one, each), 0, 0)
		return
	}
	threads := p.threads()
	g.arrange(n, size, max(one, slotCount(p.info, threads, each)*each), taken(threads), p.info.MaxShared)
	g.minTeams = min(p.MinTeams, p.mostResident())
}

// mostResident returns how many teams a multiprocessor could hold, were it not for their registers.
func (p *teamPlan) mostResident() int {
	most := p.info.Concurrency / p.info.Units / max(p.threads(), fewestThreads)
	return max(1, min(most, p.info.MaxShared/max(p.kernel.shared, 1)))
}

// usualSize returns the size that Auto stands for, unless the body's scratch or registers say otherwise.
func (p *teamPlan) usualSize() int {
	if p.info.Target.HasWorkers() {
		return clamp(p.info.AutoSize, 1, p.mostSize())
	}
	return clamp(groupThreads/p.width(), 1, p.mostSize())
}

// inspect has the body specialised for teams of a size, and learns what it needs.
func (p *teamPlan) inspect(body inspector, size int) (err error) {
	p.kernel.size, p.specialized = size, size
	if p.body, err = body(); err != nil {
		return err
	}
	p.needs = needs{exchanged: p.body.Exchanged()}
	var room [machine.MaxReservations]machine.Reservation
	for _, r := range p.body.Reservations(room[:0]) {
		if err := p.needs.add(r); err != nil {
			return Errorf(p.Label, "%w", err)
		}
	}
	return nil
}

// recommend sets the size that Auto stands for, as far as it is known without compiling: one that keeps the scratch on chip.
func (p *teamPlan) recommend(taken front) {
	usual := p.usualSize()
	if p.resize(usual, taken); p.info.Target.HasWorkers() {
		return
	}
	if p.prefersSmallTeams() {
		p.resize(fewestThreads/p.width(), taken)
	}
	for p.kernel.spilled && p.threads() > warpSize {
		p.resize(p.kernel.size/2, taken)
	}
	if p.kernel.spilled { // even with one warp
		p.resize(usual, taken)
	}
}

// prefersSmallTeams reports whether threads would spend more time in their team's collectives than between them,
// and small teams would still fill the device. Scratch rules that out, since there would be more teams to hold it for.
func (p *teamPlan) prefersSmallTeams() bool {
	if p.needs.count > 0 || p.needs.exchanged[machine.GroupValues] == 0 || p.threads() <= fewestThreads {
		return false
	}
	turns := p.body.Profile.Turns
	return 0 < turns && turns < teamTurns && p.Teams >= p.info.Concurrency/fewestThreads
}

// shape sets the size that the league asks for, and has the body specialised for it. For Auto that is first the usual size,
// so only a body that lowers it is specialised twice.
func (p *teamPlan) shape(body inspector, taken front) error {
	if p.Size != Auto {
		return p.settle(body, p.Size, taken)
	}
	if err := p.inspect(body, p.usualSize()); err != nil {
		return err
	}
	p.recommend(taken)
	return p.settle(body, p.kernel.size, taken)
}

// settle is resize for a kernel that is to be compiled.
func (p *teamPlan) settle(body inspector, size int, taken front) error {
	if size != p.specialized {
		if err := p.inspect(body, size); err != nil {
			return err
		}
	}
	for level, each := range p.needs.perThread {
		if bytes := p.needs.perTeam[level] + size*each; bytes > maxScratch {
			return Errorf(p.Label, "a team of %d threads: %w", size, tooMuchScratch(level, bytes))
		}
	}
	p.resize(size, taken)
	return nil
}

// survey sets the recommended size, for the sake of the limits. The body is inspected for more than one thread,
// since only then does it meet all its collectives.
func (p *teamPlan) survey(body inspector, taken front) error {
	err := p.inspect(body, max(p.usualSize(), 2))
	if err == nil {
		p.recommend(taken)
	}
	return err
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
func (p *teamPlan) work() int { return work(min(p.Teams, 1<<40)*p.kernel.size, &p.body.Profile) }

// cutForHost deals the clusters into at most the given shares. With 0 it picks them to suit the workers.
func (p *teamPlan) cutForHost(shares int) backend.Grid {
	g, clusters := p.kernel, p.Teams/p.Cluster
	g.chunk = clamp(p.Chunk, 1, clusters)
	g.chunks = ceilDiv(clusters, g.chunk)
	groups := workers(p.info, &Loop{Chunk: p.Chunk, Dynamic: p.Dynamic}, min(p.Teams, 1<<40)*g.size, &p.body.Profile)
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
	if p.body.Profile.Loops && !p.info.Target.Strict { // of unknown length
		return teamShares
	}
	return fixedShares(p.info, min(p.Teams, 1<<40)*p.kernel.size, &p.body.Profile)
}

// mostPooled returns how many teams the pool may hold.
func (p *teamPlan) mostPooled() int {
	if p.kernel.poolBytes == 0 {
		return maxPoints
	}
	return max(1, poolBudget/p.kernel.poolBytes)
}

// fitsAtOnce reports whether a device's grid can have a group for each team.
func (p *teamPlan) fitsAtOnce() bool { return p.kernel.poolBytes == 0 && p.Teams <= p.info.MaxGroups }

// cutForDevice returns a grid of at most the given groups, but at least a cluster, that each run about as many teams.
func (p *teamPlan) cutForDevice(groups int) backend.Grid {
	clusters := p.Teams / p.Cluster
	atOnce := max(1, min(groups, p.mostPooled(), p.info.MaxGroups)/p.Cluster)
	grid := backend.Grid{Groups: ceilDiv(clusters, ceilDiv(clusters, atOnce)) * p.Cluster, Threads: p.threads(), Shared: p.kernel.shared}
	if p.kernel.clustered {
		grid.Cluster = p.Cluster
	}
	p.kernel.shares, grid.Turns = grid.Groups, ceilDiv(clusters, atOnce)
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
