package host

import (
	_ "embed"
	"fmt"
	"syscall"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend/ffi"
)

//go:embed pool/pool.c
var poolSource string

var poolFlags = []string{"-pthread"}

// A pool is the C threads that run a device's launches.
type pool struct {
	handle            uintptr
	run, replay, stop ffi.Func
}

// workers returns the device's pool, and starts it on first need. The caller has entered the device.
func (d *ccDevice) workers() (*pool, error) {
	if p := d.threads.Load(); p != nil {
		return p, nil
	}
	d.starting.Lock()
	defer d.starting.Unlock()
	if p := d.threads.Load(); p != nil {
		return p, nil
	}
	f, err := d.load(poolSource, poolFlags, "grain_pool_start", "grain_pool_run", "grain_pool_replay", "grain_pool_stop")
	if err != nil {
		return nil, fmt.Errorf("building the thread pool: %w", err)
	}
	start, p := f[0], &pool{run: f[1], replay: f[2], stop: f[3]}
	var callersHelp uintptr
	if d.deepStacks {
		callersHelp = 1
	}
	if errno := int32(start.Call(uintptr(unsafe.Pointer(&p.handle)), uintptr(d.info.Units), callersHelp)); errno != 0 {
		return nil, fmt.Errorf("starting %d threads: %w", d.info.Units, syscall.Errno(errno))
	}
	d.threads.Store(p)
	return p, nil
}

// Started implements [backend.Starter].
func (d *ccDevice) Started(groups int, inGraph bool) bool {
	return d.threads.Load() != nil || groups <= 0 || !inGraph && d.runsOnCaller(groups)
}

// Start builds and starts the pool.
func (d *ccDevice) Start() error {
	if err := d.enter(); err != nil {
		return err
	}
	defer d.leave()
	_, err := d.workers()
	return err
}

// runsOnCaller reports whether a launch needs no pool.
func (d *ccDevice) runsOnCaller(groups int) bool {
	return d.deepStacks && (groups == 1 || d.info.Units == 1)
}
