package stream

import (
	"runtime"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/memory"
	"github.com/grainhpc/grain/internal/run/observe"
	"github.com/grainhpc/grain/profile"
)

// This file is the work on a stream that is not a launch: allocating and copying.

// Alloc returns a new block of the arena, and its address.
func (s *Stream) Alloc(label string, n int, pinned bool) (*memory.Block, unsafe.Pointer, error) {
	b, p, err := s.Claim.Alloc(label, n, pinned)
	if err == nil && s.Observer != nil {
		a := s.Observer.Allocate(b.Label, n, b.Host)
		b.OnFree = a.Free
		runtime.AddCleanup(b, (*observe.Allocation).Free, a)
	}
	return b, p, err
}

// Copy queues a copy between contiguous windows with equal strides, as [backend.Queue] does. A copy cannot skip itself,
// so it first waits for any work that it depends on and that may fail. A copy to the host waits for all, and returns
// the stream's failure instead of copying.
func (s *Stream) Copy(dst, src strided.Window, dir backend.Direction) error {
	failures := s.Failures
	s.forgetUses()
	from, to := Reading(src), Writing(dst)
	err := s.touch(&from)
	if err == nil {
		err = s.touch(&to)
	}
	if err == nil && dir == backend.ToHost {
		err = failures.Settle()
	}
	if err != nil {
		return err
	}
	queue, err := failures.Admit(s.accesses, 0)
	if queue && !(dir == backend.ToHost && failures.Book.Owes()) {
		span := s.Observer.Pass(0)
		err = s.Queue.Copy(dst.Data, src.Data, dst.Bytes(), dir)
		if span.End(); err == nil {
			failures.Book.Commit(s.accesses, nil)
		}
	}
	if err != nil {
		return err
	}
	return failures.Finish(dir == backend.ToHost)
}

// Transfer implements [memory.Stream].
func (s *Stream) Transfer(name string, dst, src unsafe.Pointer, n int, dir backend.Direction) error {
	if err := copyNamed(s, name, dst, src, n, dir); err != nil {
		return err
	}
	return s.Queue.Wait()
}

// copyNamed queues a copy between the host and the device that the program did not itself ask for.
func copyNamed(s *Stream, name string, dst, src unsafe.Pointer, n int, dir backend.Direction) error {
	if s.Observer != nil {
		e := profile.Event{Kind: profile.Copy, Name: name, Source: name, Bytes: n, From: observe.Host, To: s.Observer.Memory()}
		if dir == backend.ToHost {
			e.From, e.To = e.To, e.From
		}
		defer s.Observer.Queued(e).End()
	}
	return s.Queue.Copy(dst, src, n, dir)
}
