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
	g := &graph{q, make([]native.Launch, len(steps)), make([][]byte, len(steps)), failed}
	waits := barriers(steps)
	for i, s := range steps {
		if err := q.device.describe(&g.launches[i], s.Kernel, &s.Grid, s.Args, &g.heaps[i]); err != nil {
			return nil, err
		}
		g.launches[i].Barrier = waits[i]
	}
	return g, nil
}

func (g *graph) Launch() error { return g.queue.run(g.launches, g.failed) }

func (*graph) Free() {}
