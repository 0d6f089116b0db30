package grain

import (
	"reflect"
	"sync"

	"github.com/grainhpc/grain/internal/kernel/schedule"
	"github.com/grainhpc/grain/internal/sealed"
)

// A Reducer says how the values of a reduction or scan combine. T may have any size, but holds no pointers.
// The zero Reducer is not valid.
type Reducer[T any] struct {
	sealedReducer[T]
	custom bool // T is the user's choice, and has to be checked
}

type sealedReducer[T any] = sealed.Value[schedule.Reducer[T]]

func reducerOf[T any](r schedule.Reducer[T]) Reducer[T] {
	return Reducer[T]{sealedReducer: sealed.Seal(r)}
}

// core returns r as the schedules know it.
func (r *Reducer[T]) core() *schedule.Reducer[T] { return sealed.Inside(&r.sealedReducer) }

// NewReducer returns the reducer that starts from identity and combines with join, which runs in kernels.
//
// Join must be associative, and for anything but a scan commutative. Identity may be joined any number of times,
// on either side, and must leave the other operand as it is.
func NewReducer[T any](identity T, join func(a, b T) T) Reducer[T] {
	r := reducerOf(schedule.Reducer[T]{Identity: identity})
	r.custom = true
	if join != nil {
		r.core().Op = schedule.JoinFunc[T](join)
	}
	return r
}

// Finally returns r with f applied once to the overall result, in place of any earlier f. It runs in the kernel,
// so [ReduceInto] can leave a norm on the device. [ReduceArray] applies it to each element.
func (r Reducer[T]) Finally(f func(T) T) Reducer[T] {
	r.core().Finally = f
	return r
}

// Identity returns the value that a reduction starts from. Like [Reducer.Join] and [Reducer.Finish], it is for a library
// that writes its own reduction, and it works in kernels.
func (r Reducer[T]) Identity() T { return r.core().Identity }

// Join combines two values. It needs a reducer that passes [Reducer.Check], and panics or fails its kernel with any other.
func (r Reducer[T]) Join(a, b T) T {
	if r.core().Op == nil {
		panic("the reducer has no join: it is the zero Reducer, or ExactSum")
	}
	return r.core().Op.Join(a, b)
}

// Finish turns the join of all values into the result: it applies what [Reducer.Finally] was given, if anything.
func (r Reducer[T]) Finish(total T) T {
	if f := r.core().Finally; f != nil {
		return f(total)
	}
	return total
}

// Check returns an error unless r can join two values of T into a third. The zero Reducer cannot, nor one whose T holds
// pointers, nor [ExactSum], whose partial results are wider than T.
func (r Reducer[T]) Check() error { return r.checkJoin("", "anything that joins two values at a time") }

// elementErrors holds the result of checkElement for each type, since a launch has no time for reflection.
var elementErrors sync.Map

// check returns an error unless r can be launched.
func (r *Reducer[T]) check(label string) error {
	if r.core().Op == nil && r.core().Exact == nil {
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
	if r.core().Exact != nil {
		return schedule.Errorf(label, "ExactSum is for Reduce and ReduceInto, not for %s: use Sum", pattern)
	}
	return r.check(label)
}
