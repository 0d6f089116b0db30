package native

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
)

// A team is the workers of a pool. Each is a goroutine with a thread to itself, and stays outside Go even while it sleeps.
// So a launch does not wait for the scheduler.
//
// The caller stands in for one worker. Usually that is the first, which so needs no thread. But a team that has a worker for each of
// the process's cores binds them to those, so that a group stays near the memory that it touched first. The caller is
// not bound, and stands in for the worker of whichever core it is on.
type team struct {
	size  int
	ring  []*mailbox // those of the workers, twice over
	cores []int      // of the workers, if they are bound

	threads []*thread // of the workers
	waker   *thread   // for stop
	ended   sync.WaitGroup

	busy         uint32 // 1 while a caller has the workers, and with them the fields below
	seat         int    // the worker that the caller stands in for
	mayHaveMoved bool
	own          share
}

func startTeam(size int) (*team, error) {
	tm := &team{size: size, mayHaveMoved: true}
	first := 1
	if cores := allowedCores(); len(cores) == size {
		tm.cores, first = cores, 0
	}
	for range size {
		tm.ring = append(tm.ring, new(mailbox))
	}
	tm.ring = slices.Repeat(tm.ring, 2)
	threads, err := newThreads(1 + size - first)
	if err != nil {
		return nil, fmt.Errorf("starting %d threads: %w", size, err)
	}
	tm.waker, tm.threads = threads[0], threads[1:]
	countThreads(len(tm.threads))
	var started sync.WaitGroup
	started.Add(len(tm.threads))
	for i, t := range tm.threads {
		tm.goOnThread(func() {
			setLabels(nil) // it has inherited those of the first launch
			if tm.cores != nil {
				bindThread(tm.cores[i])
			}
			started.Done()
			work(tm.ring[first+i], t)
		})
	}
	started.Wait()
	return tm, nil
}

// goOnThread calls f on a thread that ends with it, so that no other goroutine inherits its core.
func (tm *team) goOnThread(f func()) {
	tm.ended.Go(func() {
		runtime.LockOSThread()
		if !onMainThread() {
			f()
			return
		}
		defer runtime.UnlockOSThread()
		elsewhere := make(chan struct{})
		tm.goOnThread(func() {
			close(elsewhere)
			f()
		})
		<-elsewhere
	})
}

// work is the life of a worker. The runtime turns a thread's profiling on or off only as it schedules a goroutine there,
// so the worker comes back for that whenever a profile has started or ended.
func work(m *mailbox, t *thread) {
	for load(&m.state) != stopped {
		s := &shift{m, profiling()}
		runtime.Gosched()
		t.leaveGo(s, lasting)
	}
}

// mailboxes returns those for a phase of some shares, and the one among them whose share is the caller's. It runs outside Go.
//
//go:nosplit
//go:norace
func (tm *team) mailboxes(shares int) (boxes []*mailbox, own *mailbox) {
	// Asking for the core takes a system call. A caller that has just launched, and kept no worker from its core, is where it was.
	if tm.cores != nil && (tm.mayHaveMoved || load(&tm.ring[tm.seat+1].asleep) == 1) {
		tm.mayHaveMoved = false
		core := currentCore()
		for i := range tm.cores {
			if tm.cores[i] == core {
				tm.seat = i
			}
		}
	}
	if shares == tm.size {
		return tm.ring[:shares], tm.ring[tm.seat]
	}
	// Were these the first workers, the small launches of all the machine's processes would crowd onto the same cores.
	return tm.ring[tm.seat:][:shares], tm.ring[tm.seat]
}

// stop ends the workers.
func (tm *team) stop() error {
	tm.waker.leaveGo(&dismissal{tm.ring[:tm.size]}, passing)
	tm.ended.Wait()
	countThreads(-len(tm.threads))
	return errors.Join(tm.waker.free(), freeThreads(tm.threads))
}

// A dismissal is the task of stopping some workers.
type dismissal struct{ boxes []*mailbox }

//go:nosplit
//go:norace
func (d *dismissal) do(t *thread) {
	for _, m := range d.boxes {
		swap(&m.state, stopped)
		m.rouse(t)
	}
}

func newThreads(n int) (threads []*thread, _ error) {
	for range n {
		t, err := newThread()
		if err != nil {
			return nil, errors.Join(err, freeThreads(threads))
		}
		threads = append(threads, t)
	}
	return threads, nil
}

func freeThreads(threads []*thread) (err error) {
	for _, t := range threads {
		err = errors.Join(err, t.free())
	}
	return err
}

// workerThreads counts those of all teams.
var workerThreads struct {
	sync.Mutex
	live, most int
}

// countThreads notes that n workers are about to start, or that -n have ended. The runtime ends a program that passes
// its limit on threads, so that is raised by the most workers that there have been.
func countThreads(n int) {
	w := &workerThreads
	w.Lock()
	defer w.Unlock()
	if w.live += n; w.live > w.most {
		debug.SetMaxThreads(debug.SetMaxThreads(math.MaxInt32) + w.live - w.most)
		w.most = w.live
	}
}
