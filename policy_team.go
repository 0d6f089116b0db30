package grain

import "github.com/grainhpc/grain/internal/kernel/schedule"

// A TeamPolicy is the policy of a league of teams. The body runs once on each thread of each team, and gets a [Team].
type TeamPolicy struct {
	league, size, lanes  int
	chunk                int
	dynamic              bool
	maxThreads, minTeams int
	label                string
}

// Teams returns the policy of league teams, each of size threads. The size is [Auto], or from 1 to [Limits.MaxTeamSize].
// Teams run in any order, so one must not wait for another that may not have started: see [Pause].
//
// On a GPU a team is a block. On the host it runs on one worker, whose time its threads share from barrier to barrier:
// every size works there, and Auto, which is 1, is the fastest. A kernel is compiled for each size that it is launched with.
func Teams(league, size int) TeamPolicy { return TeamPolicy{league: league, size: size, lanes: 1} }

// Label names the kernel in errors and profiles.
func (p TeamPolicy) Label(label string) TeamPolicy {
	p.label = label
	return p
}

// Lanes gives each thread n lanes, which share its vector ranges. It is a hint: n is capped at 32 and rounded down to
// a power of two, and size × lanes may be at most 1024. [Auto] and the default are 1.
// On a GPU the lanes are threads of a warp. The host uses its vector registers, whatever n is.
func (p TeamPolicy) Lanes(n int) TeamPolicy {
	if p.lanes = n; n > 0 {
		p.lanes = schedule.RoundLanes(n)
	}
	return p
}

// Chunk makes the host's workers take the teams in multiples of n. Zero, the default, leaves the size to grain.
func (p TeamPolicy) Chunk(n int) TeamPolicy {
	p.chunk = n
	return p
}

// Dynamic makes each of the host's workers take another chunk when it is free, as [RangePolicy.Dynamic] does.
func (p TeamPolicy) Dynamic() TeamPolicy {
	p.dynamic = true
	return p
}

// Bounds limits size × lanes to maxThreads, and asks a GPU's compiler to leave registers for minTeams teams
// on each multiprocessor. Zero is no bound.
func (p TeamPolicy) Bounds(maxThreads, minTeams int) TeamPolicy {
	p.maxThreads, p.minTeams = maxThreads, minTeams
	return p
}

// LeagueSize returns the number of teams.
func (p TeamPolicy) LeagueSize() int { return p.league }

// TeamSize returns the size given to [Teams], which may be [Auto].
func (p TeamPolicy) TeamSize() int { return p.size }

// LaneCount returns what [TeamPolicy.Lanes] set, after rounding, or 1.
func (p TeamPolicy) LaneCount() int { return p.lanes }

// Name returns what [TeamPolicy.Label] set.
func (p TeamPolicy) Name() string { return p.label }

// ChunkSize returns what [TeamPolicy.Chunk] set, or 0.
func (p TeamPolicy) ChunkSize() int { return p.chunk }

// IsDynamic reports whether [TeamPolicy.Dynamic] was set.
func (p TeamPolicy) IsDynamic() bool { return p.dynamic }

// LaunchBounds returns what [TeamPolicy.Bounds] set, or zeros.
func (p TeamPolicy) LaunchBounds() (maxThreads, minTeams int) { return p.maxThreads, p.minTeams }

func (p TeamPolicy) spread(s *spreadOf[Team]) error {
	s.loop.Label = p.label
	s.league = schedule.League{
		Label: p.label, Teams: p.league, Size: p.size, Lanes: p.lanes, Cluster: 1,
		Chunk: p.chunk, Dynamic: p.dynamic, MaxThreads: p.maxThreads, MinTeams: p.minTeams,
	}
	return nil
}

// Limits say how one body can be launched on one space.
type Limits struct {
	// MaxTeamSize is the largest team, given the policy's lanes and bounds and the body's thread scratch.
	// RecommendedTeamSize is what [Auto] stands for: on a GPU, a size that keeps level-0 scratch on chip and the device full.
	// MaxLanes is the most lanes that a thread can have.
	MaxTeamSize, RecommendedTeamSize, MaxLanes int

	// MaxScratch is, in bytes for a whole team, the most scratch of level 0 that stays on chip beside what the collectives
	// and the reduction need, and the most of level 1.
	MaxScratch [2]int
}

// TeamLimits returns the limits of For(s, p, body). It may compile the kernel, and does not run it.
func TeamLimits(s *Space, p TeamPolicy, body func(Team)) (Limits, error) {
	call, err := beginPattern[Team](s, p, body != nil)
	if err != nil {
		return Limits{}, err
	}
	defer s.endPattern(call)
	s.announce(p.label, body)
	limits, err := schedule.ForLimits(call.batch, &call.league, teamAction[Team](body))
	return Limits(limits), err
}

// ReduceTeamLimits is [TeamLimits] for Reduce(s, p, r, body). Its recommended size follows scratch and bounds but not
// registers, since the size decides the order of the joins, and a compiler's choices must not change the result's bits.
func ReduceTeamLimits[T any](s *Space, p TeamPolicy, r Reducer[T], body func(Team) T) (Limits, error) {
	call, err := beginPattern[Team](s, p, body != nil)
	if err != nil {
		return Limits{}, err
	}
	defer s.endPattern(call)
	s.announce(p.label, body)
	if err := r.check(p.label); err != nil {
		return Limits{}, err
	}
	limits, err := schedule.ReduceLimits(call.batch, &call.league, r.core(), teamValuation[Team, T](body))
	return Limits(limits), err
}
