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
	if g.launches, err = g.describe(steps); err != nil {
		return nil, err
	}
	return g, nil
}

// describe returns the launches of some steps, as the pool takes them.
func (g *graph) describe(steps []backend.Step) (launches []native.Launch, err error) {
	launches = make([]native.Launch, len(steps))
	for i, waits := range barriers(steps) {
		if s := &steps[i]; s.Tasks != nil {
			tasks := &native.Tasks{Lists: s.Tasks.Lists}
			tasks.Launches, err = g.describe(s.Tasks.Launches)
			launches[i] = tasks.Launch()
		} else {
			g.heaps = append(g.heaps, nil)
			err = g.queue.device.describe(&launches[i], s.Kernel, &s.Grid, s.Args, &g.heaps[len(g.heaps)-1])
		}
		if err != nil {
			return nil, err
		}
		launches[i].Barrier = waits
	}
	return launches, nil
}

func (g *graph) Launch() error { return g.queue.run(g.launches, g.failed) }

func (*graph) Free() {}
