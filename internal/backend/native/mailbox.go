package native

import "unsafe"

// A mailbox passes shares to one worker. No line of it is written by more than two threads.
// Its methods run outside Go.
type mailbox struct {
	share share
	state uint32
	_     [linePair - unsafe.Sizeof(share{}) - 4]byte

	asleep uint32 // 1 while the worker needs waking
	_      [linePair - 4]byte
}

// linePair is the bytes that processors fetch together. Go aligns an object of twice that size to it.
const linePair = 128

// These are the states of a mailbox. Whoever moves it out of posted runs the share: the worker to running, or the caller to idle.
const (
	idle   = 0
	posted = 1 << iota
	running
	awaited // running, and the caller sleeps
	stopped
)

// With these counts the caller takes back one share in a thousand on 16 Xeon cores, and four times the grace gains nothing there.
const (
	graceSpins    = 64   // for a worker to start its share, before the caller takes it
	firstSpins    = 1024 // before a waiting thread starts to yield its core
	spinsPerYield = 32
	yieldNanos    = 2e6 // before it sleeps
)

// profileNanos is the least time between a worker's looks at the profiler. It is that between pprof's samples.
const profileNanos = 10e6

// A shift is a worker's task: to run shares until it is stopped, or until [profiling] no longer gives profiled.
type shift struct {
	mailbox  *mailbox
	profiled bool
}

//go:nosplit
//go:norace
func (s *shift) do(t *thread) {
	m := s.mailbox
	m.doze(t)
	for nextLook := int64(0); ; {
		if at := now(); at >= nextLook {
			if profiling() != s.profiled {
				return
			}
			nextLook = at + profileNanos
		}
		switch {
		case !m.outwait(t, idle):
			m.doze(t)
		case compareAndSwap(&m.state, posted, running):
			t.runShare(&m.share)
			if swap(&m.state, idle) == awaited {
				t.wake(&m.state)
			}
		case load(&m.state) == stopped:
			return
		}
	}
}

// outwait spins and then yields while m is in a state. It returns false when it is time to sleep.
//
//go:nosplit
//go:norace
func (m *mailbox) outwait(t *thread, state uint32) bool {
	var deadline int64
	for spins := firstSpins; ; spins = spinsPerYield {
		for range spins {
			if load(&m.state) != state {
				return true
			}
			pause()
		}
		if at := now(); deadline == 0 {
			deadline = at + yieldNanos
		} else if at > deadline {
			return false
		}
		t.yield()
	}
}

// doze sleeps until m is not idle. The worker writes asleep and reads state, and the caller writes state, fences and reads asleep.
// So at least one of them sees the other's write.
//
//go:nosplit
//go:norace
func (m *mailbox) doze(t *thread) {
	swap(&m.asleep, 1)
	for load(&m.asleep) == 1 && load(&m.state) == idle {
		t.sleep(&m.asleep, 1)
	}
	store(&m.asleep, 0)
}

// rouse wakes the worker if it sleeps.
//
//go:nosplit
//go:norace
func (m *mailbox) rouse(t *thread) {
	if load(&m.asleep) == 1 && swap(&m.asleep, 0) == 1 {
		t.wake(&m.asleep)
	}
}

// await returns when the worker is not running a share.
//
//go:nosplit
//go:norace
func (m *mailbox) await(t *thread) {
	if m.outwait(t, running) || !compareAndSwap(&m.state, running, awaited) {
		return
	}
	for load(&m.state) == awaited {
		t.sleep(&m.state, awaited)
	}
}
