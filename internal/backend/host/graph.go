package host

import (
	"slices"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/native"
)

// A graph is a list of launches that the pool runs in one call.
type graph struct {
	queue    *queue
	launches []native.Launch
	loops    []*native.Loop
	heaps    [][]byte
	failed   *uint32
}

// barriers says which steps need one before them: each that depends on a step since the last barrier.
func barriers(steps []backend.Step) []bool {
	needed, phase := make([]bool, len(steps)), 0
	for i, s := range steps {
		if slices.ContainsFunc(s.After, func(earlier int) bool { return earlier >= phase }) {
			needed[i], phase = true, i
		}
	}
	return needed
}

func (q *queue) Graph(steps []backend.Step, failed *uint32) (backend.Graph, error) {
	if err := q.check(); err != nil {
		return nil, err
	}
	g := &graph{queue: q, failed: failed}
	var err error
	if g.launches, err = g.describe(nil, steps); err != nil {
		return nil, err
	}
	return g, nil
}

// describe appends the launches of some steps, as the pool takes them. The first waits for those that are there.
func (g *graph) describe(launches []native.Launch, steps []backend.Step) (_ []native.Launch, err error) {
	var tiled []native.Launch // those of the latest tasks, which the phases of a run share
	for i, waits := range barriers(steps) {
		var l native.Launch
		switch s := &steps[i]; {
		case s.Loop != nil:
			first := len(launches)
			launches, err = g.describe(launches, s.Loop.Body)
			loop := &native.Loop{Launches: len(launches) - first, Turns: s.Loop.Turns, Stop: s.Loop.StopPointer()}
			l, g.loops = loop.Launch(), append(g.loops, loop)
		case s.Tasks != nil:
			if i == 0 || steps[i-1].Tasks == nil || &steps[i-1].Tasks.Launches[0] != &s.Tasks.Launches[0] {
				tiled, err = g.describe(nil, s.Tasks.Launches)
			}
			l = (&native.Tasks{Launches: tiled, Lists: s.Tasks.Lists}).Launch()
		default:
			g.heaps = append(g.heaps, nil)
			err = g.queue.device.describe(&l, s.Kernel, &s.Grid, s.Args, &g.heaps[len(g.heaps)-1])
		}
		if err != nil {
			return nil, err
		}
		l.Barrier = l.Barrier || waits || i == 0
		launches = append(launches, l)
	}
	return launches, nil
}

func (g *graph) Launch() error {
	for _, l := range g.loops {
		l.Reset()
	}
	return g.queue.run(g.launches, g.failed)
}

func (*graph) Free() {}
