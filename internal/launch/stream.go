// Package launch runs a [machine.Kernel] on a stream: it finds or compiles the code for this launch's values,
// passes the arguments, and brings failures back. Where there is no compiler it runs the kernel as plain Go.
package launch

import (
	"cmp"
	"errors"
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/machine"
	"github.com/grainhpc/grain/internal/memory"
	"github.com/grainhpc/grain/internal/observe"
)

// ErrClosed is the error of work given to a stream that has been closed.
var ErrClosed = errors.New("grain: the space is closed")

// A Stream is an ordered queue on an arena's device.
//
// Everything but Fork, After and Close is called between Begin and End, which keep other goroutines out.
type Stream struct {
	arena *memory.Arena
	info  *backend.Info
	queue backend.Queue

	observer *observe.Stream // nil unless something is watching

	mu     sync.Mutex
	closed bool
	claim  memory.Claim // of the holder

	work, counters, result, log buffer
	mirror                      []uint64                    // of a pinned buffer that the host cannot address
	kernels                     map[*variant]backend.Kernel // those of the device that it has used, to be found with no lock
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
	s := &Stream{arena: a, info: a.Device.Info(), queue: q, device: d, kernels: map[*variant]backend.Kernel{}}
	s.result.pinned, s.record.pinned = true, true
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

// Counters returns n bytes of the device's memory that are zero, and that a kernel that does not fail leaves zero.
func (s *Stream) Counters(n int) (machine.Address, error) {
	if s.tape != nil {
		return s.tape.zeroed(s, n)
	}
	fresh, err := s.grow(&s.counters, n)
	if fresh {
		err = s.queue.Zero(s.counters.p, s.counters.size)
	}
	return machine.Address{P: s.counters.p}, err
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

// Copy queues a copy of bytes, as [backend.Queue] does, unless a kernel before it failed.
// A copy to the host waits, and returns that failure.
func (s *Stream) Copy(dst, src unsafe.Pointer, n int, dir backend.Direction) error {
	if err := s.settle(); err != nil {
		return err
	}
	if s.failure == nil && n > 0 {
		if err := s.copy(dst, src, n, dir); err != nil {
			return err
		}
	}
	if dir == backend.ToHost {
		return s.Wait()
	}
	return nil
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
	return s.takeFailure()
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
	if other.arena != s.arena {
		defer other.End()
		return other.drain()
	}
	other.End()
	if err := s.Begin(); err != nil {
		return err
	}
	defer s.End()
	return s.queue.After(other.queue)
}

// Close waits, as Wait does, and releases the stream. Closing it again does nothing.
func (s *Stream) Close() error {
	if s.Begin() != nil {
		return nil
	}
	defer s.End()
	s.closed = true
	err := s.Wait()
	for _, b := range []*buffer{&s.work, &s.counters, &s.result, &s.log, &s.status, &s.record, &s.staged} {
		b.release(s.arena.Device)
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
