package ptxsim

import (
	"slices"

	"github.com/grainhpc/grain/internal/backend"
)

// A graph runs its steps in another order each time, which respects only their lists After.
type graph struct {
	queue     queue
	steps     []backend.Graph // one for each
	waitsFor  []int           // how many steps
	followers [][]int
}

// inTurn hides that a queue is a [backend.Grapher], so that package backend says what a step does.
type inTurn struct{ backend.Queue }

func (q queue) Graph(steps []backend.Step, failed *uint32) (backend.Graph, error) {
	g := &graph{queue: q, followers: make([][]int, len(steps))}
	for i, step := range steps {
		for _, earlier := range step.After {
			g.followers[earlier] = append(g.followers[earlier], i)
		}
		g.waitsFor = append(g.waitsFor, len(step.After))
		step.After = nil
		alone, err := backend.NewGraph(inTurn{q}, []backend.Step{step}, failed)
		if err != nil {
			return nil, err
		}
		g.steps = append(g.steps, alone)
	}
	return g, nil
}

func (g *graph) Launch() error {
	for _, i := range g.order() {
		if err := g.steps[i].Launch(); err != nil {
			return err
		}
	}
	return nil
}

// order draws an order for the steps. Half of the time it takes the step that became ready last, which lets one chain run far ahead of another.
func (g *graph) order() (order []int) {
	g.queue.mu.Lock()
	defer g.queue.mu.Unlock()
	waitsFor, random := slices.Clone(g.waitsFor), g.queue.random
	var ready []int
	for i, n := range waitsFor {
		if n == 0 {
			ready = append(ready, i)
		}
	}
	for len(ready) > 0 {
		last := len(ready) - 1
		chosen := min(random.IntN(2*len(ready)), last)
		step := ready[chosen]
		ready[chosen] = ready[last]
		order, ready = append(order, step), ready[:last]
		for _, next := range g.followers[step] {
			if waitsFor[next]--; waitsFor[next] == 0 {
				ready = append(ready, next)
			}
		}
	}
	return order
}

func (g *graph) Free() {
	for _, step := range g.steps {
		step.Free()
	}
}
