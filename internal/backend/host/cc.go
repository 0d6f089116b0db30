package host

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/ffi"
	"github.com/grainhpc/grain/internal/backend/jit"
)

// The files named cc*.go and the folder pool are the path through the system's C compiler. The rest of the package knows only openCC.

// kernelStack is the stack that a thread needs to run kernels: 1 MiB for their locals, and as much to spare.
const kernelStack = 2 << 20

// A ccDevice has a device's memory, but kernels that are compiled from C, and a pool of C threads.
type ccDevice struct {
	*device
	build      builder
	deepStacks bool // Go's own threads can run kernels

	starting sync.Mutex
	threads  atomic.Pointer[pool]

	libraries map[string]ffi.Library // by source, under mu
}

// openCC returns base with kernels, or uncompiled if there is neither a C compiler nor a bundle.
func openCC(base *device) (backend.Device, error) {
	if err := ffi.Supported(); err != nil {
		return base.uncompiled(err.Error()), nil
	}
	d := &ccDevice{device: base, libraries: map[string]ffi.Library{}}
	if err := d.findBuilder(); errors.Is(err, jit.ErrNoCC) {
		return base.uncompiled(err.Error()), nil
	} else if err != nil {
		return nil, err
	}
	d.deepStacks = ffi.StackBytes() >= kernelStack
	return d, nil
}

type ccKernel struct {
	device *ccDevice
	source string
	entry  ffi.Func
	credit int32 // the pool's memory of how long it takes
}

// creditFor returns what the pool needs to time a launch, or nil if it need not.
func (k *ccKernel) creditFor(g backend.Grid) *int32 {
	if g.MayRunSerially {
		return &k.credit
	}
	return nil
}

func (*ccKernel) MaxThreads() int                           { return 1 }
func (*ccKernel) Resident(threads, shared int) (int, error) { return 1, nil }

func (d *ccDevice) Compile(p backend.Program) (backend.Kernel, error) {
	source := p.CSource()
	if err := d.enter(); err != nil {
		return nil, err
	}
	defer d.leave()
	f, err := d.load(source, nil, p.Entry())
	if err != nil {
		return nil, err
	}
	return &ccKernel{device: d, source: source, entry: f[0]}, nil
}

// Unload implements [backend.Unloader]. A launch has finished when it returns, so there is nothing to wait for.
func (d *ccDevice) Unload(k backend.Kernel) {
	if d.enter() != nil {
		return
	}
	defer d.leave()
	key := k.(*ccKernel).source
	d.mu.Lock()
	defer d.mu.Unlock()
	if lib, ok := d.libraries[key]; ok && lib.Close() == nil { // otherwise Close tries again, and returns the error
		delete(d.libraries, key)
	}
}

// load returns the named functions of source, which stays loaded until it is unloaded or the device is closed.
func (d *ccDevice) load(source string, flags []string, names ...string) ([]ffi.Func, error) {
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

func (d *ccDevice) library(source string, flags []string) (ffi.Library, error) {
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

func (d *ccDevice) Close() error {
	d.life.Lock()
	defer d.life.Unlock()
	if d.closed.Swap(true) {
		return nil
	}
	if p := d.threads.Load(); p != nil {
		p.stop.Call(p.handle)
	}
	var err error
	for _, lib := range d.libraries {
		err = errors.Join(err, lib.Close())
	}
	d.libraries = nil
	return err
}
