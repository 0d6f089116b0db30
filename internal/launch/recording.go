package launch

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/emit"
	"github.com/grainhpc/grain/internal/memory"
)

// A Recording is compiled launches, with their arguments, that one stream can queue again and again.
// One goroutine uses it at a time.
type Recording struct {
	contents
	stream *Stream
	graph  backend.Graph
	zeroed int // the stream's count of failures when the counters were last cleared, or -1
}

// contents is what the steps of a recording refer to.
type contents struct {
	fallible []pending
	uses     []use            // the views that must still be there
	blocks   []*memory.Block  // those that a failure may name
	data     []unsafe.Pointer // the elements of views on the host, which a block does not keep alive
	buffers  []buffer         // the recording's own memory
	zeros    []buffer         // the counters among it
}

// A use is a block, and the first kernel that touches it.
type use struct {
	block   *memory.Block
	label   string
	written bool // by any kernel
}

// Finish closes s, a compiled stream that records, and returns its launches as a recording for target,
// which is on the same arena. The caller holds neither stream.
func (s *Stream) Finish(target *Stream) (*Recording, error) {
	err := s.Close() // which waits for the copies of captures
	t := s.tape
	r := &Recording{contents: t.contents, stream: target, zeroed: -1}
	if err == nil {
		err = r.build(t)
	}
	if err != nil {
		r.Free()
		return nil, err
	}
	return r, nil
}

// Abandon is Finish for launches that are not wanted.
func (s *Stream) Abandon() {
	if s.Close(); s.tape != nil {
		(&Recording{contents: s.tape.contents, stream: s}).Free()
	}
}

func (r *Recording) build(t *tape) error {
	if t.stale() {
		return errStaleCopy
	}
	s := r.stream
	if err := s.Begin(); err != nil {
		return err
	}
	defer s.End()
	err := s.watch()
	if err != nil {
		return err
	}
	for i, step := range t.steps {
		if step.Kernel != nil {
			*(*emit.Header)(unsafe.Pointer(&step.Args[0])) = emit.Header{Status: uintptr(s.status.p), Record: uintptr(s.record.p), Launch: t.serials[i], Gated: 1}
		}
	}
	var failed *uint32
	if s.info.Host {
		failed = (*uint32)(s.status.p)
	}
	r.graph, err = backend.NewGraph(s.queue, t.steps, failed)
	return err
}

// Replay queues the launches on the recording's stream, which the caller holds. On the host it returns when they
// have finished, with their failure. It allocates nothing.
func (r *Recording) Replay() error {
	s := r.stream
	for _, u := range r.uses {
		if err := u.block.Check(s.arena); err != nil {
			return named(u.label, err)
		}
	}
	for _, u := range r.uses {
		if err := s.Touch(u.block, u.written); err != nil {
			return named(u.label, err)
		}
	}
	// A launch that has the number of the failed one is not skipped, so two with one number are never in the queue together.
	replayed := func(p pending) bool { return p.serial > maxSerial }
	if len(r.fallible) > 0 && slices.ContainsFunc(s.pending, replayed) {
		if err := s.catchUp(); err != nil {
			return err
		}
	}
	if s.failure != nil {
		return s.finish(false)
	}
	if r.zeroed != s.failed { // a failure may have been the recording's own
		for _, b := range r.zeros {
			if err := s.queue.Zero(b.p, b.size); err != nil {
				return err
			}
		}
		r.zeroed = s.failed
	}
	if len(r.fallible) > 0 {
		s.pending, s.blocks = append(s.pending, r.fallible...), append(s.blocks, r.blocks...)
	}
	if err := s.launchGraph(r.graph); err != nil {
		return errors.Join(err, s.drain())
	}
	return s.finish(false)
}

// Free gives the recording's memory back, once its replays have finished. It may be called once, from any goroutine.
func (r *Recording) Free() {
	if r.graph != nil {
		r.graph.Free()
	}
	for i := range r.buffers {
		r.buffers[i].release(r.stream.arena.Device)
	}
}

// rerun is how a stream of plain Go stands in for a recording. The function that made the launches is called
// to record them, while they are skipped, and again for each replay.
type rerun struct {
	skipping bool
	keeping  bool // a failure is kept for the end, and skips the launches after it
	failure  error
}

// Rerun makes s, a new stream of plain Go, treat failures as a replay does. It returns a function
// that closes s and gives the first.
func (s *Stream) Rerun() (end func() error) {
	s.rerun.keeping = true
	return func() error {
		s.Close()
		return s.rerun.failure
	}
}

// outcome returns what a launch returns, given its failure or nil.
func (r *rerun) outcome(failure error) error {
	if !r.keeping || failure == nil {
		return failure
	}
	r.skipping, r.failure = true, failure
	return nil
}
