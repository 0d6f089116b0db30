package schedule

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/launch"
)

// A TeamAction is the body of a For over a league.
type TeamAction interface{ Do(t Team) }

// ForTeams queues a call of body for each thread of each team of l.
func ForTeams(s *launch.Batch, l *League, body TeamAction) error {
	info := s.Info()
	if err := l.checkSize(info); err != nil {
		return err
	}
	k := teamForKernel{league: newLeague(info, l), body: body}
	p := teamPlan{League: l, info: info, kernel: &k.league}
	var err error
	if p.needs, err = inspect(s, l.Label, &teamForProbe{k.league, body}); err != nil {
		return err
	}
	if err := p.shape(noFront); err != nil || l.Teams == 0 {
		return err
	}
	grid, err := k.cut(s, &p)
	if err != nil {
		return err
	}
	if err := p.takePool(s, grid, 0); err != nil {
		return err
	}
	if err := k.shares.Plan(s, k.league.shares, dealing(l.Dynamic)); err != nil {
		return err
	}
	return launch.Run(s, l.Label, &k, grid)
}

// ForLimits returns the limits of [ForTeams].
func ForLimits(s *launch.Batch, l *League, body TeamAction) (limits Limits, err error) {
	info := s.Info()
	if err := l.check(info); err != nil {
		return limits, err
	}
	k := teamForKernel{league: newLeague(info, l), body: body}
	p := teamPlan{League: l, info: info, kernel: &k.league}
	if p.needs, err = inspect(s, l.Label, &teamForProbe{k.league, body}); err != nil {
		return limits, err
	}
	if p.recommend(noFront); !info.Target.HasWorkers() {
		if err := k.tune(s, &p); err != nil {
			return limits, err
		}
	}
	return p.limits(noFront), nil
}

type teamForProbe struct {
	league league
	body   TeamAction
}

func (k teamForProbe) Run(t machine.Thread) { k.body.Do(k.league.sample(t)) }

type teamForKernel struct {
	league league
	shares Shares
	body   TeamAction
}

func (k teamForKernel) Run(t machine.Thread) {
	k.shares.Each(t, func(share int) { k.league.visit(t, share, func(member Team) { k.body.Do(member) }) })
}

func (k *teamForKernel) cut(s *launch.Batch, p *teamPlan) (grid backend.Grid, err error) {
	if p.info.Target.HasWorkers() {
		return p.cutForHost(0), nil
	}
	if p.Size == Auto {
		if err := k.tune(s, p); err != nil {
			return grid, err
		}
	}
	k.league.ownGroups = k.league.poolBytes == 0
	if k.league.ownGroups {
		return p.cutForDevice(p.Teams), nil
	}
	code, err := k.compile(s, p)
	if err != nil {
		return grid, err
	}
	resident, err := code.Resident(p.threads(), k.league.shared)
	return p.cutForDevice(resident * p.info.Units), err
}

// tune halves the recommended size if registers or scratch leave a multiprocessor less than half full,
// and it would hold more threads in smaller teams.
func (k *teamForKernel) tune(s *launch.Batch, p *teamPlan) error {
	size, threads := k.league.size, p.threads()
	if threads < 2*fewestThreads {
		return nil
	}
	code, err := k.compile(s, p)
	if err != nil {
		return err
	}
	whole, err := code.Resident(threads, k.league.shared)
	if err != nil || 2*whole*threads*p.info.Units >= p.info.Concurrency {
		return err
	}
	p.resize(size/2, noFront)
	halves, err := code.Resident(p.threads(), k.league.shared)
	if halves*p.threads() <= whole*threads {
		p.resize(size, noFront)
	}
	return err
}

// compile returns the code for the current size, on a device.
func (k *teamForKernel) compile(s *launch.Batch, p *teamPlan) (backend.Kernel, error) {
	grid := backend.Grid{Groups: 1, Threads: p.threads()}
	k.league.ownGroups = k.league.poolBytes == 0
	if err := p.takePool(s, grid, 0); err != nil {
		return nil, err
	}
	return launch.Compile(s, p.Label, k, grid)
}
