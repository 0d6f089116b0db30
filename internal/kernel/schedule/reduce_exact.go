package schedule

import (
	"github.com/grainhpc/grain/internal/kernel/exact"
	"github.com/grainhpc/grain/internal/kernel/machine"
)

// A Rounder connects a floating-point type T with an exact sum.
type Rounder[T any] interface {
	Widen(x T) float64
	Round(sum exact.Sum) T
}

// ExactOp joins exact sums.
type ExactOp struct{}

// Join returns a + b.
func (ExactOp) Join(a, b exact.Sum) exact.Sum {
	a.Join(&b)
	return a
}

// An exactKernel adds in place, and without lanes, since each value goes to digits that its exponent picks.
type exactKernel[T any] struct {
	reduction[exact.Sum]
	out  Outcome[T]
	body reduceBody[T]
}

func (k exactKernel[T]) Run(t machine.Thread) {
	k.declareBounds()
	k.combiner.Run(t, func(share int) (sum exact.Sum) {
		k.nest.visit(t, share, 0, 1, func(p Point) { sum.Add(k.out.Exact.Widen(machine.Call(0, &k.body, p))) })
		return sum
	}, func(sum exact.Sum) { k.out.Deliver(k.out.Exact.Round(sum)) })
}
