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
func UseOf(r *plan.Region) Use {
	u := Use{Span: r.Span, Reads: r.Reads(), Writes: r.Writes()}
	if rank := r.Shape.Rank; r.Kind == capture.ViewData && rank > 0 && r.Bytes > 0 {
		dims := unsafe.Slice((*int)(unsafe.Add(r.At, unsafe.Offsetof(strided.Array[byte, [1]int]{}.Shape))), 2*rank) // and then the strides
		u.Gaps = ledger.GapsOf(uintptr(r.Data), r.Shape.Size, dims[:rank], dims[rank:])
	}
	return u
}

// Access returns u as the ledger knows it, unless that keeps no account of it. The work is a device's, or else the host's.
func (u *Use) Access(onDevice bool) (a ledger.Access, ok bool) {
	if u.Block == nil || u.Bytes == 0 || !u.Reads && !u.Writes {
		return a, false
	}
	lo := uintptr(u.Data)
	a = ledger.Access{Marks: &u.Block.Marks, Lo: lo, Hi: lo + uintptr(u.Bytes), Gaps: u.Gaps, Reads: u.Reads, Writes: u.Writes}
	if u.Block.Proxy != nil {
		a = u.Block.Proxy.Account(u.Block, a)
	}
	a.Pinned = onDevice && u.Block.Pinned()
	return a, true
}

// Notify tells the proxy of b, if it has one, of work on s that reads b or may write it.
func Notify(s *Stream, b *memory.Block, write bool) error {
	if b == nil || b.Proxy == nil {
		return nil
	}
	return b.Proxy.Touch(s, b, write)
}

// touch adds uses to those of the work that is being queued.
func (s *Stream) touch(uses ...Use) error {
	for i := range uses {
		u := &uses[i]
		if a, ok := u.Access(!s.Info.Host); ok {
			s.accesses = append(s.accesses, a)
		}
		if u.Reads || u.Writes {
			if err := Notify(s, u.Block, u.Writes); err != nil {
				return err
			}
		}
	}
	return nil
}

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
