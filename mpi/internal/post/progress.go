package post

import (
	"runtime"
	"time"
)

// MPI moves messages only while it is called. A goroutine that waits does the calling, and otherwise a timer does.
const (
	spins      = 32                     // polls that find nothing, before the core is offered to others
	sleepAfter = 2 * time.Millisecond   // of finding nothing
	maxSleep   = time.Millisecond       // and never more than a 32nd of the wait so far
	askAfter   = 100 * time.Millisecond // whether the senders have returned
	tendEvery  = 500 * time.Microsecond
)

// await returns once ready does, which may depend on messages from the senders. The caller holds b.mu.
func (b *Box) await(senders []int, ready func() bool) error {
	b.waiters++
	defer func() {
		b.waiters--
		b.tend()
	}()
	var since time.Time
	for idle := 0; !ready(); idle++ {
		switch {
		case b.closed:
			return ErrClosed
		case b.net == nil:
			b.changed.Wait()
		case b.poll():
			idle = 0
			b.mu.Unlock() // a steady stream must not shut out the other goroutines
			b.mu.Lock()
		case idle == spins:
			since = time.Now()
		case idle > spins:
			waited := time.Since(since)
			if waited > askAfter {
				for _, rank := range senders {
					b.ask(rank)
				}
			}
			b.rest(waited, idle%spins == 0)
		}
	}
	return nil
}

// rest lets other threads run, and other goroutines too if asked, which costs more.
func (b *Box) rest(waited time.Duration, goroutines bool) {
	var sleep time.Duration
	if waited > sleepAfter && len(b.requests) == 0 { // MPI may be moving a request along in small steps, unseen
		sleep = min(waited/32, maxSleep)
	}
	b.mu.Unlock()
	defer b.mu.Lock()
	if goroutines {
		runtime.Gosched()
	}
	b.net.Pause(sleep)
}

// tend sees to it that transfers move along while nobody waits for them, as during a kernel.
func (b *Box) tend() {
	if b.net == nil || b.tending || b.closed || b.waiters > 0 || len(b.requests)+len(b.posted) == 0 {
		return
	}
	b.tending = true
	if b.tender == nil {
		b.tender = time.AfterFunc(tendEvery, b.tick)
	} else {
		b.tender.Reset(tendEvery)
	}
}

func (b *Box) tick() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for n := 0; n < spins && !b.closed && b.waiters == 0 && b.poll(); n++ {
	}
	b.tending = false
	b.tend()
}
