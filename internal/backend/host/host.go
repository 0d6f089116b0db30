// Package host is the back end of the spaces serial and threads: Go's memory, and machine code on a pool of threads.
//
// The groups of a launch may run one after another, so a group may wait only for groups before it.
package host

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/native"
	"github.com/grainhpc/grain/internal/backend/sysinfo"
	"github.com/grainhpc/grain/internal/compile/target"
)

// MaxWorkers is the most workers that a device may have.
const MaxWorkers = 4096

var errClosed = errors.New("the device or its queue is closed")

type device struct {
	info backend.Info
	pool *native.Pool

	life   sync.RWMutex // held for reading while loaded code is in use
	closed atomic.Bool

	mu     sync.Mutex
	loaded map[*kernel]bool
}

// Open returns the device "serial" or "threads". With 0 workers, threads has as many as the affinity mask and
// the CPU quota allow. Without compile, or where machine code cannot run, the device has memory but no kernels,
// and [backend.Info.Uncompiled] says why.
func Open(name string, workers int, compile bool) (backend.Device, error) {
	switch {
	case name == "serial" && (workers == 0 || workers == 1):
		workers = 1
	case name == "serial":
		return nil, fmt.Errorf("serial has one worker, not %d", workers)
	case name != "threads":
		return nil, fmt.Errorf("no host device is named %q", name)
	case workers < 0 || workers > MaxWorkers:
		return nil, fmt.Errorf("threads has from 1 to %d workers, not %d", MaxWorkers, workers)
	default:
		workers = cmp.Or(workers, min(runtime.GOMAXPROCS(0), MaxWorkers))
		name = fmt.Sprintf("threads:%d", workers)
	}
	cpu, set := sysinfo.Processor(), thisInstructionSet()
	d := &device{pool: native.NewPool(workers), loaded: map[*kernel]bool{}, info: backend.Info{
		Name: name, Model: cpu.Model, Host: true, Zeroed: true, Target: set.target(),
		Units: workers, Concurrency: workers, CacheBytes: cpu.CacheBytes,
	}}
	if !compile {
		return d.uncompiled("the program was not built by go tool grain"), nil
	}
	if err := native.SelfTest(); errors.Is(err, native.ErrUnavailable) {
		return d.uncompiled(err.Error()), nil
	} else if err != nil {
		return nil, err
	}
	d.info.Compiler = "grain's own, for " + set.features
	return d, nil
}

func (d *device) uncompiled(why string) *device {
	d.info.Name += " (uncompiled)"
	d.info.Uncompiled, d.info.Target.Language = why, target.PlainGo
	return d
}

func (d *device) Info() *backend.Info { return &d.info }

// enter keeps compiled code loaded until leave, or says why there is none.
func (d *device) enter() error {
	if !d.info.Target.Compiled() {
		return fmt.Errorf("%s has no compiled kernels: %s", d.info.Name, d.info.Uncompiled)
	}
	d.life.RLock()
	if d.closed.Load() {
		d.life.RUnlock()
		return errClosed
	}
	return nil
}

func (d *device) leave() { d.life.RUnlock() }

type kernel struct {
	device *device
	code   *native.Kernel

	heap, heapAt int // see backend.Program
}

func (*kernel) MaxThreads() int                           { return 1 }
func (*kernel) Resident(threads, shared int) (int, error) { return 1, nil }

// Compile has only to load the program, which is machine code.
func (d *device) Compile(p backend.Program) (backend.Kernel, error) {
	if err := d.enter(); err != nil {
		return nil, err
	}
	defer d.leave()
	code, err := native.Load(p.Text, p.Stack, cmp.Or(p.Name, p.Origin), p.Name != "")
	if err != nil {
		return nil, err
	}
	k := &kernel{d, code, p.Heap, p.HeapAt}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.loaded[k] = true
	return k, nil
}

// Unload implements [backend.Unloader]. A launch has finished when it returns, so there is nothing to wait for.
func (d *device) Unload(unused backend.Kernel) {
	if d.enter() != nil {
		return
	}
	defer d.leave()
	d.mu.Lock()
	defer d.mu.Unlock()
	if k := unused.(*kernel); d.loaded[k] && k.code.Unload() == nil { // otherwise Close tries again, and returns the error
		delete(d.loaded, k)
	}
}

func (d *device) Close() error {
	d.life.Lock()
	defer d.life.Unlock()
	if d.closed.Swap(true) {
		return nil
	}
	err := d.pool.Close()
	for k := range d.loaded {
		err = errors.Join(err, k.code.Unload())
	}
	d.loaded = nil
	return err
}
