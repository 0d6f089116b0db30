package native

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A Launch is the calls of a kernel for each of its groups. Those may run one after another, so a group may wait only for earlier ones.
type Launch struct {
	Kernel *Kernel // nil for that of [Tasks]
	Args   unsafe.Pointer
	Groups int // at least one

	Loop *Loop // if it is set, this is only the end of that loop's body

	Barrier        bool // it waits for the launches before it in its list
	MayRunSerially bool // it is timed, and stays on the caller's thread while that is quicker
}

// A Pool runs launches on several threads, of which the caller's is one. It is safe for use by any goroutine.
type Pool struct {
	size int

	starting sync.Mutex
	team     atomic.Pointer[team]

	// A caller borrows a thread's stack, so there are as many as have been in use at once. One is found with no lock.
	spare  atomic.Pointer[thread]
	mu     sync.Mutex
	spares []*thread
}

// NewPool returns a pool that runs up to size groups at once. It starts no thread yet.
func NewPool(size int) *Pool { return &Pool{size: size} }

// Run runs the launches, up to the first barrier at which failed, unless that is nil, points to other than zero.
// Those between two barriers may run side by side. It allocates nothing, once it has the threads that it needs, but its arguments escape.
func (p *Pool) Run(launches []Launch, failed *uint32) error {
	if !p.Started() && anySpreads(launches) {
		if err := p.Start(); err != nil {
			return err
		}
	}
	t, err := p.borrow()
	if err != nil {
		return err
	}
	// The copy of a whole struct would load 16 bytes that were just stored in halves, which stalls the processor.
	t.list.workers, t.list.launches, t.list.failed = p.team.Load(), launches, failed
	labels := holdLabels()
	t.leaveGo(&t.list, passing)
	runtime.KeepAlive(labels)
	t.list = list{}
	p.giveBack(t)
	return nil
}

func anySpreads(launches []Launch) bool {
	for i := range launches {
		if launches[i].Groups > 1 {
			return true
		}
	}
	return false
}

// Started reports whether p has all its workers.
func (p *Pool) Started() bool { return p.size == 1 || p.team.Load() != nil }

// Start starts the workers, unless they have been started. Otherwise the first launch of several groups does.
func (p *Pool) Start() error {
	p.starting.Lock()
	defer p.starting.Unlock()
	if p.Started() {
		return nil
	}
	workers, err := startTeam(p.size)
	p.team.Store(workers)
	return err
}

func (p *Pool) borrow() (*thread, error) {
	if t := p.spare.Swap(nil); t != nil {
		return t, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.spares) == 0 {
		return newThread()
	}
	t := p.spares[len(p.spares)-1]
	p.spares = p.spares[:len(p.spares)-1]
	return t, nil
}

func (p *Pool) giveBack(t *thread) {
	if !p.spare.CompareAndSwap(nil, t) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.spares = append(p.spares, t)
	}
}

// Close ends the pool's threads, and gives back their stacks. No launch is running.
func (p *Pool) Close() (err error) {
	if t := p.spare.Swap(nil); t != nil {
		p.spares = append(p.spares, t)
	}
	if workers := p.team.Swap(nil); workers != nil {
		err = workers.stop()
	}
	err = errors.Join(err, freeThreads(p.spares))
	p.spares = nil
	return err
}
