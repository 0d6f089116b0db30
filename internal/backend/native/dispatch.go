package native

import "unsafe"

// This file is the caller's side of a launch. All of it runs outside Go.
//
// A phase is the launches between two barriers. It is split into n shares: share k is groups k, k + n, ... of each launch.
// The caller runs one, and posts each of the others to a worker, the same in every phase, so that a group meets the same core
// and caches each time. The mailboxes are also the barrier. Workers are still spinning when the next phase is posted, so that
// costs what a barrier among them would, and one that has lost its core holds nobody up.

// The linker allows a chain of go:nosplit functions about 800 bytes of stack, and in a build for a debugger these take twice that.
// It does not follow a call through a variable, so they are called that way, and leaveGo makes the room for them.
var (
	runTimed  = (*team).runTimed
	spread    = (*team).spread
	post      = (*team).post
	mailboxes = (*team).mailboxes
	rouse     = (*mailbox).rouse
	collect   = (*team).collect
	await     = (*mailbox).await
	runShare  = (*thread).runShare
	runGroups = (*thread).runGroups
	runLists  = (*thread).runLists
	runKernel = (*thread).runKernel
)

// A list is the task of [Pool.Run]. Without workers, the caller runs every group.
type list struct {
	workers  *team
	launches []Launch
	failed   *uint32
}

//go:nosplit
//go:norace
func (list *list) do(t *thread) {
	workers, failed := list.workers, list.failed
	for next := 0; next < len(list.launches) && (failed == nil || *failed == 0); {
		launches := list.launches[next:]
		if loop := launches[0].Loop; loop != nil {
			next += loop.endTurn()
			continue
		}
		n, several := 1, launches[0].Groups > 1
		for ; n < len(launches) && !launches[n].Barrier; n++ {
			several = several || launches[n].Groups > 1
		}
		switch {
		case workers == nil || !several:
			for i := range n {
				l := &launches[i]
				runGroups(t, l.Kernel, uintptr(l.Args), 0, 1, l.Groups)
			}
		case n == 1 && launches[0].MayRunSerially:
			runTimed(workers, t, launches[:1])
		default:
			spread(workers, t, launches[:n], 0)
		}
		next += n
	}
}

// These are for launches of unknown cost.
const (
	briefNanos = 4000 // one thread finishes a launch this short before several would
	fullCredit = 4    // launches in a row that may take longer: the first ones fetch their data from other cores
	fullDebt   = 1024 // short launches on all threads before one thread tries again
)

// runTimed runs a phase of one launch whose cost is unknown. Its kernel has a credit, which starts at 0. While that is positive
// the caller runs the groups itself, and calls the workers only when it finds the launch long after all.
// A wrong guess so costs the time of one group.
//
//go:nosplit
//go:norace
func (tm *team) runTimed(t *thread, phase []Launch) {
	l := &phase[0]
	credit, start, done := int32(load(&l.Kernel.credit)), now(), 0
	// The clock is read after groups 1, 2, 4, ...
	for credit > 0 && done < l.Groups && (done == 0 || done&(done-1) != 0 || now()-start < briefNanos) {
		runGroups(t, l.Kernel, uintptr(l.Args), done, l.Groups, l.Groups)
		done++
	}
	if done < l.Groups {
		spread(tm, t, phase, done)
	}
	if next := nextCredit(credit, now()-start); next != credit {
		store(&l.Kernel.credit, uint32(next))
	}
}

// nextCredit returns a kernel's credit after a launch that took that many nanoseconds.
//
//go:nosplit
//go:norace
func nextCredit(credit int32, took int64) int32 {
	switch {
	case credit <= 0 && took > 2*briefNanos:
		return credit
	case credit < 0:
		return credit + 1
	case credit == 0 || took <= briefNanos:
		return fullCredit
	case credit > 1 && took <= 64*briefNanos:
		return credit - 1
	}
	return -fullDebt
}

// spread runs a phase, but for the groups of its first launch that are done already, which are not all.
//
//go:nosplit
//go:norace
func (tm *team) spread(t *thread, phase []Launch, done int) {
	// While another caller has the workers, this one gets on by itself.
	for !compareAndSwap(&tm.busy, 0, 1) {
		l := &phase[0]
		runGroups(t, l.Kernel, uintptr(l.Args), done, l.Groups, l.Groups)
		if done++; done == l.Groups {
			if phase, done = phase[1:], 0; len(phase) == 0 {
				return
			}
		}
	}
	boxes := post(tm, t, phase, done)
	runShare(t, &tm.own)
	collect(tm, t, boxes)
	store(&tm.busy, 0)
}

// post puts one share of a phase in tm.own, and the others in mailboxes. It returns a mailbox for each share.
// That of the caller's share is left idle.
//
//go:nosplit
//go:norace
func (tm *team) post(t *thread, phase []Launch, done int) []*mailbox {
	l, s := &phase[0], &tm.own
	most := l.Groups - done
	for i := 1; i < len(phase); i++ {
		most = max(most, phase[i].Groups)
	}
	s.shares = int32(min(most, tm.size))
	s.kernel, s.args, s.groups, s.done = uintptr(unsafe.Pointer(l.Kernel)), uintptr(l.Args), l.Groups, done
	s.phase, s.launches = uintptr(unsafe.Pointer(l)), int32(len(phase))

	boxes, own := mailboxes(tm, int(s.shares))
	for k, m := range boxes {
		if m == own {
			s.number = int32(k)
			continue
		}
		m.share = *s
		m.share.number = int32(k)
		store(&m.state, posted)
	}
	fence() // one for all the stores, so that their cache misses overlap
	for _, m := range boxes {
		if m != own {
			rouse(m, t)
		}
	}
	return boxes
}

// collect returns when the shares in boxes are done. A worker that has not started by now is asleep or has no core.
// Waiting for it could take a time slice, so the caller takes its share back.
//
//go:nosplit
//go:norace
func (tm *team) collect(t *thread, boxes []*mailbox) {
	for i := 0; i < graceSpins && anyPosted(boxes); i++ {
		pause()
	}
	for _, m := range boxes {
		if load(&m.state) == posted && compareAndSwap(&m.state, posted, idle) {
			tm.mayHaveMoved = true
			runShare(t, &m.share)
		}
	}
	for _, m := range boxes {
		await(m, t)
	}
}

// anyPosted looks at every mailbox without a branch between them, so that the cache misses overlap.
//
//go:nosplit
//go:norace
func anyPosted(boxes []*mailbox) bool {
	var states uint32
	for _, m := range boxes {
		states |= load(&m.state)
	}
	return states&posted != 0
}
