package stream

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/capture"
	"github.com/grainhpc/grain/internal/run/ledger"
	"github.com/grainhpc/grain/internal/run/memory"
	"github.com/grainhpc/grain/internal/run/plan"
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

// UseOf returns a kernel's use of one of its regions.
func UseOf(r *plan.Region) (u Use) {
	u.set(r)
	return u
}

// set makes the zero u that of a region. A launch fills in its uses and accesses where they are, since copies would double their cost.
func (u *Use) set(r *plan.Region) {
	u.Span, u.Reads, u.Writes = r.Span, r.Reads(), r.Writes()
	if rank := r.Shape.Rank; r.Kind == capture.ViewData && rank > 0 && r.Bytes > 0 {
		dims := unsafe.Slice((*int)(unsafe.Add(r.At, unsafe.Offsetof(strided.Array[byte, [1]int]{}.Shape))), 2*rank) // and then the strides
		if rank > 1 || dims[1] > 1 {
			u.Gaps = ledger.GapsOf(uintptr(r.Data), r.Shape.Size, dims[:rank], dims[rank:])
		}
	}
}

// Access returns u as the ledger knows it, unless that keeps no account of it. The work is a device's, or else the host's.
func (u *Use) Access(onDevice bool) (a ledger.Access, ok bool) {
	if ok = u.accounted(); ok {
		u.describe(&a, onDevice)
	}
	return a, ok
}

func (u *Use) accounted() bool { return u.Block != nil && u.Bytes != 0 && (u.Reads || u.Writes) }

// describe makes the zero a that of u, which is accounted for.
func (u *Use) describe(a *ledger.Access, onDevice bool) {
	a.Marks, a.Lo, a.Hi = &u.Block.Marks, uintptr(u.Data), uintptr(u.Data)+uintptr(u.Bytes)
	a.Gaps, a.Reads, a.Writes = u.Gaps, u.Reads, u.Writes
	if u.Block.Proxy != nil {
		*a = u.Block.Proxy.Account(u.Block, *a)
	}
	a.Pinned = onDevice && u.Block.Pinned()
}

// Notify tells the proxy of b, if it has one, of work on s that reads b or may write it.
func Notify(s *Stream, b *memory.Block, write bool) error {
	if b == nil || b.Proxy == nil {
		return nil
	}
	return b.Proxy.Touch(s, b, write)
}

// touch adds u to the uses of the work that is being queued.
func (s *Stream) touch(u *Use) error {
	if u.accounted() {
		s.accesses = append(s.accesses, ledger.Access{})
		u.describe(&s.accesses[len(s.accesses)-1], !s.Info.Host)
	}
	if u.Reads || u.Writes {
		return Notify(s, u.Block, u.Writes)
	}
	return nil
}

// touchAll is touch for the results of a launch's pattern, and for its regions.
func (s *Stream) touchAll(b *plan.Binding, results []Use) (err error) {
	for i := 0; i < len(results) && err == nil; i++ {
		err = s.touch(&results[i])
	}
	for i := 0; i < len(b.Regions) && err == nil; i++ {
		if r := &b.Regions[i]; r.Block != nil {
			var u Use
			u.set(r)
			err = s.touch(&u)
		}
	}
	return err
}

// needsAccount reports whether the uses of a launch matter before it has failed. Those of most do not: it meets nothing that
// may be spoiled, and either cannot fail or runs on the host, where its outcome is known when it is committed.
func (s *Stream) needsAccount(b *plan.Binding, results []Use) bool {
	needed := !s.Info.Host && b.CanFail() || s.Failures.Book.Depends()
	for i := range results {
		needed = needed || isWatched(results[i].Block)
	}
	for i := range b.Regions {
		needed = needed || isWatched(b.Regions[i].Block)
	}
	return needed
}

// isWatched reports whether the ledger or a proxy must know of every use of b, which may be nil.
func isWatched(b *memory.Block) bool { return b != nil && (b.Proxy != nil || b.Marks.Any()) }

// forgetUses makes ready for the next piece of work, and lets go of the user's memory.
func (s *Stream) forgetUses() {
	clear(s.accesses)
	s.accesses = s.accesses[:0]
}

// OnHost announces uses by host code, the reads before the writes. At the first read of spoiled memory it returns the failure.
func OnHost(uses ...Use) error {
	for i := range uses {
		if a, ok := uses[i].Access(false); ok {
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
	a, ok := u.Access(false)
	if !ok || err == nil {
		return err
	}
	var writes []ledger.Access
	for _, result := range results {
		if w, ok := result.Access(false); ok {
			writes = append(writes, w)
		}
	}
	ledger.Acknowledge(a, err, writes...)
	return err
}
