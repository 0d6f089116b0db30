package host

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/ffi"
)

// A graph is a list of launches that the pool runs in one call.
type graph struct {
	queue  *queue
	pool   *pool
	steps  []step
	failed *uint32
}

// step is the pool's struct step.
type step struct {
	run     ffi.Func
	args    *byte
	groups  int
	barrier int // not 0 if it waits for the steps before it
	credit  *int32
}

// Graph puts a barrier before each step that depends on one since the last barrier.
func (q *queue) Graph(steps []backend.Step, failed *uint32) (backend.Graph, error) {
	if err := q.device.enter(); err != nil {
		return nil, err
	}
	defer q.device.leave()
	p, err := q.device.workers()
	if err != nil {
		return nil, err
	}
	g := &graph{queue: q, pool: p, steps: make([]step, len(steps)), failed: failed}
	phase := 0
	for i, s := range steps {
		code, ok := s.Kernel.(*kernel)
		if !ok || code.device != q.device {
			return nil, errors.New("a step has no kernel of this device")
		}
		g.steps[i] = step{run: code.entry, args: unsafe.SliceData(s.Args), groups: s.Grid.Groups, credit: code.creditFor(s.Grid)}
		if slices.ContainsFunc(s.After, func(earlier int) bool { return earlier >= phase }) {
			g.steps[i].barrier, phase = 1, i
		}
	}
	return g, nil
}

func (g *graph) Launch() error {
	q := g.queue
	if err := q.device.enter(); err != nil {
		return err
	}
	defer q.device.leave()
	if q.closed.Load() {
		return errClosed
	}
	steps, failed := unsafe.Pointer(&g.steps[0]), unsafe.Pointer(g.failed)
	q.frame.Call(g.pool.replay, g.pool.handle, uintptr(steps), uintptr(len(g.steps)), uintptr(failed))
	ffi.Escape(steps)
	ffi.Escape(failed)
	return nil
}

func (*graph) Free() {}
