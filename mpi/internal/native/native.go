// Package native finds, loads and calls the system's MPI, through a small C shim that hides its binary interface.
package native

import (
	"slices"
	"time"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend/ffi"
)

// These are also in shim.c.
const (
	shimVersion = 1
	mostTested  = 256
)

// A Tag tells the two kinds of message apart.
type Tag int

const (
	Envelope Tag = iota // small, and received as soon as it is seen
	Part                // held by MPI until [MPI.Receive] gives it a place
)

// A Request is an operation that MPI has started. Its memory must stay on the heap, and alive, until it has finished.
type Request uintptr

// An Arrival is a message that MPI has taken out of its queue.
type Arrival struct {
	Source int
	Tag    Tag
	Bytes  int
	part   uintptr
}

// An MPI is the started library. One goroutine calls it at a time, other than to Pause.
type MPI struct {
	Rank, Size int
	Node       int  // the lowest rank that shares this one's memory
	ReadsCUDA  bool // it says that it takes the addresses of NVIDIA GPUs

	shim
	stopping chan struct{}
	stopped  chan error

	frame    ffi.Frame
	arrival  Arrival
	finished [mostTested]int32
}

// Send starts to send fewer than 2³¹ bytes.
func (m *MPI) Send(data unsafe.Pointer, bytes, to int, tag Tag) Request {
	return Request(m.frame.Call(m.send, uintptr(data), uintptr(bytes), uintptr(to), uintptr(tag)))
}

// Next takes a message from any rank, if there is one. Those of one rank come in the order sent.
// An envelope's bytes are put in envelope, which is on the heap.
func (m *MPI) Next(envelope []byte) (Arrival, bool) {
	found := m.frame.Call(m.next, uintptr(unsafe.Pointer(&m.arrival)), uintptr(unsafe.Pointer(&envelope[0])), uintptr(len(envelope)))
	return m.arrival, found != 0
}

// Receive starts to move a part to data.
func (m *MPI) Receive(data unsafe.Pointer, part Arrival) Request {
	return Request(m.frame.Call(m.receive, uintptr(data), uintptr(part.Bytes), part.part))
}

// Barrier returns a request that finishes once every rank has called Barrier.
func (m *MPI) Barrier() Request { return Request(m.frame.Call(m.barrier)) }

// Test calls done with the index of each request that has finished, and must not be tested again.
// The slice is on the heap.
func (m *MPI) Test(requests []Request, done func(i int)) {
	first := 0
	for batch := range slices.Chunk(requests, mostTested) {
		n := m.frame.Call(m.test, uintptr(unsafe.Pointer(&batch[0])), uintptr(len(batch)), uintptr(unsafe.Pointer(&m.finished)))
		for _, i := range m.finished[:n] {
			done(first + int(i))
		}
		first += len(batch)
	}
}

// UseContext makes every later call start with makeCurrent(context).
func (m *MPI) UseContext(context uintptr, makeCurrent ffi.Func) {
	m.useContext.Call(uintptr(makeCurrent), context)
}

// Pause gives up the core for d, which is under a second, or for 0 to any thread that wants it.
func (m *MPI) Pause(d time.Duration) { m.pause.Call(uintptr(d)) }

// Abort ends every rank, and makes the launcher exit with the status.
func (m *MPI) Abort(status int) { m.abort.Call(uintptr(status)) }

// Stop ends the use of MPI, for good. It may wait for the other ranks to do the same.
func (m *MPI) Stop() error {
	close(m.stopping)
	return <-m.stopped
}
