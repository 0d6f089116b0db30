package launch

import (
	"errors"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/run/ledger"
	"github.com/grainhpc/grain/internal/run/memory"
)

// A Recording is compiled launches, with their arguments, that one stream can queue again and again.
// One goroutine uses it at a time.
//
// A replay is one piece of work, with a step for each launch that can fail. Its launches share a cell.
type Recording struct {
	contents
	accesses []ledger.Access
	stream   *Stream
	graph    backend.Graph
	cell     *cell // nil on a device, if no launch can fail
	zeroed   bool  // the counters are
}

// contents is what the steps of a recording refer to.
type contents struct {
	variants []*variant       // which keep their code loaded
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
	r := &Recording{contents: t.contents, accesses: t.account.Accesses(), stream: target}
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
	var err error
	var failed *uint32
	if s.info.Host || len(t.fallible) > 0 {
		if r.cell, err = s.newCell(); err != nil {
			return err
		}
		r.report(t)
	}
	if s.info.Host {
		failed = (*uint32)(r.cell.status)
	}
	r.graph, err = backend.NewGraph(s.queue, t.steps, failed)
	return err
}

// report makes the steps of t report to the recording's cell. After a failure its status stops them all:
// those that can fail look at their own, and the others have it as their gate.
func (r *Recording) report(t *tape) {
	c := r.cell
	c.recorded, c.launches = true, append(c.launches, t.fallible...)
	for _, b := range t.blocks {
		c.views = append(c.views, labelOf(b))
	}
	for i, step := range t.steps {
		if step.Kernel == nil {
			continue
		}
		h := headerOf(step.Args)
		if *h = c.header(t.numbers[i]); t.numbers[i] == 0 {
			for g := range h.Gates {
				h.Gates[g] = h.Status
			}
		}
	}
}

// Replay queues the launches on the recording's stream, which the caller holds. On the host it returns when they
// have finished, with their failure. It allocates nothing.
func (r *Recording) Replay() error {
	s, c := r.stream, r.cell
	for _, u := range r.uses {
		if err := u.block.Check(s.arena); err != nil {
			return named(u.label, err)
		}
	}
	for _, u := range r.uses {
		if err := s.notify(u.block, u.written); err != nil {
			return named(u.label, err)
		}
	}
	if c != nil && c.heldTwice() { // by the last replay
		if err := s.catchUp(); err != nil {
			return err
		}
	}
	// The launches' arguments are fixed, and so have no room for gates.
	if queue, err := s.admit(r.accesses, 0); err != nil {
		return err
	} else if !queue {
		return s.finish(false)
	}
	if err := r.reset(); err != nil {
		return err
	}
	if err := s.launchGraph(r.graph); err != nil {
		return errors.Join(err, s.drain())
	}
	switch {
	case c != nil && !s.info.Host:
		c.hold()
		s.book.Commit(r.accesses, c)
	case c != nil && c.failed():
		return r.failOnHost()
	default:
		s.book.Commit(r.accesses, nil)
	}
	return nil
}

// reset clears what a failure of the last replay left behind.
func (r *Recording) reset() error {
	s := r.stream
	if r.cell != nil {
		dirty, err := s.clearCell(r.cell)
		if r.zeroed = r.zeroed && !dirty; err != nil {
			return err
		}
	}
	for i := 0; i < len(r.zeros) && !r.zeroed; i++ {
		if err := s.queue.Zero(r.zeros[i].p, r.zeros[i].size); err != nil {
			return err
		}
	}
	r.zeroed = true
	return nil
}

// failOnHost returns the failure of the replay that has just ended.
func (r *Recording) failOnHost() error {
	step, failure := r.cell.Outcome()
	r.stream.book.Fail(r.accesses, step, failure)
	r.cell.soil()
	for _, u := range r.uses {
		if d, ok := u.block.Watcher.(*Diversion); ok {
			d.Discard()
		}
	}
	return failure
}

// Free gives the recording's memory back, once its replays have finished. It may be called once, from any goroutine.
func (r *Recording) Free() {
	if r.graph != nil {
		r.graph.Free()
	}
	if r.cell != nil {
		r.cell.Release(false)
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
