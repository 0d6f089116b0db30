package ledger

import "slices"

// A Status is the place where a device leaves the outcome of a ticket's work. Its methods are called with the ledger locked.
type Status interface {
	// Outcome returns the failure of work that has finished and was not skipped, if it has one, and the step that failed.
	// The error is a pointer, and is not changed afterwards.
	Outcome() (step uint32, err error)
	// Shared reports whether the work of other streams may be gated on it.
	Shared() bool
	// Release says that the outcome is known, and that no queued work is gated on it.
	Release(spoiled bool)
}

// A failure is the error of one launch.
type failure struct {
	err      error
	returned bool

	book  *Book // of the launch
	waits int   // the number of failures that this book had returned when the launch failed
}

// reported says whether a call has returned f, or an earlier failure of its stream in its place.
func (f *failure) reported() bool { return f.returned || f.book.waits > f.waits }

// A ticket stands for one piece of work that may fail or be skipped. If the work succeeds, its ticket is used again under a new serial number.
type ticket struct {
	book    *Book
	serial  uint64
	pending bool
	next    *ticket // among the book's pending or spare ones

	status Status
	holds  int       // its own while it is pending, and one for each ticket that is gated on it
	gates  []*ticket // if any of these is spoiled, the device skips the work
	behind uint64    // bit k says that it depends, perhaps through others, on its book's ticket k+1 before it

	failure  *failure // its own, or that for which it was skipped
	failedAt uint32   // the first step that did not finish
}

// A ticketRef refers to one use of a ticket, and to a step of that work. The zero ticketRef is dead.
type ticketRef struct {
	ticket *ticket
	serial uint64
	step   uint32
}

func (t *ticket) ref() ticketRef { return ticketRef{ticket: t, serial: t.serial} }

func (s ticketRef) current() bool { return s.ticket != nil && s.ticket.serial == s.serial }
func (s ticketRef) pending() bool { return s.current() && s.ticket.pending }
func (s ticketRef) spoiled() bool { return s.failure() != nil }
func (s ticketRef) dead() bool    { return !s.pending() && !s.spoiled() }

func (s ticketRef) failure() *failure {
	if !s.current() || s.step < s.ticket.failedAt {
		return nil
	}
	return s.ticket.failure
}

// dependsOn reports whether t is known to be skipped whenever u is spoiled.
func (t *ticket) dependsOn(u *ticket) bool {
	return t.book == u.book && t.serial > u.serial && t.behind>>(t.serial-u.serial-1)&1 != 0 || slices.Contains(t.gates, u)
}

// issue adds a pending ticket to b, which takes over the gates that b holds.
func (b *Book) issue(w Status) *ticket {
	t := b.spare
	if t == nil {
		t = new(ticket)
	}
	b.spare = t.next
	b.issued++
	*t = ticket{book: b, serial: b.issued, pending: true, status: w, holds: 1, gates: append(t.gates, b.gates...)}
	b.gates = emptied(b.gates)
	for _, g := range t.gates {
		if g.book == b {
			t.behind |= (g.behind<<1 | 1) << (t.serial - g.serial - 1)
		}
	}
	if b.oldest == nil {
		b.oldest = t
	} else {
		b.newest.next = t
	}
	b.newest = t
	return t
}

// resolve learns the outcomes of b's tickets up to a serial number, whose work has finished.
// The host infers a skip as the device decided it, from the gates.
func (b *Book) resolve(upTo uint64) {
	for b.oldest != nil && b.oldest.serial <= upTo {
		t := b.oldest
		b.oldest, t.next = t.next, nil
		for _, g := range t.gates {
			g.book.resolve(g.serial)
			if t.failure == nil {
				t.failure = g.failure
			}
			g.release()
		}
		t.gates = emptied(t.gates)
		if t.failure == nil {
			if step, err := t.status.Outcome(); err != nil {
				t.failure, t.failedAt = b.newFailure(err), step
			}
		}
		if t.failure != nil {
			b.owe(t.failure)
			b.spoiled = true
		}
		t.pending = false
		t.release()
	}
}

// release gives up one hold on t. A spoiled ticket is not used again, since its marks need it.
func (t *ticket) release() {
	if t.holds--; t.holds > 0 {
		return
	}
	t.status.Release(t.failure != nil)
	t.status = nil
	if t.failure == nil {
		t.next, t.book.spare = t.book.spare, t
	}
}

// emptied returns s with no elements, and with nothing in its storage for the collector to keep.
func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}
