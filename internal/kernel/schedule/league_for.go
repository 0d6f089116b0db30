package schedule

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/launch"
)

// A TeamAction is the body of a For over a league.
type TeamAction interface{ Do(t Team) }

// ForTeams queues an action for each thread of each team of l.
func ForTeams(s *launch.Batch, l *League, action TeamAction) error {
	info := s.Info()
	if err := l.checkSize(info); err != nil {
		return err
	}
	k := teamForKernel{league: newLeague(info, l), body: teamForBody{action: action}}
	p := teamPlan{League: l, info: info, kernel: &k.league}
	if err := p.shape(func() (*launch.Body, error) { return k.inspect(s) }, noFront); err != nil || l.Teams == 0 {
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
	return launch.Run(s, l.Label, p.body, &k, grid)
}

// ForLimits returns the limits of [ForTeams].
func ForLimits(s *launch.Batch, l *League, action TeamAction) (limits Limits, err error) {
	info := s.Info()
	if err := l.check(info); err != nil {
		return limits, err
	}
	k := teamForKernel{league: newLeague(info, l), body: teamForBody{action: action}}
	p := teamPlan{League: l, info: info, kernel: &k.league}
	if err := p.survey(func() (*launch.Body, error) { return k.inspect(s) }, noFront); err != nil {
		return limits, err
	}
	if !info.Target.HasWorkers() {
		if err := k.tune(s, &p); err != nil {
			return limits, err
		}
	}
	return p.limits(noFront), nil
}

type teamForBody struct {
	shape  shape
	action TeamAction
}

func (b teamForBody) Run(s seat) (none machine.None) {
	b.shape.enter(s, func(t Team) { b.action.Do(t) })
	return none
}

type teamForKernel struct {
	league league
	shares Shares
	body   teamForBody
}

func (k teamForKernel) Run(t machine.Thread) {
	k.shares.Each(t, func(share int) { k.league.visit(t, share, func(s seat) { machine.Call(0, &k.body, s) }) })
}

func (k *teamForKernel) inspect(s *launch.Batch) (*launch.Body, error) {
	k.body.shape = k.league.shape
	return launch.Inspect(s, nil, 1, &k.body)
}

// settle makes the body follow the size that the kernel has been given.
func (k *teamForKernel) settle(s *launch.Batch, p *teamPlan) error {
	return p.settle(func() (*launch.Body, error) { return k.inspect(s) }, k.league.size, noFront)
}

func (k *teamForKernel) cut(s *launch.Batch, p *teamPlan) (grid backend.Grid, err error) {
	if p.info.Target.HasWorkers() {
		return p.cutForHost(0), nil
	}
	if p.Size == Auto {
		if err := k.tune(s, p); err != nil {
			return grid, err
		}
		if err := k.settle(s, p); err != nil {
			return grid, err
		}
	}
	k.league.ownGroups = p.fitsAtOnce()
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
	if err := k.settle(s, p); err != nil {
		return nil, err
	}
	grid := backend.Grid{Groups: 1, Threads: p.threads()}
	k.league.ownGroups = p.fitsAtOnce()
	if err := p.takePool(s, grid, 0); err != nil {
		return nil, err
	}
	return launch.Compile(s, p.Label, p.body, k, grid)
}
