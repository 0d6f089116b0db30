package container

import (
	"fmt"
	"reflect"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/stream"
	"github.com/grainhpc/grain/internal/sealed"
)

// An OverflowError says that kernels tried to put more into a [Map] or a [Buffer] than it had room for.
// The container still holds all that it accepted.
type OverflowError struct {
	Label    string // the container's
	Capacity int    // what its Cap was
	Needed   int    // room for what it holds and what it refused; for a Map that counts each refusal as another key, and no deleted one
}

// Error names the container, its capacity, and the room that it needs.
func (e *OverflowError) Error() string {
	if e.Needed <= e.Capacity {
		return errorf(e.Label, "deleted keys have used up its capacity of %d: Grow frees their room", e.Capacity).Error()
	}
	return errorf(e.Label, "it overflowed its capacity of %d, and needs room for %d", e.Capacity, e.Needed).Error()
}

// failed reports whether err is an error other than an overflow, which comes with a result.
func failed(err error) bool {
	_, overflowed := err.(*OverflowError)
	return err != nil && !overflowed
}

// errorf returns an error about the container with that label.
func errorf(label, format string, args ...any) error {
	if label == "" {
		return fmt.Errorf("container: "+format, args...)
	}
	return fmt.Errorf("container %q: %w", label, fmt.Errorf(format, args...))
}

// maxLength is more than any memory holds, and leaves room to round a length up.
const maxLength = 1 << 60

// checkLength refuses a length or a capacity, as what says, that no container can have.
func checkLength(label, what string, n int) error {
	switch {
	case n < 0:
		return errorf(label, "the %s %d is negative", what, n)
	case n > maxLength:
		return errorf(label, "the %s %d is too large: %w", what, n, grain.ErrOutOfMemory)
	}
	return nil
}

// home returns the space on which the methods that wait work, given one of a container's views. It is nil for the zero view.
func home[T any](v grain.View1[T]) *grain.Space {
	s, _ := grain.WindowOf(v).Home() // the work itself reports memory that is gone
	return s
}

// readAlso returns err, from the read of one of a container's views. If that is a failure that spoiled v too, it counts
// as the first read of v, so that a container returns a failure once, as a view does.
func readAlso[T any](v grain.View[T], err error) error {
	return stream.Acknowledge(stream.Reading(windowOf(v)), err)
}

// checkElement refuses a T that a view could not hold.
func checkElement[T any](label string) error {
	if err := strided.CheckElement(reflect.TypeFor[T]()); err != nil {
		return errorf(label, "%w", err)
	}
	return nil
}

// windowOf returns the window of a view, as this module's packages know it.
func windowOf[V grain.View[T], T any](v V) strided.Window { return sealed.Open(grain.WindowOf(v)) }
