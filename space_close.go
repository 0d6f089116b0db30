package grain

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/run/launch"
	"github.com/grainhpc/grain/internal/run/memory"
	"github.com/grainhpc/grain/internal/run/stream"
)

// resources are what an opened space and its streams have to give back.
// They refer to no Space and to no view, so that the collector can find when the program has dropped one.
type resources struct {
	arena   *memory.Arena
	kernels *launch.Device
	first   *stream.Stream // of the space that Open returned

	mu        sync.Mutex
	others    map[*stream.Stream]struct{} // those that are open; nil once first is closed
	unclaimed error                       // the first failure of a stream that the collector closed
}

// fork opens another stream, on the queue that open gives.
func (r *resources) fork(parent *stream.Stream, open func() (backend.Queue, error)) (*stream.Stream, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.others == nil {
		return nil, stream.ErrClosed
	}
	s, err := parent.Fork(open)
	if err != nil {
		return nil, err
	}
	r.others[s] = struct{}{}
	return s, nil
}

// closeWhenUnreachable has the collector close s. That waits for its queue, and so must not hold up other cleanups.
func (r *resources) closeWhenUnreachable(s *Space) runtime.Cleanup {
	return runtime.AddCleanup(s, func(dropped *stream.Stream) { go r.closeDropped(dropped) }, s.stream)
}

// closeDropped closes a stream that the program has dropped. Its failure is kept for the Close of the first.
func (r *resources) closeDropped(s *stream.Stream) {
	if s == r.first {
		r.close(s) // nobody is left to tell, or to read what failed
		return
	}
	if s.Begin() == nil { // so that the lock is not held for long
		s.Failures.CatchUp() // Close meets any error again
		s.End()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unclaimed = cmp.Or(r.unclaimed, s.Close())
	delete(r.others, s)
}

// close is [Space.Close].
func (r *resources) close(s *stream.Stream) error {
	err := s.Close()
	r.mu.Lock()
	defer r.mu.Unlock()
	if s != r.first {
		delete(r.others, s)
		return err
	}
	errs := []error{err, r.unclaimed}
	for other := range r.others {
		errs = append(errs, other.Close())
	}
	if r.others != nil {
		errs = append(errs, s.Observer.CloseSpace())
	}
	r.others, r.unclaimed = nil, nil
	r.kernels.Close()
	errs = slices.DeleteFunc(append(errs, r.arena.Close()), func(err error) bool { return err == nil })
	if len(errs) == 1 {
		return errs[0] // a *KernelError stays one
	}
	return errors.Join(errs...)
}
