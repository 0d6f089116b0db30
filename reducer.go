package grain

import (
	"reflect"
	"sync"

	"github.com/grainhpc/grain/internal/kernel/schedule"
)

// A Reducer says how the values of a reduction or scan combine. T may have any size, but holds no pointers.
// The zero Reducer is not valid.
type Reducer[T any] struct {
	r      schedule.Reducer[T]
	custom bool // T is the user's choice, and has to be checked
}

// NewReducer returns the reducer that starts from identity and combines with join, which runs in kernels.
//
// Join must be associative, and for anything but a scan commutative. Identity may be joined any number of times,
// on either side, and must leave the other operand as it is.
func NewReducer[T any](identity T, join func(a, b T) T) Reducer[T] {
	r := Reducer[T]{r: schedule.Reducer[T]{Identity: identity}, custom: true}
	if join != nil {
		r.r.Op = schedule.JoinFunc[T](join)
	}
	return r
}

// Finally returns r with f applied once to the overall result, in place of any earlier f. It runs in the kernel,
// so [ReduceInto] can leave a norm on the device. [ReduceArray] applies it to each element.
func (r Reducer[T]) Finally(f func(T) T) Reducer[T] {
	r.r.Finally = f
	return r
}

// elementErrors holds the result of checkElement for each type, since a launch has no time for reflection.
var elementErrors sync.Map

// check returns an error unless r can be launched.
func (r *Reducer[T]) check(label string) error {
	if r.r.Op == nil && r.r.Exact == nil {
		return schedule.Errorf(label, "the reducer has no join: use Sum, another built-in reducer, or NewReducer")
	}
	if !r.custom {
		return nil
	}
	verdict, known := elementErrors.Load(reflect.TypeFor[T]())
	if !known {
		verdict = checkElement[T]()
		elementErrors.Store(reflect.TypeFor[T](), verdict)
	}
	if err, bad := verdict.(error); bad {
		return schedule.Errorf(label, "the reducer: %w", err)
	}
	return nil
}

// checkJoin is check for a pattern that keeps its partial results as values of T.
func (r *Reducer[T]) checkJoin(label, pattern string) error {
	if r.r.Exact != nil {
		return schedule.Errorf(label, "ExactSum is for Reduce and ReduceInto, not for %s: use Sum", pattern)
	}
	return r.check(label)
}
