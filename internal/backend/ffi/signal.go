package ffi

import (
	"runtime"
	"sync"
	"unsafe"
)

// signals holds the handlers as they were before the calls of KeepSignals that are in progress.
var signals struct {
	sync.Mutex
	callers int
	saved   [32][32]uint64 // by signal, more room than any struct sigaction needs
}

var sigaction = sync.OnceValues(func() (Func, error) {
	libc, err := Open("libc.so.6")
	if err != nil {
		return 0, err
	}
	return libc.Func("sigaction")
})

// KeepSignals calls f, and then puts the process's signal handlers back as they were. A library that saves and
// restores them with signal loses their SA_ONSTACK, without which Go's handlers end the program.
func KeepSignals(f func()) error {
	if runtime.GOOS == "windows" { // which has no signals
		f()
		return nil
	}
	action, err := sigaction()
	if err != nil {
		return err
	}
	signals.Lock()
	if signals.callers++; signals.callers == 1 {
		for n := 1; n < len(signals.saved); n++ {
			action.Call(uintptr(n), 0, uintptr(unsafe.Pointer(&signals.saved[n])))
		}
	}
	signals.Unlock()
	f()
	signals.Lock()
	defer signals.Unlock()
	signals.callers--
	for n := 1; n < len(signals.saved); n++ {
		action.Call(uintptr(n), uintptr(unsafe.Pointer(&signals.saved[n])), 0) // it refuses SIGKILL and SIGSTOP, harmlessly
	}
	return nil
}
