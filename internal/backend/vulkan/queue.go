package vulkan

import (
	"errors"
	"sync/atomic"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
)

// A queue has a timeline while it is open.
type queue struct {
	*timeline
	closed atomic.Bool
	ends   [2]*stamp // the stopwatch's, or nil
}

func (d *device) NewQueue() (backend.Queue, error) {
	q := new(queue)
	err := d.do(func() (err error) {
		q.timeline, err = d.takeTimeline()
		return err
	})
	if err != nil {
		return nil, err
	}
	return q, nil
}

func (q *queue) enter() error {
	if q.closed.Load() {
		return errClosed
	}
	return q.device.enter()
}

// Launch makes several submissions of a launch that is too large for one. They may overlap.
func (q *queue) Launch(k backend.Kernel, g backend.Grid, args []byte) error {
	if err := q.enter(); err != nil {
		return err
	}
	d := q.device
	defer d.leave()
	pipeline, err := d.admit(k, g, args)
	if err != nil || g.Groups == 0 {
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for first, count := 0, 0; first < g.Groups; first += count {
		count = min(g.Groups-first, d.groupsAtOnce(g.Threads))
		if q.threads+count*g.Threads > d.threadsAtOnce() {
			if err := q.flush(first == 0); err != nil {
				return err
			}
		}
		at, err := q.next(len(args), first == 0)
		if err != nil && first > 0 {
			return d.lose(err)
		} else if err != nil {
			return err
		}
		copy(unsafe.Slice((*byte)(at.onHost()), len(args)), args)
		q.launch(pipeline, at, first, count, g.Groups)
		q.threads += count * g.Threads
	}
	return q.pace()
}

// Setup implements [backend.LazyQueue], for the driver's compiler.
func (q *queue) Setup(code backend.Kernel, g backend.Grid, args []byte) func() error {
	if k, ok := code.(*kernel); ok && k.find(shapeOf(g)) != 0 {
		return nil
	}
	return func() error {
		return q.device.do(func() error {
			_, err := q.device.admit(code, g, args)
			return err
		})
	}
}

func (q *queue) After(other backend.Queue) error {
	if err := q.enter(); err != nil {
		return err
	}
	defer q.device.leave()
	first, ok := other.(*queue)
	if !ok || first.device != q.device {
		return errors.New("the other queue belongs to another device")
	}
	end := first.now()
	if first.closed.Load() || first.timeline == q.timeline || end.reached() {
		return nil
	}
	if err := q.follow(end); err != nil {
		return err
	}
	// An empty command carries the wait, so that it holds for whoever waits for this queue in turn.
	return q.record(func(*recorder) {})
}

func (q *queue) Wait() error {
	if err := q.enter(); err != nil {
		return err
	}
	defer q.device.leave()
	return q.own.await(q.latest.Load())
}

// Close waits for the queue's work.
func (q *queue) Close() error {
	err := q.Wait()
	if q.closed.Swap(true) || err == errClosed {
		return nil
	}
	q.stamps.release(q.ends[:]...)
	q.device.mu.Lock()
	defer q.device.mu.Unlock()
	q.taken = false
	return err
}
