package ledger

import (
	"cmp"
	"slices"
)

// A Book is the account of one stream. Only the holder of the stream calls its methods. The zero value is ready.
//
// The work that one holder queues is a pattern, whose pieces may pass values through memory that has no marks.
// So each piece depends on the one before it.
type Book struct {
	// Another stream that has waited for this one's work resolves it, and so these change under mu at any time.
	oldest, newest, spare *ticket
	owed                  *failure // what the next wait returns
	spoiled               bool     // a ticket has been, since the last Settle

	waits           int // the number of failures that Take has returned
	issued, settled uint64
	after           Horizon

	// The current pattern.
	previous ticketRef
	gates    []*ticket // of the piece that has been admitted
	reads    []read
}

// A read is an access that met a mark. If the pattern returns that mark's failure, it was the first read.
type read struct {
	Access
	met ticketRef
}

// A Verdict says what to do with a piece of work.
type Verdict int

const (
	// Run has it queued behind [Book.Gate], and then passed to [Book.Commit] or [Book.Fail].
	Run Verdict = iota
	// Skip leaves it out.
	Skip
	// Wait has it admitted again after a wait and [Book.Settle], since it depends on more than it can be gated on.
	Wait
)

// Admit decides on a piece of work that can have up to maxGates gates.
// If that is the first read of a spoiled range, it returns Skip and the failure.
func (b *Book) Admit(accesses []Access, maxGates int) (Verdict, error) {
	if !b.Depends() && !anyMarked(accesses) {
		return Run, nil
	}
	mu.Lock()
	defer mu.Unlock()
	b.dropGates()
	unreported, refused := b.previous.failure(), (*failure)(nil)
	if b.previous.pending() {
		b.addGate(b.previous.ticket)
	}
	for i := range accesses {
		a := &accesses[i]
		for _, m := range a.Marks.list {
			switch f := m.failure(); {
			case !m.overlaps(a):
				continue
			case f == nil && b.follows(m.ticketRef):
				b.addGate(m.ticket)
			case f != nil && !f.reported():
				unreported = cmp.Or(unreported, f)
			case f != nil && a.Reads:
				refused = cmp.Or(refused, f)
			default:
				continue
			}
			if a.Reads {
				b.reads = append(b.reads, read{*a, m.ticketRef})
			}
		}
	}
	switch {
	case refused != nil:
		b.spoil(accesses, refused, 0)
		return Skip, b.report(refused)
	case unreported != nil:
		b.spoil(accesses, unreported, 0)
		b.owe(unreported)
		return Skip, nil
	case len(b.gates) > maxGates || slices.ContainsFunc(b.gates, func(g *ticket) bool { return g.book != b && !g.status.Shared() }):
		b.dropGates()
		return Wait, nil
	}
	return Run, nil
}

// Depends reports whether the next piece of work depends on an earlier one of its pattern, whatever it accesses.
func (b *Book) Depends() bool { return b.previous.ticket != nil || len(b.gates) > 0 }

// addGate holds t as a gate of the work that is being admitted, and keeps no gate that another makes needless.
func (b *Book) addGate(t *ticket) {
	if slices.ContainsFunc(b.gates, func(g *ticket) bool { return g == t || g.dependsOn(t) }) {
		return
	}
	b.gates = slices.DeleteFunc(b.gates, func(g *ticket) bool {
		needless := t.dependsOn(g)
		if needless {
			g.release()
		}
		return needless
	})
	t.holds++
	b.gates = append(b.gates, t)
}

func (b *Book) dropGates() {
	for _, g := range b.gates {
		g.release()
	}
	b.gates = emptied(b.gates)
}

// Gates returns the number of gates of the work that has been admitted.
func (b *Book) Gates() int { return len(b.gates) }

// Gate returns the status of earlier work, whose failure or skip must make the device skip the work that has been admitted.
func (b *Book) Gate(i int) Status { return b.gates[i].status }

// Commit notes that the work that was admitted has been queued, and will leave its outcome with w.
// That is nil if the work has no gates, and cannot fail or has already succeeded.
func (b *Book) Commit(accesses []Access, w Status) {
	if w == nil && !anyMarked(accesses) {
		return
	}
	mu.Lock()
	defer mu.Unlock()
	if w != nil {
		b.previous = b.issue(w).ref()
	}
	for i := range accesses {
		if a := &accesses[i]; a.Writes {
			// The work is skipped whenever that of a pending mark which it follows is, so its own mark can stand for both.
			replaced := func(m mark) bool {
				return m.spoiled() && m.failure().reported() || w != nil && b.follows(m.ticketRef) && a.fills(&m.gaps)
			}
			if a.erase(replaced); w != nil {
				b.write(a)
			}
		} else if a.Marks.Any() {
			a.erase(mark.dead)
		}
	}
}

// write marks a as written by the latest piece of the pattern.
func (b *Book) write(a *Access) {
	a.mark(b.previous)
	if f := b.previous.failure(); a.Pinned && (f == nil || !f.reported()) {
		b.after.addPinned(ticketRef{b.previous.ticket, b.previous.serial, a.Step})
	}
}

// Fail notes that the work that was admitted has run, and has failed at a step with err, which the caller returns.
func (b *Book) Fail(accesses []Access, step uint32, err error) {
	mu.Lock()
	defer mu.Unlock()
	f := b.newFailure(err)
	f.returned = true
	b.spoil(accesses, f, step)
}

func (b *Book) newFailure(err error) *failure { return &failure{err: err, book: b, waits: b.waits} }

// spoil marks what a piece of work that is not on a queue should have written.
func (b *Book) spoil(accesses []Access, f *failure, step uint32) {
	b.dropGates()
	b.previous = ticketRef{ticket: &ticket{failure: f, failedAt: step}, step: step}
	for i := range accesses {
		if a := &accesses[i]; a.Writes {
			a.eraseSpoiled()
			b.write(a)
		}
	}
}

// owe makes the next wait return f, unless it has an earlier failure to return.
func (b *Book) owe(f *failure) { b.owed = cmp.Or(b.owed, f) }

// report returns the error of f for the current pattern, whose reads are then no longer the first.
func (b *Book) report(f *failure) error {
	f.returned = true
	for i := range b.reads {
		if r := &b.reads[i]; r.met.failure() == f {
			r.acknowledge(f)
		}
	}
	return f.err
}

// EndPattern is called before the stream changes hands.
func (b *Book) EndPattern() {
	if len(b.gates) > 0 {
		mu.Lock()
		b.dropGates()
		mu.Unlock()
	}
	b.previous, b.reads = ticketRef{}, emptied(b.reads)
}

// Pending returns the number of tickets that have been issued since the last Settle.
func (b *Book) Pending() int { return int(b.issued - b.settled) }

// Settled reports whether the outcome is known of all the work that the stream has queued, or waits for.
func (b *Book) Settled() bool {
	return b.Pending() == 0 && len(b.after.latest) == 0 && len(b.after.pinned) == 0
}

// Settle learns those outcomes, once the queue is empty. It reports whether any work on the queue failed or was skipped.
func (b *Book) Settle() (spoiled bool) {
	if b.Settled() {
		return false
	}
	mu.Lock()
	defer mu.Unlock()
	b.resolve(b.issued)
	for _, p := range b.after.latest {
		p.book.resolve(p.serial)
	}
	b.after.latest = emptied(b.after.latest)

	// One failure in pinned memory is kept until it has been returned, for the streams that come to wait for this one.
	i := slices.IndexFunc(b.after.pinned, ticketRef.spoiled)
	if i >= 0 {
		b.after.pinned[0] = b.after.pinned[i]
		b.owe(b.after.pinned[0].failure())
	}
	b.after.pinned = slices.Delete(b.after.pinned, min(i+1, 1), len(b.after.pinned))

	spoiled, b.spoiled, b.settled = b.spoiled, false, b.issued
	return spoiled
}

// Spoiled reports whether the latest piece of the pattern is known to have failed or been skipped.
func (b *Book) Spoiled() bool {
	if b.previous.ticket == nil {
		return false
	}
	mu.Lock()
	defer mu.Unlock()
	return b.previous.spoiled()
}

// Owes reports whether [Book.Take] has a failure to return. No ticket is pending.
func (b *Book) Owes() bool { return b.owed != nil }

// Take returns the first failure since the last that it returned, if any. No ticket is pending.
func (b *Book) Take() error {
	if !b.Owes() {
		return nil
	}
	mu.Lock()
	defer mu.Unlock()
	f := b.owed
	b.owed, b.after.pinned = nil, emptied(b.after.pinned)
	b.waits++
	return b.report(f)
}
