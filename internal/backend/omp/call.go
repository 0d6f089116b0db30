package omp

import (
	"runtime"
	"sync"

	"github.com/grainhpc/grain/internal/backend/ffi"
)

// call calls a C function as part of the device's work. The caller keeps what args point to on the heap, and alive.
//
// For a CPU, the run time keeps a pool of threads for each thread that calls it, so one thread makes all the calls.
// A GPU has no such pools, and waking that thread would take as long as a launch.
func (d *device) call(f ffi.Func, args ...uintptr) uintptr {
	if d.info.Target.CPUThreads {
		return submit(nil, f, args)
	}
	return d.caller.Call(f, args...)
}

var runtimeThread struct {
	sync.Mutex
	start       sync.Once
	asked, done chan struct{}

	run    func() // or else
	f      ffi.Func
	args   []uintptr
	result uintptr
}

func serve() {
	t := &runtimeThread
	t.asked, t.done = make(chan struct{}), make(chan struct{})
	go func() {
		runtime.LockOSThread()
		var frame ffi.Frame
		for range t.asked {
			if t.run != nil {
				t.run()
			} else {
				t.result = frame.Call(t.f, t.args...)
			}
			t.done <- struct{}{}
		}
	}()
}

func onRuntimeThread(run func()) { submit(run, 0, nil) }

func submit(run func(), f ffi.Func, args []uintptr) uintptr {
	t := &runtimeThread
	t.Lock()
	defer t.Unlock()
	t.start.Do(serve)
	t.run, t.f, t.args = run, f, append(t.args[:0], args...)
	t.asked <- struct{}{}
	<-t.done
	return t.result
}
