package grain

import (
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
)

// A function that Record calls can still reach other spaces, through its variables and through any view's Download.
// That work would run at once, ahead of the launches recorded before it, and would silently be left out of the replays.
// Other goroutines may do such work, so the mistake is told by its callers: one of them is callRecorded.

var errInsideRecord = errors.New("grain: inside Record, only the space that it passes can be used, and nothing can be read back: no launch has run yet")

var (
	recordedCalls  atomic.Int64   // how many calls of callRecorded are in progress
	recordedReturn atomic.Uintptr // the address in callRecorded at which they go on afterwards
)

// callRecorded calls f with recorder, and meanwhile keeps f and what it calls from other spaces.
//
//go:noinline
func callRecorded(recorder *Space, f func(*Space) error) error {
	recordedCalls.Add(1)
	defer recordedCalls.Add(-1)
	return markAndCall(recorder, f)
}

//go:noinline
func markAndCall(recorder *Space, f func(*Space) error) error {
	var caller [1]uintptr
	runtime.Callers(2, caller[:])
	recordedReturn.Store(caller[0])
	return f(recorder)
}

// outsideRecord returns an error if callRecorded is among its callers. While no goroutine is in that, it costs one load.
func outsideRecord() error {
	if recordedCalls.Load() > 0 && hasCaller(recordedReturn.Load()) {
		return errInsideRecord
	}
	return nil
}

// hasCaller reports whether a return address is on the goroutine's stack.
func hasCaller(address uintptr) bool {
	for stack := make([]uintptr, 64); ; stack = make([]uintptr, 4*len(stack)) {
		n := runtime.Callers(2, stack)
		if found := slices.Contains(stack[:n], address); found || n < len(stack) {
			return found
		}
	}
}
