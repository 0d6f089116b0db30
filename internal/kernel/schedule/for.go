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
	if info := s.Info(); !info.Target.HasWorkers() {
		if lanes := lanesFor(info, body, points); lanes > 1 {
			return forInLanes(s, l, &k.body, points, lanes)
		}
		grid := k.cutForDevice(info, l, &body.Profile, points, changesFor(s, l, body, points))
		if err = launch.Run(s, l.Label, body, &k, grid); err == nil && s.WantsOffer() {
			k.nest.offer(s, l, body, false)
		}
		return err
	}
	grid, err := k.plan(s, l, &body.Profile, points)
	if err != nil {
		return err
	}
	if err := launch.Run(s, l.Label, body, &k, grid); err != nil || !s.WantsBands() {
		return err
	}
	return k.offerBands(s, l, body, points)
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
		return w.cutForDevice(s.Info(), l, p, points, 0), nil
	}
	grid, how := w.cutForHost(s.Info(), l, p, points)
	return grid, w.shares.Plan(s, w.nest.shares, how)
}

func (w *sweep) each(t machine.Thread, f func(p Point)) {
	machine.Bounds(groupThreads, machine.Const(w.resident))
	w.shares.Each(t, func(share int) {
		machine.Lanes(machine.Independent, func(lane, lanes int) { w.nest.visit(t, share, lane, lanes, f) })
	})
}
