package native

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"
)

// SelfTest checks that this process can run machine code. The error wraps [ErrUnavailable] if the system or the build
// does not allow that. Any other says that Go's runtime is not as the package assumes.
func SelfTest() error {
	if !supported {
		return fmt.Errorf("%w: grain generates none for %s/%s", ErrUnavailable, runtime.GOOS, runtime.GOARCH)
	}
	if countersCallRaceDetector() {
		return fmt.Errorf("%w: the program was built with -race, and with coverage of grain's own packages", ErrUnavailable)
	}
	k, err := Load("\x00", 0, "", false)
	if err != nil {
		return err
	}
	return errors.Join(k.Unload(), testRuntime())
}

var testRuntime = sync.OnceValue(stopsTheWorld)

// stopsTheWorld checks that the world can stop while a goroutine runs machine code on another stack, and that it then comes back.
//
// One probe may fail by chance: if the collector begins to stop the world just as a goroutine enters a system call, the runtime can miss that,
// and waits for the call to return. So the first probes give up soon.
func stopsTheWorld() error {
	t, err := newThread()
	if err != nil {
		return err
	}
	for patience := 2 * time.Millisecond; patience <= 20*time.Second; patience *= 10 {
		if p := (&probe{patience: patience}); p.passes(t) {
			return t.free()
		}
	}
	return errors.Join(fmt.Errorf("the runtime of %s waits for machine code to return: update grain", runtime.Version()), t.free())
}

// A probe is a task that calls the routine yield, as if it were a kernel, until it is released.
type probe struct {
	patience          time.Duration
	entered, released uint32
	gaveUp            bool
}

// passes reports whether the world has stopped and started while t did p.
func (p *probe) passes(t *thread) bool {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		t.leaveGo(p, passing)
	}()
	for load(&p.entered) == 0 {
		runtime.Gosched()
	}
	runtime.ReadMemStats(new(runtime.MemStats)) // which stops the world
	store(&p.released, 1)
	<-ended
	return !p.gaveUp
}

//go:nosplit
//go:norace
func (p *probe) do(t *thread) {
	const longestCall = 20 * time.Microsecond
	k := Kernel{entry: yieldEntry}
	store(&p.entered, 1)
	// The clock goes on while a debugger holds the process, so it is not the only measure.
	for start, calls := now(), time.Duration(0); calls*longestCall < p.patience || now()-start < int64(p.patience); calls++ {
		t.call(&k, 0, 0, 0)
		if load(&p.released) != 0 {
			return
		}
	}
	p.gaveUp = true
}
