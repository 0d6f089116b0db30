package grain

import (
	"bytes"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
)

// A function that Record calls can still reach other spaces, through its variables and through any view's Download.
// That work would run at once, ahead of the launches recorded before it, and would silently be left out of the replays.
// Other goroutines may do such work, so the mistake can be told only by which goroutine makes it.

var errInsideRecord = errors.New("grain: inside Record, only the space that it passes can be used, and nothing can be read back: no launch has run yet")

// describing holds the goroutines that are inside such a function.
var describing struct {
	count      atomic.Int64
	goroutines sync.Map
}

// describeLaunches calls f with recorder, and meanwhile keeps this goroutine from other spaces.
func describeLaunches(recorder *Space, f func(*Space) error) error {
	id := goroutine()
	describing.goroutines.Store(id, nil)
	describing.count.Add(1)
	defer describing.count.Add(-1)
	defer describing.goroutines.Delete(id)
	return f(recorder)
}

// outsideRecord returns an error if this goroutine is in describeLaunches. While none is, it costs one load.
func outsideRecord() error {
	if describing.count.Load() > 0 {
		if _, inside := describing.goroutines.Load(goroutine()); inside {
			return errInsideRecord
		}
	}
	return nil
}

// goroutine returns the calling goroutine's number, from the heading of its trace: "goroutine 7 [running]:".
func goroutine() string {
	var trace [40]byte
	return string(bytes.Fields(trace[:runtime.Stack(trace[:], false)])[1])
}
