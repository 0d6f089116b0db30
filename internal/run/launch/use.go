package launch

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/capture"
	"github.com/grainhpc/grain/internal/run/ledger"
	"github.com/grainhpc/grain/internal/run/memory"
)

// A Use is memory that some work reads, writes or both. Only that of a view is accounted for.
type Use struct {
	capture.Span
	Gaps          ledger.Gaps
	Reads, Writes bool
}

// Reading returns the use that reads w.
func Reading(w strided.Window) Use { return Use{Span: SpanOf(w), Gaps: w.Gaps(), Reads: true} }

// Writing returns the use that writes w.
func Writing(w strided.Window) Use { return Use{Span: SpanOf(w), Gaps: w.Gaps(), Writes: true} }

// SpanOf returns the bytes of w from the first to the last.
func SpanOf(w strided.Window) capture.Span {
	if w.Bytes() == 0 {
		return capture.Span{Data: w.Data, Block: w.Block}
	}
	return capture.Span{Data: w.Data, Bytes: w.Span(), Block: w.Block}
}

func (r *region) use() Use {
	u := Use{Span: r.Span, Reads: r.access&analysis.Read != 0, Writes: r.access&analysis.Written != 0}
	if rank := r.shape.Rank; r.kind == capture.ViewData && rank > 0 && r.Bytes > 0 {
		dims := unsafe.Slice((*int)(unsafe.Add(r.at, unsafe.Offsetof(strided.Array[byte, [1]int]{}.Shape))), 2*rank) // and then the strides
		u.Gaps = ledger.GapsOf(uintptr(r.Data), r.shape.Size, dims[:rank], dims[rank:])
	}
	return u
}

// A watcher is the Watcher of a block.
type watcher interface {
	// touch is told before work that touches the block is queued, and may refuse it.
	touch(s *Stream, b *memory.Block, write bool) error
	// standsFor returns the use of the memory that the program sees, given one of the block.
	standsFor(u Use) Use
}

// access returns u as the ledger knows it, unless that keeps no account of it.
func (u Use) access() (a ledger.Access, ok bool) {
	if u.Block == nil || u.Bytes == 0 || !u.Reads && !u.Writes {
		return a, false
	}
	if u.Block.Watcher != nil {
		u = u.Block.Watcher.(watcher).standsFor(u)
	}
	lo := uintptr(u.Data)
	return ledger.Access{Marks: &u.Block.Marks, Lo: lo, Hi: lo + uintptr(u.Bytes), Gaps: u.Gaps, Reads: u.Reads, Writes: u.Writes}, true
}

// access is [Use.access] for work on s.
func (s *Stream) access(u Use) (a ledger.Access, ok bool) {
	a, ok = u.access()
	a.Pinned = ok && !s.info.Host && u.Block.Pinned()
	return a, ok
}

// notify tells the watcher of b, if it has one, of work on s that reads b or may write it.
func (s *Stream) notify(b *memory.Block, write bool) error {
	if b == nil || b.Watcher == nil {
		return nil
	}
	return b.Watcher.(watcher).touch(s, b, write)
}

// touch announces one use by the work in hand.
func (s *Stream) touch(u Use) error {
	if a, ok := s.access(u); ok {
		s.accesses = append(s.accesses, a)
	}
	if !u.Reads && !u.Writes {
		return nil
	}
	return s.notify(u.Block, u.Writes)
}

// touchAll begins a piece of work with the given uses.
func (s *Stream) touchAll(uses ...Use) error {
	clear(s.accesses)
	s.accesses = s.accesses[:0]
	for _, u := range uses {
		if err := s.touch(u); err != nil {
			return err
		}
	}
	return nil
}

// touchRegions begins the work of the bound kernel.
func (s *Stream) touchRegions() error {
	err := s.touchAll(s.results...)
	for i := 0; i < len(s.regions) && err == nil; i++ {
		if r := &s.regions[i]; r.Block != nil {
			err = s.touch(r.use())
		}
	}
	return err
}

// Produces says that the pattern in hand has w as its result, which the failure of any of its launches spoils.
func (s *Stream) Produces(w strided.Window) { s.results = append(s.results, Writing(w)) }

// Touch announces that another library may read and write w, inside [Stream.Lend].
// At the first read of spoiled memory it returns the failure.
func (s *Stream) Touch(w strided.Window) error {
	if err := s.notify(w.Block, true); err != nil {
		return err
	}
	return OnHost(Reading(w))
}

// OnHost announces uses by host code, the reads before the writes. At the first read of spoiled memory it returns the failure.
func OnHost(uses ...Use) error {
	for i := range uses {
		if a, ok := uses[i].access(); ok {
			if err := ledger.Host(a); err != nil {
				return err
			}
		}
	}
	return nil
}

// Acknowledge returns err, which a call that reads u in several steps is about to return.
// If that is the failure that spoiled u, later reads succeed, and the results of the call are spoiled.
func Acknowledge(u Use, err error, results ...Use) error {
	a, ok := u.access()
	if !ok || err == nil {
		return err
	}
	var writes []ledger.Access
	for _, result := range results {
		if w, ok := result.access(); ok {
			writes = append(writes, w)
		}
	}
	ledger.Acknowledge(a, err, writes...)
	return err
}
