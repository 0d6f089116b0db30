// Package launch runs a [machine.Kernel] on a stream: it finds or compiles the code for this launch's values,
// passes the arguments, and brings failures back. Where there is no compiler it runs the kernel as plain Go.
package launch

import (
	"cmp"
	"errors"
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/memory"
	"github.com/grainhpc/grain/internal/run/observe"
)

// ErrClosed is the error of work given to a stream that has been closed.
var ErrClosed = errors.New("grain: the space is closed")

// A Stream is an ordered queue on an arena's device.
//
// Everything but Fork, After, Drain and Close is called between Begin and End, which keep other goroutines out.
type Stream struct {
	arena *memory.Arena
	info  *backend.Info
	queue backend.Queue

	observer *observe.Stream // nil unless something is watching

	mu     sync.Mutex
	closed bool
	claim  memory.Claim // of the holder

	work, result, log buffer
	counters          counters
	diversions        []*Diversion                 // that the pattern in hand has to merge
	mirror            []uint64                     // of a pinned buffer that the host cannot address
	kernels           map[variantID]backend.Kernel // those of the device that it has used, to be found with no lock
	prepared          *variant                     // the latest whose code it was asked for
	*device
	failures
	binding
	shadowing

	tape  *tape // if it records compiled launches
	rerun rerun
}

// NewStream opens a stream on a.
func NewStream(a *memory.Arena) (*Stream, error) {
	return newStream(a, newDevice(a.Device), a.Device.NewQueue)
}

// Fork opens another stream on the arena of s, which shares its compiled kernels. It takes over the queue that open gives.
func (s *Stream) Fork(open func() (backend.Queue, error)) (*Stream, error) {
	fork, err := newStream(s.arena, s.device, open)
	if err == nil && s.observer != nil {
		err = fork.observe(s.observer.Space)
	}
	for _, shadow := range s.shadows {
		if err == nil {
			err = fork.addShadow(shadow.arena, shadow.device)
		}
	}
	return fork, err
}

func newStream(a *memory.Arena, d *device, open func() (backend.Queue, error)) (*Stream, error) {
	q, err := open()
	if err != nil {
		return nil, err
	}
	s := &Stream{arena: a, info: a.Device.Info(), queue: q, device: d, kernels: map[variantID]backend.Kernel{}}
	s.result.pinned, s.cells = true, d.spareCells.take(a.Device)
	return s, nil
}

// Info describes the stream's device.
func (s *Stream) Info() *backend.Info { return s.info }

// Begin takes the stream, unless it is closed. The memory of a block that passes its check stays until End or Fence.
func (s *Stream) Begin() error {
	s.mu.Lock()
	if s.closed {
		s.mu.Unlock()
		return ErrClosed
	}
	s.claim = s.arena.Claim()
	return nil
}

// End gives the stream back.
func (s *Stream) End() {
	if s.tape != nil {
		s.tape.endPattern()
	}
	s.endPattern()
	s.counters.used = 0
	s.claim.End()
	s.mu.Unlock()
}

// Alloc returns a new block of the arena, and its address.
func (s *Stream) Alloc(label string, n int, pinned bool) (*memory.Block, unsafe.Pointer, error) {
	b, p, err := s.claim.Alloc(label, n, pinned)
	if err == nil && s.observer != nil {
		s.observeBlock(b, n)
	}
	return b, p, err
}

// Workspace returns n bytes of the device's memory, aligned to 256, with undefined contents.
// They are for the launches before the next call.
func (s *Stream) Workspace(n int) (machine.Address, error) {
	if s.tape != nil {
		return s.tape.workspace(s, n)
	}
	fresh, err := s.grow(&s.work, n)
	if fresh && s.observer != nil {
		s.observer.Workspace(s.work.size)
	}
	return machine.Address{P: s.work.p}, err
}

// Result returns n bytes that a kernel can write, for [Stream.Await].
func (s *Stream) Result(n int) (machine.Address, error) {
	_, err := s.grow(&s.result, n)
	return machine.Address{P: s.result.p}, err
}

// Await waits, as Fence does, and returns where the host can read the first n bytes of the result.
func (s *Stream) Await(n int) (unsafe.Pointer, error) {
	if err := s.Fence(); err != nil {
		return nil, err
	}
	return s.readable(&s.result, n)
}

// readable returns the host's view of the first n bytes of a pinned buffer, once the queue is empty.
func (s *Stream) readable(b *buffer, n int) (unsafe.Pointer, error) {
	if !s.info.Unmapped {
		return b.p, nil
	}
	s.mirror = resized(s.mirror, n/8+1)
	p := unsafe.Pointer(&s.mirror[0])
	return p, s.queue.Copy(p, b.p, max(n, 1), backend.ToHost)
}

// Copy queues a copy between contiguous windows with equal strides, as [backend.Queue] does. A copy cannot skip itself,
// so it first waits for any work that it depends on and that may fail. A copy to the host waits for all, and returns
// the stream's failure instead of copying.
func (s *Stream) Copy(dst, src strided.Window, dir backend.Direction) error {
	err := s.touchAll(Reading(src), Writing(dst))
	if err == nil && dir == backend.ToHost {
		err = s.settle()
	}
	if err != nil {
		return err
	}
	queue, err := s.admit(s.accesses, 0)
	if queue && !(dir == backend.ToHost && s.book.Owes()) {
		if err = s.copy(dst.Data, src.Data, dst.Bytes(), dir); err == nil {
			s.book.Commit(s.accesses, nil)
		}
	}
	if err != nil {
		return err
	}
	return s.finish(dir == backend.ToHost)
}

// Zero queues the clearing of new memory, whatever has failed.
func (s *Stream) Zero(dst unsafe.Pointer, n int) error {
	if s.tape != nil {
		s.tape.zero(dst, n)
		return nil
	}
	return s.queue.Zero(dst, n)
}

// Wait returns when the stream's work is done, with the first failure since the last Wait.
func (s *Stream) Wait() error {
	if err := s.drain(); err != nil {
		return err
	}
	return s.book.Take()
}

// Fence is Wait for a holder that has queued all its work. What other goroutines free meanwhile can be reused at once.
func (s *Stream) Fence() error {
	s.claim.End()
	defer func() { s.claim = s.arena.Claim() }()
	return s.Wait()
}

// After makes later work on s wait for what is queued on other now.
func (s *Stream) After(other *Stream) error {
	if err := other.Begin(); err != nil {
		return err
	}
	// Where the host cannot address records, only their own stream can fetch them. Such a device has no queue to wait for.
	queued := other.arena == s.arena && !s.info.Unmapped
	var err error
	if !queued {
		err = other.drain()
	}
	horizon := other.book.Horizon()
	other.End()
	if err == nil {
		err = s.Begin()
	}
	if err != nil {
		return err
	}
	defer s.End()
	if queued {
		if err := s.queue.After(other.queue); err != nil {
			return err
		}
	}
	s.book.Follow(horizon)
	return nil
}

// Drain waits for the work on s, which the caller does not hold. Any failure is left for the next wait.
func (s *Stream) Drain() {
	if s.Begin() == nil {
		defer s.End()
		s.catchUp()
	}
}

// Close waits, as Wait does, and releases the stream. Closing it again does nothing.
func (s *Stream) Close() error {
	if s.Begin() != nil {
		return nil
	}
	defer s.End()
	s.closed = true
	err := s.Wait()
	for _, b := range []*buffer{&s.work, &s.counters.buffer, &s.result, &s.log, &s.staged} {
		b.release(s.arena.Device)
	}
	if s.hostCell != nil {
		s.hostCell.Release(false)
	}
	if s.book.Pending() == 0 { // otherwise the device has been lost
		s.spareCells.put(s.cells)
	}
	return cmp.Or(err, s.observer.Close(), s.queue.Close())
}

// A buffer is memory that a stream keeps from one launch to the next.
type buffer struct {
	p      unsafe.Pointer
	size   int
	pinned bool
}

// grow makes room for n bytes in b, and reports whether the memory is new.
func (s *Stream) grow(b *buffer, n int) (fresh bool, err error) {
	if b.p != nil && n <= b.size {
		return false, nil
	}
	d := s.arena.Device
	b.release(d)
	n = max(n+n/8, 256)
	if b.pinned {
		b.p, err = s.claim.Obtain(d.AllocPinned, n)
	} else {
		b.p, err = s.claim.Obtain(d.Alloc, n)
	}
	if err != nil {
		return false, err
	}
	b.size = n
	return true, nil
}

func (b *buffer) release(d backend.Device) {
	if b.p != nil {
		d.Free(b.p)
	}
	b.p, b.size = nil, 0
}
