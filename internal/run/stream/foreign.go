package stream

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/strided"
)

// Lend calls f with the vendor's handle of the queue, or with 0 and an empty queue where there is none.
// Another library's work cannot skip itself after a failure, so Lend first finds out about one, and returns it instead.
func (s *Stream) Lend(f func(handle uintptr) error) error {
	shared, queues := s.Queue.(backend.SharedQueue)
	wait := s.Failures.CatchUp
	if queues {
		wait = s.Failures.Settle
	}
	if err := wait(); err != nil {
		return err
	}
	if err := s.Failures.Book.Take(); err != nil {
		return err
	}
	defer s.Observer.Pass(0).End()
	if !queues {
		return f(0)
	}
	return shared.Lend(f)
}

// Expose announces that another library may read and write w, inside [Stream.Lend].
// At the first read of spoiled memory it returns the failure.
func (s *Stream) Expose(w strided.Window) error {
	if err := Notify(s, w.Block, true); err != nil {
		return err
	}
	return OnHost(Reading(w))
}
