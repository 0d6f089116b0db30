package grain

import (
	"context"
	"runtime/trace"
	"sync"
	"sync/atomic"

	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/observe"
	"github.com/grainhpc/grain/profile"
)

// AddHook makes each space that is opened from now on, with its streams, tell h what it does until it is closed.
// Calling remove stops that for the spaces that are opened later. AddHook panics if h is nil.
func AddHook(h profile.Hook) (remove func()) {
	if h == nil {
		panic("grain: AddHook: the hook is nil")
	}
	return observe.Add(h)
}

// A Region is a named part of a program, which [Space.Region] has begun.
type Region struct {
	traced *trace.Region
	space  *Space
	span   *observe.Span
}

// Region names the work that is given to s until the region's End, in profiles, traces, Nsight and Go's execution tracer:
//
//	defer space.Region("solve").End()
//
// Regions may nest, and are not recorded. On a GPU a region lasts from when the device reaches its start until it
// reaches its end, and neither call waits for that. While nothing is being profiled, a region costs no allocation and no lock.
func (s *Space) Region(name string) Region {
	r := Region{traced: trace.StartRegion(context.Background(), name)}
	if s.opened() && s.stream.Observer != nil && !s.isRecorder && s.stream.Begin() == nil {
		defer s.stream.End()
		r.space, r.span = s, s.stream.Observer.Region(name)
	}
	return r
}

// End ends the region. Call it once, from the goroutine that began the region, as package runtime/trace requires.
// Closing a space ends its regions in profiles.
func (r Region) End() {
	if r.span != nil && r.space.stream.Begin() == nil {
		defer r.space.stream.End()
		r.span.End()
	}
	if r.traced != nil {
		r.traced.End()
	}
}

// announce tells the observer of s, whose stream is held, about the kernel that is next. Its body is a func.
func (s *Space) announce(label string, body any) {
	if s.stream.Observer != nil {
		s.announceKernel(label, body)
	}
}

func (s *Space) announceKernel(label string, body any) {
	e := observe.Kernel(label, body)
	if c := s.copying.event.Load(); c != nil && label == copyLabel {
		e = *c
		c.Pass, c.Bytes = c.Pass+1, 0
	}
	s.stream.Observer.Announce(e)
}

// A copying makes the kernels of a copy appear as that copy. They are ordinary launches, between which the stream is
// not held, so the copies of an observed space take turns.
type copying struct {
	turn  sync.Mutex
	event atomic.Pointer[profile.Event]
}

// copyByKernel is [copyKernel], reported as a copy.
func (s *Space) copyByKernel(dst, src strided.Window) error {
	if c := &s.copying; s.stream.Observer != nil {
		c.turn.Lock()
		defer c.turn.Unlock()
		c.event.Store(new(s.copyEvent(dst, src)))
		defer c.event.Store(nil)
	}
	return copyKernel(s, dst, src)
}

// copyEvent describes a copy on s, which is observed.
func (s *Space) copyEvent(dst, src strided.Window) profile.Event {
	memoryOf := func(w strided.Window) string {
		if onHost(w) {
			return observe.Host
		}
		return s.Name()
	}
	return profile.Event{
		Kind: profile.Copy, Name: dst.Block.Name(), Source: src.Block.Name(), Bytes: dst.Bytes(), From: memoryOf(src), To: memoryOf(dst),
	}
}

// move is [moveOnHost] for a copy that the host makes on behalf of s, which has been waited for.
func (s *Space) move(dst, src strided.Window) error {
	if w := s.stream.Observer; w != nil && s.begin() == nil {
		defer s.stream.End()
		defer w.OnHost(s.copyEvent(dst, src)).End()
	}
	return moveOnHost(dst, src)
}
