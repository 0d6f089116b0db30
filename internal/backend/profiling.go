package backend

import "time"

// A TimedQueue is a queue whose device can say when it reached a point in its work.
type TimedQueue interface {
	// NewClock returns a clock that is set to the host's. It may wait for the queue.
	NewClock() (Clock, error)
}

// A Clock is used by whoever uses its queue, and is closed before it.
type Clock interface {
	// Stamp queues a reading of the device's time.
	Stamp() error
	// Next waits for the oldest reading that it has not returned. Even if it fails, the reading is used up.
	Next() (time.Time, error)
	Close() error
}

// A Stopwatch is a queue that can time one stretch of its work at a time, and never waits to do so.
type Stopwatch interface {
	// StartTiming and StopTiming queue the two ends of the stretch.
	StartTiming() error
	StopTiming() error
	// Elapsed returns the device's time for the last stretch, if that has ended.
	Elapsed() (took time.Duration, ended bool)
}

// A LazyQueue is a queue that leaves some setting up to the first launch that needs it, which a profile must not
// take for the kernel's time.
type LazyQueue interface {
	// Setup returns a function that does now what Launch would do first, or nil if there is no such work.
	Setup(k Kernel, g Grid, args []byte) func() error
}
