package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/ffi"
)

const (
	maxArgBytes = 4096      // of a kernel's parameters
	stageUpTo   = 256 << 10 // bytes of an upload that is copied aside rather than waited for
)

// A queue is a stream, and a count of its work by which memory knows when it is out of use.
type queue struct {
	device *device
	stream uintptr
	closed atomic.Bool

	// borrowed is set if the stream is another library's, which may destroy it once Close has returned.
	// It is held for reading while the stream is being waited for.
	borrowed *sync.RWMutex

	queued atomic.Uint64 // operations that the driver has taken
	done   atomic.Uint64 // those known to have finished
	lent   uint64        // memory that operations up to this one may use has a new owner; guarded by device.mu

	marks        [2]uintptr // the stopwatch's events, or 0
	milliseconds float32    // where the driver writes their distance

	// What the driver reads during a launch.
	frame   ffi.Frame
	config  launchConfig
	cluster launchAttribute
	param   *paramBuffer
}

func (d *device) newQueue() *queue {
	return &queue{device: d, param: newParamBuffer(), cluster: launchAttribute{id: launchClusterDim}}
}

func (d *device) NewQueue() (backend.Queue, error) {
	q := d.newQueue()
	err := d.do(func() error {
		d.mu.Lock()
		defer d.mu.Unlock()
		if len(d.spareStreams) == 0 {
			var stream uintptr
			if err := cuStreamCreate.call(uintptr(unsafe.Pointer(&stream)), streamNonBlocking); err != nil {
				return err
			}
			d.spareStreams = append(d.spareStreams, stream)
		}
		last := len(d.spareStreams) - 1
		q.stream = d.spareStreams[last]
		if err := d.enlist(q); err != nil {
			return err
		}
		d.spareStreams = d.spareStreams[:last]
		return nil
	})
	if err != nil {
		return nil, err
	}
	return q, nil
}

// enlist opens q, behind any work that may still use memory which has a new owner. The caller holds d.mu.
func (d *device) enlist(q *queue) error {
	for _, other := range d.queues {
		if other.lent > other.done.Load() {
			if err := d.order(other, q); err != nil {
				return err
			}
		}
	}
	d.queues = append(d.queues, q)
	return nil
}

// order makes later work on each of the queues then wait for what is on first now. The caller holds d.mu.
func (d *device) order(first *queue, then ...*queue) error {
	if err := cuEventRecord.call(d.event, first.stream); err != nil {
		return err
	}
	for _, q := range then {
		if q == first {
			continue
		}
		// The stream waits for this recording of the event, whatever is recorded later.
		if err := cuStreamWaitEvent.call(q.stream, d.event, 0); err != nil {
			return err
		}
	}
	return nil
}

func (q *queue) enter() error {
	if q.closed.Load() {
		return errClosed
	}
	return q.device.enter(&q.frame)
}

// submit calls a function that adds to the stream.
func (q *queue) submit(f *function, args ...uintptr) error {
	err := f.callIn(&q.frame, args...)
	q.queued.Add(1)
	return err
}

// drain waits for the work that is on the queue. Any goroutine may call it.
func (q *queue) drain(frame *ffi.Frame) error { return q.observe(cuStreamSynchronize, frame) }

// observe calls a function that succeeds only once the stream is empty, and notes if it does.
func (q *queue) observe(f *function, frame *ffi.Frame) error {
	queued := q.queued.Load()
	if q.borrowed != nil {
		q.borrowed.RLock()
		defer q.borrowed.RUnlock()
	}
	if q.borrowed == nil || !q.closed.Load() {
		if err := f.callIn(frame, q.stream); err != nil {
			return err
		}
	}
	for {
		if done := q.done.Load(); done >= queued || q.done.CompareAndSwap(done, queued) {
			return nil
		}
	}
}

// A paramBuffer passes a kernel's parameters as one block, through the extra argument of a launch.
type paramBuffer struct {
	bytes [maxArgBytes]byte
	size  int
	extra [5]uintptr
}

func newParamBuffer() *paramBuffer {
	const end, bufferPointer, bufferSize = 0, 1, 2 // CU_LAUNCH_PARAM_…
	b := new(paramBuffer)
	ffi.Escape(unsafe.Pointer(b))
	b.extra = [...]uintptr{bufferPointer, uintptr(unsafe.Pointer(&b.bytes)), bufferSize, uintptr(unsafe.Pointer(&b.size)), end}
	return b
}

func (q *queue) Launch(k backend.Kernel, g backend.Grid, args []byte) error {
	if err := q.enter(); err != nil {
		return err
	}
	defer q.device.leave()
	code, ok := k.(*kernel)
	if !ok || code.device != q.device {
		return errors.New("the kernel belongs to another device")
	}
	if len(args) > maxArgBytes {
		return fmt.Errorf("%d bytes of kernel arguments: the limit is %d", len(args), maxArgBytes)
	}
	if err := code.admit(g); err != nil || g.Groups == 0 {
		return err
	}
	q.param.size = copy(q.param.bytes[:], args)
	q.config = launchConfig{
		grid: [3]uint32{uint32(g.Groups), 1, 1}, block: [3]uint32{uint32(g.Threads), 1, 1},
		shared: uint32(g.Shared), stream: q.stream,
	}
	if g.Cluster > 0 && q.device.info.Target.Clusters {
		q.cluster.value = [16]uint32{uint32(g.Cluster), 1, 1}
		q.config.attributes, q.config.count = &q.cluster, 1
	}
	return q.start(cuLaunchKernelEx, uintptr(unsafe.Pointer(&q.config)), code.function, 0, uintptr(unsafe.Pointer(&q.param.extra)))
}

// start is submit for kernels, whose threads' stacks may need the memory of idle blocks.
func (q *queue) start(f *function, args ...uintptr) error {
	err := q.submit(f, args...)
	if errors.Is(err, backend.ErrOutOfMemory) && q.device.trim(&q.device.global) == nil {
		err = q.submit(f, args...)
	}
	return err
}

func (q *queue) Copy(dst, src unsafe.Pointer, n int, dir backend.Direction) error {
	d := q.device
	pageable := dir == backend.ToDevice && !d.isPinned(src) || dir == backend.ToHost && !d.isPinned(dst)
	if pageable && dir == backend.ToDevice && 0 < n && n <= stageUpTo {
		staged, err := d.AllocPinned(n)
		if err != nil {
			return err
		}
		defer d.Free(staged)
		copy(unsafe.Slice((*byte)(staged), n), unsafe.Slice((*byte)(src), n))
		src, pageable = staged, false
	}
	if err := q.enter(); err != nil {
		return err
	}
	defer d.leave()
	err := q.submit(cuMemcpyAsync, uintptr(dst), uintptr(src), uintptr(n), q.stream)
	if err == nil && pageable { // the driver does not promise to be done with pageable memory when it returns
		err = q.drain(&q.frame)
	}
	ffi.Escape(dst)
	ffi.Escape(src)
	return err
}

func (q *queue) Zero(dst unsafe.Pointer, n int) error {
	if err := q.enter(); err != nil {
		return err
	}
	defer q.device.leave()
	return q.submit(cuMemsetD8Async, uintptr(dst), 0, uintptr(n), q.stream)
}

func (q *queue) After(other backend.Queue) error {
	if err := q.enter(); err != nil {
		return err
	}
	d := q.device
	defer d.leave()
	first, ok := other.(*queue)
	if !ok || first.device != d {
		return errors.New("the other queue belongs to another device")
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if first.closed.Load() { // and so empty
		return nil
	}
	return d.order(first, q)
}

func (q *queue) Wait() error {
	if err := q.enter(); err != nil {
		return err
	}
	defer q.device.leave()
	return q.drain(&q.frame)
}

// Close waits for the queue's work.
func (q *queue) Close() error {
	err := q.Wait()
	if err == errClosed {
		return nil
	}
	err = cmp.Or(err, q.destroyMarks())
	d := q.device
	d.mu.Lock()
	defer d.mu.Unlock()
	if q.borrowed != nil { // the stream is empty, so nobody waits for it for long
		q.borrowed.Lock()
		defer q.borrowed.Unlock()
	}
	q.closed.Store(true)
	if i := slices.Index(d.queues, q); i >= 0 {
		if d.queues = slices.Delete(d.queues, i, i+1); q.borrowed == nil {
			d.spareStreams = append(d.spareStreams, q.stream)
		}
	}
	return err
}
