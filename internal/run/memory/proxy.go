package memory

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/run/ledger"
)

// A Proxy looks after a block that stands in for other memory: one side of a dual view, or a scatter's private copies.
type Proxy interface {
	// Touch is called before a stream queues work that reads b or may write it, and may refuse that work. The caller holds the stream.
	Touch(by Stream, b *Block, write bool) error
	// Account returns the access to the memory that the program sees, given an access to b.
	Account(b *Block, a ledger.Access) ledger.Access
}

// A Stream is what a [Proxy] needs of the streams that touch its blocks.
type Stream interface {
	// Transfer copies n bytes between the host and the device, whatever has failed, and waits. Profiles give the copy the name.
	// The caller holds the stream.
	Transfer(name string, dst, src unsafe.Pointer, n int, dir backend.Direction) error
	// Await takes the stream and waits for its work. If report is set, it also returns the stream's failure.
	Await(report bool) error
	// SeenClosed reports whether the stream is closed, if that can be seen without waiting.
	SeenClosed() bool
}
