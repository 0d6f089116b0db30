package launch

import (
	"errors"
	"runtime"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/capture"
	"github.com/grainhpc/grain/internal/run/memory"
	"github.com/grainhpc/grain/internal/run/observe"
	"github.com/grainhpc/grain/profile"
)

// This file is where a stream's work passes its observer, if it has one.

// Observer returns the stream's observer, or nil. That never changes, so it may be asked without holding the stream.
func (s *Stream) Observer() *observe.Stream { return s.observer }

// Observe gives s, the first stream of its device, an observer if anything is watching. Its forks get theirs from it.
func (s *Stream) Observe() error {
	space, err := observe.Open(s.info)
	if space == nil {
		return err
	}
	if err := s.observe(space); err != nil {
		return errors.Join(err, space.Close())
	}
	return nil
}

func (s *Stream) observe(space *observe.Space) (err error) {
	if s.observer, err = space.NewStream(s.queue); err != nil {
		return errors.Join(err, s.queue.Close())
	}
	return nil
}

// observeBlock reports a new block of n bytes, and in time its end.
func (s *Stream) observeBlock(b *memory.Block, n int) {
	a := s.observer.Allocate(b.Label, n, b.Host)
	b.OnFree = a.Free
	runtime.AddCleanup(b, (*observe.Allocation).Free, a)
}

// launch queues the bound kernel, whose plan is p.
func (s *Stream) launch(p *plan, code backend.Kernel, g backend.Grid, args []byte) error {
	if s.observer != nil {
		return s.launchObserved(p, code, g, args)
	}
	return s.queue.Launch(code, g, args)
}

func (s *Stream) launchObserved(p *plan, code backend.Kernel, g backend.Grid, args []byte) error {
	if lazy, ok := s.queue.(backend.LazyQueue); ok {
		if setup := lazy.Setup(code, g, args); setup != nil {
			span := s.observer.Compiling()
			err := setup()
			if span.End(); err != nil {
				return err
			}
		}
	}
	defer s.observer.Pass(s.traffic(p)).End()
	return s.queue.Launch(code, g, args)
}

func (s *Stream) launchGraph(g backend.Graph) error {
	if s.observer != nil {
		defer s.observer.Pass(0).End()
	}
	return g.Launch()
}

func (s *Stream) runPlain(k machine.Kernel, label string, groups int) error {
	if s.observer != nil && groups > 0 {
		defer s.observer.Pass(0).End()
	}
	return runPlain(k, label, groups)
}

// copy queues the copy that has been announced.
func (s *Stream) copy(dst, src unsafe.Pointer, n int, dir backend.Direction) error {
	if s.observer != nil {
		defer s.observer.Pass(0).End()
	}
	return s.queue.Copy(dst, src, n, dir)
}

// captures names the Go memory that a kernel captured, in profiles.
const captures = "grain.captures"

// copyNamed queues a copy between the host and the device that the program did not itself ask for.
func (s *Stream) copyNamed(name string, dst, src unsafe.Pointer, n int, dir backend.Direction) error {
	if s.observer != nil {
		e := profile.Event{Kind: profile.Copy, Name: name, Source: name, Bytes: n, From: observe.Host, To: s.observer.Memory()}
		if dir == backend.ToHost {
			e.From, e.To = e.To, e.From
		}
		defer s.observer.Queued(e).End()
	}
	return s.queue.Copy(dst, src, n, dir)
}

// traffic estimates the bytes that the bound kernel moves: the user's views and slices, once if they are read
// and once if they are written.
func (s *Stream) traffic(p *plan) (bytes int) {
	type use struct {
		data        unsafe.Pointer
		span, bytes int
		how         analysis.Access
	}
	counted := map[use]bool{} // two closures may capture one view
	for i, r := range s.regions {
		if r.kind != capture.SliceData && (r.kind != capture.ViewData || r.Block == nil) {
			continue
		}
		var at unsafe.Pointer
		if i < len(p.regions) {
			at = s.slots.Address(p.inputs[r.input].At)
		} else {
			at = s.links[i-len(p.regions)].at
		}
		for _, how := range []analysis.Access{analysis.Read, analysis.Written} {
			if u := (use{r.Data, r.Bytes, r.shape.Payload(at), how}); r.access&how != 0 && !counted[u] {
				counted[u], bytes = true, bytes+u.bytes
			}
		}
	}
	return bytes
}
