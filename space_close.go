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
)

// resources are what an opened space and its streams have to give back.
// They refer to no Space and to no view, so that the collector can find when the program has dropped one.
type resources struct {
	arena *memory.Arena
	first *launch.Stream // of the space that Open returned

	mu        sync.Mutex
	others    map[*launch.Stream]struct{} // those that are open; nil once first is closed
	unclaimed error                       // the first failure of a stream that the collector closed
}

// fork opens another stream, on the queue that open gives.
func (r *resources) fork(parent *launch.Stream, open func() (backend.Queue, error)) (*launch.Stream, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.others == nil {
		return nil, launch.ErrClosed
	}
	stream, err := parent.Fork(open)
	if err != nil {
		return nil, err
	}
	r.others[stream] = struct{}{}
	return stream, nil
}

// closeWhenUnreachable has the collector close s. That waits for its queue, and so must not hold up other cleanups.
func (r *resources) closeWhenUnreachable(s *Space) runtime.Cleanup {
	return runtime.AddCleanup(s, func(stream *launch.Stream) { go r.closeDropped(stream) }, s.stream)
}

// closeDropped closes a stream that the program has dropped. Its failure is kept for the Close of the first.
func (r *resources) closeDropped(stream *launch.Stream) {
	if stream == r.first {
		r.close(stream) // nobody is left to tell, or to read what failed
		return
	}
	stream.Drain() // so that the lock is not held for long
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unclaimed = cmp.Or(r.unclaimed, stream.Close())
	delete(r.others, stream)
}

// close is [Space.Close].
func (r *resources) close(stream *launch.Stream) error {
	err := stream.Close()
	r.mu.Lock()
	defer r.mu.Unlock()
	if stream != r.first {
		delete(r.others, stream)
		return err
	}
	errs := []error{err, r.unclaimed}
	for other := range r.others {
		errs = append(errs, other.Close())
	}
	if r.others != nil {
		errs = append(errs, stream.Observer().CloseSpace())
	}
	r.others, r.unclaimed = nil, nil
	errs = slices.DeleteFunc(append(errs, stream.CloseDevice()), func(err error) bool { return err == nil })
	if len(errs) == 1 {
		return errs[0] // a *KernelError stays one
	}
	return errors.Join(errs...)
}
