// Package ledger keeps account of the memory that failed work has spoiled, and of that which queued work may yet spoil.
// It knows ranges of addresses and the order of work, and nothing of kernels or devices.
//
// Work that may fail, or that depends on some that may, gets a ticket, and leaves a mark with that ticket on what it writes.
// A mark is pending until the host learns the outcome. Then it is either dead, or it says that the range is spoiled.
// What later work does on meeting a mark is in this table, where a failure is reported once a call has returned it:
//
//	pending                    it is queued behind a gate: the device skips it if the ticket has failed or been skipped
//	spoiled, not yet reported  it is skipped, and the next wait of its stream returns the failure
//	spoiled, reported          a read returns the failure, and a write runs; either removes the mark
//
// Work that is skipped or refused spoils what it would have written. Work that meets no mark and cannot fail takes no lock,
// and no work that succeeds allocates once its stream is warm.
package ledger

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// mu guards all marks, tickets and failures. It is one for the process, since the spaces of several devices can touch one block.
var mu sync.Mutex

// Marks are those on one allocation. The zero value has none.
type Marks struct {
	any   atomic.Bool
	list  []mark
	first [1]mark // the list's storage, while that is enough

	returned *failure // the latest that a read has returned
}

// An Access is a range of addresses in one allocation that some work reads, writes or both.
type Access struct {
	Marks         *Marks
	Lo, Hi        uintptr
	Gaps          Gaps
	Reads, Writes bool

	// Pinned says that host code can read the range with no call but a wait, which must therefore return the failure.
	Pinned bool
	// Step places the last write in work that has numbered steps. A failure in a later step does not spoil the range.
	Step uint32
}

// covers reports whether a has every byte of b, which is in the same allocation.
func (a *Access) covers(b *Access) bool { return a.Lo <= b.Lo && b.Hi <= a.Hi && a.fills(&b.Gaps) }

// fills reports whether a has every byte of its range that those gaps leave.
func (a *Access) fills(g *Gaps) bool { return a.Gaps == Gaps{} || a.Gaps == *g }

// A mark says that the work of a ticket writes a range.
type mark struct {
	lo, hi uintptr
	gaps   Gaps
	ticketRef
}

func (m *mark) overlaps(a *Access) bool {
	return max(m.lo, a.Lo) < min(m.hi, a.Hi) && !m.gaps.avoids(a.Lo, a.Hi, &a.Gaps) && !a.Gaps.avoids(m.lo, m.hi, &m.gaps)
}

// Any reports whether there may be marks. It is small enough to be inlined.
func (ms *Marks) Any() bool { return ms.any.Load() }

func anyMarked(accesses []Access) bool {
	for i := range accesses {
		if accesses[i].Marks.Any() {
			return true
		}
	}
	return false
}

// mark leaves a ticketRef on the range of a.
func (a *Access) mark(s ticketRef) {
	ms := a.Marks
	if ms.list == nil {
		ms.list = ms.first[:0]
	}
	s.step = a.Step
	ms.list = append(ms.list, mark{a.Lo, a.Hi, a.Gaps, s})
	ms.any.Store(true)
}

// erase takes the range of a out of the marks that are chosen, and drops those that are dead.
func (a *Access) erase(chosen func(mark) bool) {
	ms := a.Marks
	for i := range len(ms.list) {
		switch m := &ms.list[i]; {
		case !m.overlaps(a) || !chosen(*m):
		case m.lo >= a.Lo:
			m.lo = min(a.Hi, m.hi)
		default:
			rest := mark{a.Hi, m.hi, m.gaps, m.ticketRef}
			if m.hi = a.Lo; rest.hi > rest.lo {
				ms.list = append(ms.list, rest)
			}
		}
	}
	ms.list = slices.DeleteFunc(ms.list, func(m mark) bool { return m.lo == m.hi || m.dead() })
	ms.any.Store(len(ms.list) > 0)
}

// eraseSpoiled makes way for a mark that spoils a. It leaves those that may have bytes in the gaps of a.
func (a *Access) eraseSpoiled() {
	a.erase(func(m mark) bool { return m.spoiled() && a.fills(&m.gaps) })
}

// acknowledge notes that a read of a has returned f, so that later ones succeed.
func (a *Access) acknowledge(f *failure) {
	a.Marks.returned = f
	a.erase(func(m mark) bool { return m.failure() == f })
}

// Host announces an access that host code makes now. If it is the first read of a spoiled range, Host returns the failure.
// It does not wait, and so does not know what pending work will do.
func Host(a Access) error {
	if !a.Marks.Any() {
		return nil
	}
	mu.Lock()
	defer mu.Unlock()
	for _, m := range a.Marks.list {
		if f := m.failure(); f != nil && a.Reads && m.overlaps(&a) {
			f.returned = true
			a.acknowledge(f)
			return f.err
		}
	}
	a.erase(mark.spoiled)
	return nil
}

// Whole returns the access that reads the whole allocation, or that writes it.
func (ms *Marks) Whole(write bool) Access {
	return Access{Marks: ms, Hi: math.MaxUint, Reads: !write, Writes: write}
}

// Acknowledge notes that a call which reads a, perhaps in several steps, has returned err.
// If that is the failure that spoiled the range, later reads succeed, and what the call should have written is spoiled.
func Acknowledge(a Access, err error, writes ...Access) {
	if err == nil {
		return
	}
	mu.Lock()
	defer mu.Unlock()
	f := a.Marks.returned // if one of the steps was the first read
	for _, m := range a.Marks.list {
		if m.spoiled() && m.failure().err == err && m.overlaps(&a) {
			f = m.failure()
		}
	}
	if f == nil || f.err != err {
		return
	}
	for i := range writes {
		writes[i].eraseSpoiled()
		writes[i].mark(ticketRef{ticket: &ticket{failure: f}})
	}
	a.acknowledge(f)
}
