package schedule

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/launch"
)

// For queues an action at each point of l.
func For(s *launch.Batch, l *Loop, action Action) error {
	points, err := l.count()
	if points == 0 {
		return err
	}
	k := forKernel{body: forBody{l.bounds(), action}}
	body, err := launch.Inspect(s, nil, l.Rank, &k.body)
	if err != nil {
		return err
	}
	grid, err := k.plan(s, l, &body.Profile, points)
	if err != nil {
		return err
	}
	return launch.Run(s, l.Label, body, &k, grid)
}

type forBody struct {
	bounds
	action Action
}

func (b forBody) Run(p Point) (none machine.None) {
	b.action.Do(b.coordinates(p))
	return none
}

type forKernel struct {
	sweep
	body forBody
}

func (k forKernel) Run(t machine.Thread) { k.each(t, func(p Point) { machine.Call(0, &k.body, p) }) }

// A sweep visits independent points.
type sweep struct {
	nest     nest
	shares   Shares
	resident int // the fewest groups that a multiprocessor should have room for, or 0
}

func (w *sweep) plan(s *launch.Batch, l *Loop, p *launch.Profile, points int) (backend.Grid, error) {
	if !s.Info().Target.HasWorkers() {
		return w.cutForDevice(s.Info(), l, p, points), nil
	}
	grid, how := w.cutForHost(s.Info(), l, p, points)
	return grid, w.shares.Plan(s, w.nest.shares, how)
}

func (w *sweep) cutForDevice(info *backend.Info, l *Loop, p *launch.Profile, points int) backend.Grid {
	n := &w.nest
	n.arrange(l, p)
	most := forSteps
	if p.Neighbors && n.depth > 1 {
		most = stencilSteps
	}
	threads, steps := min(groupThreads, info.MaxThreads), stepsFor(p, most)
	if spareRegisters(info, p, points, steps) {
		w.resident = 1
	}
	// Small groups spread a short range over all multiprocessors, and let those with a heavy body retire sooner.
	if steps == 1 && threads > fewestThreads {
		threads /= 2
	}
	for threads > fewestThreads && points/threads < 2*info.Units {
		threads, steps = threads/2, 1
	}
	threads = n.cutForDevice(info, l, p, points, threads, steps)
	n.single = n.tiles <= info.MaxGroups
	return backend.Grid{Groups: min(n.tiles, info.MaxGroups), Threads: threads}
}

func (w *sweep) each(t machine.Thread, f func(p Point)) {
	machine.Bounds(groupThreads, machine.Const(w.resident))
	w.shares.Each(t, func(share int) {
		machine.Lanes(machine.Independent, func(lane, lanes int) { w.nest.visit(t, share, lane, lanes, f) })
	})
}
