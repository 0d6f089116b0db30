// Package memory keeps track of the allocations behind views: whose they are, and whether they are still there.
package memory

import (
	"sync"
	"sync/atomic"

	"github.com/grainhpc/grain/internal/backend"
)

// An Arena is the memory of one opened device, which all its streams share.
type Arena struct {
	Device backend.Device

	// Use is held for reading from the moment that work checks its blocks until it is queued,
	// and for writing to free a block or close the arena.
	Use    sync.RWMutex
	closed atomic.Bool
}

// A Block is one allocation, shared by every view of it.
type Block struct {
	Label string
	Arena *Arena // nil for memory that the caller wrapped
	Host  bool   // host code may touch it
	freed atomic.Bool
}

// Check returns an error, with the label and both spaces, unless kernels on a may touch b.
// A nil arena stands for host code. A nil block is that of a zero view or of scratch, and passes.
func (b *Block) Check(a *Arena) error {
	panic("unimplemented")
}

// Name returns the label of b, which may be nil.
func (b *Block) Name() string {
	if b == nil {
		return ""
	}
	return b.Label
}
