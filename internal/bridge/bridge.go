// Package bridge gives the libraries of this module what package grain does not export.
// Package grain sets the functions. It imports this package, so a space is an any here, and holds a *grain.Space.
package bridge

import (
	"sync/atomic"

	"github.com/grainhpc/grain/internal/compile/target"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/stream"
)

var (
	// Home returns the space that works on w when the caller names none, which may be a nil *grain.Space,
	// or an error if the memory behind w is gone, or if the caller is inside grain.Record.
	Home func(w strided.Window) (space any, err error)

	// Copy is grain.Copy for windows.
	Copy func(space any, dst, src strided.Window) error

	// Heap returns n undefined bytes of the host's memory, aligned for any element, or grain.ErrOutOfMemory.
	Heap func(label string, n int) (strided.Window, error)

	// Streams returns the stream of an open space, and that of the space that Open returned for its device, which is the last to be closed.
	Streams func(space any) (own, root *stream.Stream)

	// Target returns what the machine behind a space can do.
	Target func(space any) *target.Target

	// Records reports whether a space is the one that grain.Record passes to its function.
	Records func(space any) bool

	// Temporary returns n undefined elements on a space, which may be recording. The caller calls done when it has queued their last use.
	Temporary func(space any, label string, size, n int) (w strided.Window, done func(), err error)

	// Reducer returns the *schedule.Reducer[T] inside a *grain.Reducer[T], and an error unless it can be launched.
	Reducer func(r any) (inside any, err error)
)

// NodeRank is this process's number among those that share the machine's devices.
// A space whose name has no number is opened on that device, modulo the number of devices.
var NodeRank atomic.Int64
