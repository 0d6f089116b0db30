package schedule

import (
	"github.com/grainhpc/grain/internal/kernel/exact"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/launch"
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

func reduceExactly[T any](s *launch.Batch, l *Loop, p *launch.Profile, points int, out *Outcome[T], body Value[T]) error {
	p.Cost += exact.AddCost
	k := exactKernel[T]{out: *out, body: body}
	grid, err := k.plan(s, l, p, points, ExactOp{}, unlimited)
	if err != nil {
		return err
	}
	return launch.Run(s, l.Label, &k, grid)
}

// An exactKernel adds in place, and without lanes, since each value goes to digits that its exponent picks.
type exactKernel[T any] struct {
	reduction[exact.Sum]
	out  Outcome[T]
	body Value[T]
}

func (k exactKernel[T]) Run(t machine.Thread) {
	k.declareBounds()
	k.combiner.Run(t, func(share int) (sum exact.Sum) {
		k.nest.visit(t, share, 0, 1, func(p Point) { sum.Add(k.out.Exact.Widen(k.body.At(p))) })
		return sum
	}, func(sum exact.Sum) { k.out.Deliver(k.out.Exact.Round(sum)) })
}
