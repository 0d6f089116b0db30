package launch

import "github.com/grainhpc/grain/internal/backend"

// Lend calls f with the vendor's handle of the queue, or with 0 and an empty queue where there is none.
// Another library's work cannot skip itself after a failure, so Lend first finds out about one, and returns it instead.
func (s *Stream) Lend(f func(handle uintptr) error) error {
	shared, queues := s.queue.(backend.SharedQueue)
	wait := s.catchUp
	if queues {
		wait = s.settle
	}
	if err := wait(); err != nil {
		return err
	}
	if err := s.book.Take(); err != nil {
		return err
	}
	if s.observer != nil {
		defer s.observer.Pass(0).End()
	}
	if !queues {
		return f(0)
	}
	return shared.Lend(f)
}
