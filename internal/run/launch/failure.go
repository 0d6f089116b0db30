package launch

import (
	"cmp"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/emit"
	"github.com/grainhpc/grain/internal/run/ledger"
)

// failures is how a stream learns that a kernel failed, and keeps work from what that spoiled. Package ledger has the rules.
type failures struct {
	book     ledger.Book
	cells    *cellPool
	hostCell *cell // that of every launch on the host, where one has finished before the next begins

	accesses []ledger.Access // of the work in hand
	results  []Use           // of the pattern in hand
}

// maxPending bounds the memory that a stream holds for launches that nobody waits for.
const maxPending = 1024

// admit reports whether work with these accesses, which can have that many gates, is to be queued.
// It may wait to find out. The error is that of the first read of spoiled memory, or of the wait.
func (s *Stream) admit(accesses []ledger.Access, gates int) (queue bool, err error) {
	for wait := s.book.Pending() >= maxPending; ; wait = true {
		if wait {
			if err := s.catchUp(); err != nil {
				return false, err
			}
		}
		if verdict, err := s.book.Admit(accesses, gates); verdict != ledger.Wait {
			return verdict == ledger.Run, err
		}
	}
}

// launchOnDevice queues the bound kernel, which has been admitted, behind its gates.
func (s *Stream) launchOnDevice(p *plan, v *variant, label string, code backend.Kernel, g backend.Grid, args []byte) error {
	header, checks := headerOf(args), len(v.Checks) > 0
	if !checks && s.book.Gates() == 0 {
		*header = emit.Header{}
		err := s.launch(p, code, g, args)
		if err == nil {
			s.book.Commit(s.accesses, nil)
		}
		return named(label, err)
	}
	c, err := s.newCell()
	if err != nil {
		return err
	}
	*header = c.header(1)
	if n := s.book.Gates(); n > 0 {
		for i := range header.Gates {
			header.Gates[i] = uintptr(s.book.Gate(i % n).(*cell).status)
		}
	}
	if checks {
		c.launches, c.views = append(c.launches, s.fallible(p, v, label)), s.viewLabels(p, c.views)
		s.counters.retire()
	}
	if err := s.launch(p, code, g, args); err != nil {
		c.Release(false)
		return named(label, err)
	}
	s.book.Commit(s.accesses, c)
	return nil
}

// launchOnHost runs the bound kernel, which has been admitted, and returns its failure.
func (s *Stream) launchOnHost(p *plan, v *variant, label string, code backend.Kernel, g backend.Grid, args []byte) (err error) {
	if s.hostCell == nil {
		if s.hostCell, err = s.newCell(); err != nil {
			return err
		}
	}
	c := s.hostCell
	*headerOf(args) = c.header(1)
	if err := s.launch(p, code, g, args); err != nil {
		return named(label, err)
	}
	if !c.failed() {
		s.book.Commit(s.accesses, nil)
		return nil
	}
	failure := s.fallible(p, v, label).describe(c.seen, s.viewLabels(p, nil))
	s.book.Fail(s.accesses, 0, failure)
	s.hostCell = nil
	c.Release(true)
	return cmp.Or(s.resetCounters(true), error(failure))
}

func headerOf(args []byte) *emit.Header { return (*emit.Header)(unsafe.Pointer(&args[0])) }

// settle finds out whether any work before the end of the queue has failed, and waits only if some can have.
func (s *Stream) settle() error {
	if s.book.Settled() {
		return nil
	}
	return s.catchUp()
}

// drain waits for the queue, and keeps its failure for later.
func (s *Stream) drain() error {
	if err := s.queue.Wait(); err != nil {
		return err
	}
	if s.book.Pending() > 0 {
		if err := s.fetchRecords(); err != nil {
			return err
		}
	}
	err := s.resetCounters(s.book.Settle())
	if s.observer != nil {
		return cmp.Or(err, s.observer.Collect())
	}
	return err
}

// endPattern lets go of the user's memory.
func (f *failures) endPattern() {
	f.book.EndPattern()
	clear(f.accesses)
	clear(f.results)
	f.accesses, f.results = f.accesses[:0], f.results[:0]
}
