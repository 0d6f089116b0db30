package host

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/native"
)

// A queue does its work before it returns, and so is always empty.
type queue struct {
	device *device
	heap   []byte
	closed atomic.Bool
	single [1]native.Launch // so that Launch allocates nothing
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
	if g.Groups == 0 {
		return q.check()
	}
	if err := q.device.describe(&q.single[0], k, &g, args, &q.heap); err != nil {
		return err
	}
	err := q.run(q.single[:], nil)
	q.single[0].Args = nil
	return err
}

// describe fills in a launch as the pool takes it. A copy of one that has just been written would stall the processor.
// If it needs a heap, it gets the given one, which grows if it must.
func (d *device) describe(l *native.Launch, k backend.Kernel, g *backend.Grid, args []byte, heap *[]byte) error {
	own, ok := k.(*kernel)
	switch {
	case !ok || own.device != d:
		return errors.New("the kernel belongs to another device")
	case g.Groups < 0:
		return fmt.Errorf("a launch of %d groups", g.Groups)
	}
	if bytes := own.heap * g.Groups; bytes > 0 {
		if len(*heap) < bytes {
			p, err := d.Alloc(bytes)
			if err != nil {
				return fmt.Errorf("the frames of the teams' threads: %w", err)
			}
			*heap = unsafe.Slice((*byte)(p), bytes)
		}
		binary.NativeEndian.PutUint64(args[own.heapAt:], uint64(uintptr(unsafe.Pointer(&(*heap)[0]))))
	}
	l.Kernel, l.Args, l.Groups, l.MayRunSerially = own.code, unsafe.Pointer(unsafe.SliceData(args)), g.Groups, g.MayRunSerially
	return nil
}

func (q *queue) run(launches []native.Launch, failed *uint32) error {
	if err := q.device.enter(); err != nil {
		return err
	}
	defer q.device.leave()
	if q.closed.Load() {
		return errClosed
	}
	return q.device.pool.Run(launches, failed)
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
