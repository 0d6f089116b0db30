package schedule

import (
	"github.com/grainhpc/grain/internal/kernel/exact"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/launch"
)

// The user's functions and joins are interfaces rather than funcs, because a func type or an empty struct
// converts to an interface for free, where a closure that adapts another would be allocated.

// An Action is the body of a For.
type Action interface{ Do(p Point) }

// A Value is the body of a Reduce.
type Value[T any] interface{ At(p Point) T }

// A Contribution is the body of a ReduceArray.
type Contribution[T any] interface{ Into(p Point, acc []T) }

// An Op is an associative operation.
type Op[T any] interface{ Join(a, b T) T }

// A Reducer says how values combine.
type Reducer[T any] struct {
	Identity T
	Op       Op[T]
	Finally  func(T) T // may be nil

	// Native says that Atomic does what Op does, if T is a word.
	Native bool
	Atomic machine.AtomicOp

	// Exact is set, and Op is not, for a sum without rounding.
	Exact Rounder[T]
}

// Whether a pattern may swap the operands of a join.
const commutative, inOrder = true, false

// join is the Op's, for a pattern's newest value b. A strict target examines it there.
func (r *Reducer[T]) join(a, b T, commutes bool) T {
	if machine.Strict() {
		examine(r, a, b, commutes)
	}
	return r.Op.Join(a, b)
}

// finish turns the join of all values into the result.
func (r *Reducer[T]) finish(v T) T {
	if r.Finally != nil {
		return r.Finally(v)
	}
	return v
}

// A joinBody is never called. It lets a schedule weigh a user's join, which the kernel has inlined in several places.
type joinBody[T any] struct{ op Op[T] }

func (b joinBody[T]) Run(operands [2]T) T { return b.op.Join(operands[0], operands[1]) }

// addJoin adds the cost of a join to the profile of a point.
func (r *Reducer[T]) addJoin(s *launch.Batch, p *launch.Profile) error {
	switch {
	case r.Exact != nil:
		p.Cost += exact.AddCost
	case r.Native:
		p.Cost++
	default:
		join, err := launch.Inspect(s, nil, 1, &joinBody[T]{r.Op})
		if err != nil {
			return err
		}
		p.Include(&join.Profile)
	}
	return nil
}
