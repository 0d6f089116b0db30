package host

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/ffi"
)

// A queue does its work before it returns, and so is always empty.
type queue struct {
	device *device
	closed atomic.Bool
	frame  ffi.Frame
}

func (d *device) NewQueue() (backend.Queue, error) {
	if d.closed.Load() {
		return nil, errClosed
	}
	return &queue{device: d}, nil
}

func (q *queue) check() error {
	if q.closed.Load() || q.device.closed.Load() {
		return errClosed
	}
	return nil
}

func (q *queue) Launch(k backend.Kernel, g backend.Grid, args []byte) error {
	d := q.device
	if err := d.enter(); err != nil {
		return err
	}
	defer d.leave()
	code, ok := k.(*kernel)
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

func (q *queue) Copy(dst, src unsafe.Pointer, n int, _ backend.Direction) error {
	to, from := unsafe.Slice((*byte)(dst), n), unsafe.Slice((*byte)(src), n)
	return q.split(n, func(lo, hi int) { copy(to[lo:hi], from[lo:hi]) })
}

func (q *queue) Zero(dst unsafe.Pointer, n int) error {
	to := unsafe.Slice((*byte)(dst), n)
	return q.split(n, func(lo, hi int) { clear(to[lo:hi]) })
}

// split calls f on parts of n bytes, side by side if there are many: one core cannot fill the memory bus.
func (q *queue) split(n int, f func(lo, hi int)) error {
	const leastPart = 2 << 20
	if err := q.check(); err != nil {
		return err
	}
	parts := min(n/leastPart, q.device.info.Units)
	if parts <= 1 {
		f(0, n)
		return nil
	}
	var wg sync.WaitGroup
	for i := range parts {
		wg.Go(func() { f(n*i/parts, n*(i+1)/parts) })
	}
	wg.Wait()
	return nil
}

func (q *queue) After(backend.Queue) error { return q.check() }
func (q *queue) Wait() error               { return q.check() }

func (q *queue) Close() error {
	q.closed.Store(true)
	return nil
}
