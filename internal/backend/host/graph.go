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

// Graph puts a barrier before each step that depends on one since the last barrier.
func (q *queue) Graph(steps []backend.Step, failed *uint32) (backend.Graph, error) {
	if err := q.check(); err != nil {
		return nil, err
	}
	g := &graph{q, make([]native.Launch, len(steps)), make([][]byte, len(steps)), failed}
	phase := 0
	for i, s := range steps {
		if err := q.device.describe(&g.launches[i], s.Kernel, &s.Grid, s.Args, &g.heaps[i]); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(s.After, func(earlier int) bool { return earlier >= phase }) {
			g.launches[i].Barrier, phase = true, i
		}
	}
	return g, nil
}

func (g *graph) Launch() error { return g.queue.run(g.launches, g.failed) }

func (*graph) Free() {}
