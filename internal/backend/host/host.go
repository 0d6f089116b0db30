// Package host is the back end of the spaces serial and threads: Go's memory, the system's C compiler,
// and a pool of C threads.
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
	"github.com/grainhpc/grain/internal/backend/ffi"
	"github.com/grainhpc/grain/internal/backend/jit"
	"github.com/grainhpc/grain/internal/backend/sysinfo"
	"github.com/grainhpc/grain/internal/compile/target"
)

// MaxWorkers is the most workers that a device may have.
const MaxWorkers = 4096

// kernelStack is the stack that a thread needs to run kernels: 1 MiB for their locals, and as much to spare.
const kernelStack = 2 << 20

var errClosed = errors.New("the device or its queue is closed")

type device struct {
	info       backend.Info
	build      builder // nil if uncompiled
	deepStacks bool    // Go's own threads can run kernels

	life   sync.RWMutex // held for reading while loaded code is in use
	closed atomic.Bool

	starting sync.Mutex
	pool     atomic.Pointer[pool]

	mu        sync.Mutex
	libraries map[string]ffi.Library // by source
}

// Open returns the device "serial" or "threads". With 0 workers, threads has as many as the affinity mask and
// the CPU quota allow. Without compile, or without a C compiler or a bundle, the device has memory but no kernels,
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
	cpu := sysinfo.Processor()
	d := &device{info: backend.Info{
		Name: name, Model: cpu.Model, Host: true, Zeroed: true,
		Target: newTarget(target.PlainGo, cpu.VectorBytes, cpu.FMA),
		Units:  workers, Concurrency: workers, CacheBytes: cpu.CacheBytes,
	}}
	if !compile {
		return d.uncompiled("the program was not built by go tool grain"), nil
	}
	err := ffi.Supported()
	if err != nil {
		return d.uncompiled(err.Error()), nil
	}
	if err = d.findBuilder(); errors.Is(err, jit.ErrNoCC) {
		return d.uncompiled(err.Error()), nil
	} else if err != nil {
		return nil, err
	}
	d.deepStacks = ffi.StackBytes() >= kernelStack
	d.libraries = make(map[string]ffi.Library)
	return d, nil
}

func (d *device) uncompiled(why string) *device {
	d.info.Name += " (uncompiled)"
	d.info.Uncompiled = why
	return d
}

func (d *device) Info() *backend.Info { return &d.info }

// enter keeps compiled code loaded until leave, or says why there is none.
func (d *device) enter() error {
	if d.build == nil {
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
	source string
	entry  ffi.Func
	credit int32 // the pool's memory of how long it takes
}

// creditFor returns what the pool needs to time a launch, or nil if it need not.
func (k *kernel) creditFor(g backend.Grid) *int32 {
	if g.MayRunSerially {
		return &k.credit
	}
	return nil
}

func (*kernel) MaxThreads() int                           { return 1 }
func (*kernel) Resident(threads, shared int) (int, error) { return 1, nil }

func (d *device) Compile(p backend.Program) (backend.Kernel, error) {
	source := p.CSource()
	if err := d.enter(); err != nil {
		return nil, err
	}
	defer d.leave()
	f, err := d.load(source, nil, p.Entry())
	if err != nil {
		return nil, err
	}
	return &kernel{device: d, source: source, entry: f[0]}, nil
}

// Unload implements [backend.Unloader]. A launch has finished when it returns, so there is nothing to wait for.
func (d *device) Unload(k backend.Kernel) {
	if d.enter() != nil {
		return
	}
	defer d.leave()
	key := k.(*kernel).source
	d.mu.Lock()
	defer d.mu.Unlock()
	if lib, ok := d.libraries[key]; ok && lib.Close() == nil { // otherwise Close tries again, and returns the error
		delete(d.libraries, key)
	}
}

// load returns the named functions of source, which stays loaded until it is unloaded or the device is closed.
func (d *device) load(source string, flags []string, names ...string) ([]ffi.Func, error) {
	lib, err := d.library(source, flags)
	if err != nil {
		return nil, err
	}
	funcs := make([]ffi.Func, len(names))
	for i, name := range names {
		if funcs[i], err = lib.Func(name); err != nil {
			return nil, fmt.Errorf("finding %s in compiled code: %w", name, err)
		}
	}
	return funcs, nil
}

func (d *device) library(source string, flags []string) (ffi.Library, error) {
	d.mu.Lock()
	lib, ok := d.libraries[source]
	d.mu.Unlock()
	if ok {
		return lib, nil
	}
	image, err := d.build(source, flags...) // unlocked, so that queues compile side by side
	if err != nil {
		return 0, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if lib, ok = d.libraries[source]; !ok {
		if lib, err = loadImage(source, image); err != nil {
			return 0, err
		}
		d.libraries[source] = lib
	}
	return lib, nil
}

func (d *device) Close() error {
	d.life.Lock()
	defer d.life.Unlock()
	if d.closed.Swap(true) {
		return nil
	}
	if p := d.pool.Load(); p != nil {
		p.stop.Call(p.handle)
	}
	var err error
	for _, lib := range d.libraries {
		err = errors.Join(err, lib.Close())
	}
	d.libraries = nil
	return err
}
