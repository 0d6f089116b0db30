package ledger

import "slices"

// A Horizon is the pending work that comes before some point in a stream, which After passes to another.
//
// Only such work can be a gate. Any other may fail while the gated kernel runs, and would then stop only some of its threads.
type Horizon struct {
	latest []position  // a vector clock, with no entry for the stream itself
	pinned []ticketRef // the work that writes pinned memory, the stream's own included
}

// A position stands for a book's tickets up to a serial number.
type position struct {
	book   *Book
	serial uint64
}

// resolved reports whether the outcomes of those tickets are all known.
func (p position) resolved() bool { return p.book.oldest == nil || p.book.oldest.serial > p.serial }

// follows reports whether s is pending, and its work finishes before any that b's stream queues from now on.
func (b *Book) follows(s ticketRef) bool {
	return s.pending() && (s.ticket.book == b || slices.ContainsFunc(b.after.latest, func(p position) bool {
		return p.book == s.ticket.book && p.serial >= s.serial
	}))
}

// addPinned adds work that writes pinned memory. Of the work that is known to be spoiled, one piece is enough.
func (h *Horizon) addPinned(s ticketRef) {
	if n := len(h.pinned); n == 0 || h.pinned[n-1] != s && !(s.spoiled() && h.pinned[n-1].spoiled()) {
		h.pinned = append(h.pinned, s)
	}
}

// Horizon returns all that is before the end of b's queue.
func (b *Book) Horizon() (h Horizon) {
	if b.Pending() > 0 || len(b.after.latest) > 0 {
		h.latest = slices.Concat(b.after.latest, []position{{b, b.issued}})
	}
	h.pinned = slices.Clone(b.after.pinned)
	return h
}

// Follow notes that later work on b's stream waits for h.
func (b *Book) Follow(h Horizon) {
	if len(h.latest) == 0 && len(h.pinned) == 0 {
		return
	}
	mu.Lock()
	defer mu.Unlock()
	own := &b.after
	own.pinned = slices.DeleteFunc(own.pinned, ticketRef.dead)
	for _, s := range h.pinned {
		if s.pending() && !b.follows(s) || s.spoiled() && !s.failure().reported() {
			own.addPinned(s)
		}
	}
	for _, p := range h.latest {
		if i := slices.IndexFunc(own.latest, func(q position) bool { return q.book == p.book }); i >= 0 {
			own.latest[i].serial = max(own.latest[i].serial, p.serial)
		} else if p.book != b {
			own.latest = append(own.latest, p)
		}
	}
	own.latest = slices.DeleteFunc(own.latest, position.resolved)
}
