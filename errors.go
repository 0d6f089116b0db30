package grain

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/run/fault"
)

// A KernelError is a failure inside a kernel: an index out of range, a division by zero, a nil pointer, a panic,
// or the use of a view that the kernel's space cannot reach. It is returned as a *KernelError, and the space stays usable.
//
// File and Line say where the user's code failed, and Kernel and View are labels. After a failed bounds check, Index
// and Extent have one entry for each dimension, and so has Lower if the view has lower bounds. Reason says in words what went wrong.
// Where the space check finds two accesses or barriers at odds, Other has the File and Line of the earlier one.
//
// Host code that misuses a view panics with a *KernelError too.
type KernelError = fault.Error

// ErrOutOfMemory is wrapped by the error of an allocation that does not fit, even after a collection.
var ErrOutOfMemory = backend.ErrOutOfMemory
