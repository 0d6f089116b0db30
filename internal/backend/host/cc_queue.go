package host

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/ffi"
)

// A ccQueue is a queue whose launches call C.
type ccQueue struct {
	queue
	device *ccDevice
	frame  ffi.Frame
}

func (d *ccDevice) NewQueue() (backend.Queue, error) {
	if d.closed.Load() {
		return nil, errClosed
	}
	return &ccQueue{queue: queue{device: d.device}, device: d}, nil
}

func (q *ccQueue) Launch(k backend.Kernel, g backend.Grid, args []byte) error {
	d := q.device
	if err := d.enter(); err != nil {
		return err
	}
	defer d.leave()
	code, ok := k.(*ccKernel)
	at := uintptr(unsafe.Pointer(unsafe.SliceData(args)))
	switch {
	case q.closed.Load():
		return errClosed
	case !ok || code.device != d:
		return errors.New("the kernel belongs to another device")
	case g.Groups < 0:
		return fmt.Errorf("a launch of %d groups", g.Groups)
	case d.runsOnCaller(g.Groups):
		for group := range g.Groups {
			q.frame.Call(code.entry, at, uintptr(group), uintptr(g.Groups))
		}
	case g.Groups > 0:
		p, err := d.workers()
		if err != nil {
			return err
		}
		q.frame.Call(p.run, p.handle, uintptr(code.entry), at, uintptr(g.Groups), uintptr(unsafe.Pointer(code.creditFor(g))))
	}
	ffi.Escape(unsafe.Pointer(code))
	ffi.Escape(unsafe.Pointer(unsafe.SliceData(args)))
	return nil
}

// A ccGraph is a list of launches that the pool runs in one call.
type ccGraph struct {
	queue  *ccQueue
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

func (q *ccQueue) Graph(steps []backend.Step, failed *uint32) (backend.Graph, error) {
	if err := q.device.enter(); err != nil {
		return nil, err
	}
	defer q.device.leave()
	p, err := q.device.workers()
	if err != nil {
		return nil, err
	}
	g := &ccGraph{queue: q, pool: p, steps: make([]step, len(steps)), failed: failed}
	waits := barriers(steps)
	for i, s := range steps {
		code, ok := s.Kernel.(*ccKernel)
		if !ok || code.device != q.device {
			return nil, errors.New("a step has no kernel of this device")
		}
		g.steps[i] = step{run: code.entry, args: unsafe.SliceData(s.Args), groups: s.Grid.Groups, credit: code.creditFor(s.Grid)}
		if waits[i] {
			g.steps[i].barrier = 1
		}
	}
	return g, nil
}

func (g *ccGraph) Launch() error {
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

func (*ccGraph) Free() {}
