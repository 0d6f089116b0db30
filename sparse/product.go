package sparse

import (
	"errors"
	"fmt"

	"github.com/grainhpc/grain"
)

// Mul sets y to A·x. It is queued on s, which has the memory of a. The vectors may be strided, and may not overlap.
//
// If the matrix has rows that are cut into pieces, it takes a temporary from the pool of s.
func (a *Matrix[T]) Mul(s *grain.Space, y, x grain.View1[T]) error {
	if err := a.checkVectors(y, x); err != nil {
		return err
	}
	return multiply(s, a, x, func(i int, sum T) { y.Set(i, sum) })
}

// MulAdd is [Matrix.Mul] that sets y to alpha·A·x + beta·y. If beta is 0, y is not read.
func (a *Matrix[T]) MulAdd(s *grain.Space, y grain.View1[T], alpha T, x grain.View1[T], beta T) error {
	if err := a.checkVectors(y, x); err != nil {
		return err
	}
	return multiply(s, a, x, func(i int, sum T) {
		if sum *= alpha; beta != 0 {
			sum += beta * y.At(i)
		}
		y.Set(i, sum)
	})
}

func (a *Matrix[T]) checkVectors(y, x grain.View1[T]) error {
	if y.Len() != a.rows || x.Len() != a.cols {
		return fmt.Errorf("sparse: the matrix is %d × %d, but y has length %d and x has length %d", a.rows, a.cols, y.Len(), x.Len())
	}
	if grain.WindowOf(y).Overlaps(grain.WindowOf(x)) {
		return errors.New("sparse: y overlaps x")
	}
	return nil
}

// multiply calls store once for each row, with its product with x.
func multiply[T Value](s *grain.Space, a *Matrix[T], x grain.View1[T], store func(i int, sum T)) error {
	if a.rows == 0 {
		return nil
	}
	start, col, values, longest := a.start, a.col, a.values, a.plan.longest
	term := func(k int) T { return values.At(k) * x.At(int(col.At(k))) }
	var err error
	if a.plan.lanes == 0 {
		err = a.eachRow(s, func(i int) {
			if lo, hi := start(i), start(i+1); hi-lo <= longest {
				var sum T
				for k := lo; k < hi; k++ {
					sum += term(k)
				}
				store(i, sum)
			}
		})
	} else {
		err = eachOnLanes(s, "sparse.Mul by teams", a.rows, a.plan.lanes, func(t grain.Team, i int) {
			if lo, hi := start(i), start(i+1); hi-lo <= longest {
				store(i, sumOnLanes(t, span{lo, hi}, term))
			}
		})
	}
	if err != nil || a.plan.longRows.Len() == 0 {
		return err
	}
	return multiplyLongRows(s, &a.plan, term, store)
}

// multiplyLongRows adds each piece, and then each row's pieces. Atomics would save a launch, but their bits do not repeat.
func multiplyLongRows[T Value](s *grain.Space, p *plan, term func(k int) T, store func(i int, sum T)) error {
	pieces, longRows := p.pieces, p.longRows
	partial, release, err := grain.NewTemporary[T](s, "sparse partial sums", pieces.Len())
	if err != nil {
		return err
	}
	defer release()
	err = eachOnLanes(s, "sparse.Mul pieces", pieces.Len(), maxLanes, func(t grain.Team, k int) {
		partial.Set(k, sumOnLanes(t, pieces.At(k), term))
	})
	if err != nil {
		return err
	}
	return eachOnLanes(s, "sparse.Mul long rows", longRows.Len(), maxLanes, func(t grain.Team, k int) {
		long := longRows.At(k)
		store(long.row, sumOnLanes(t, long.pieces, partial.At))
	})
}

// eachRow gives each row to one thread.
func (p *pattern) eachRow(s *grain.Space, f func(i int)) error {
	const label = "sparse.Mul by rows"
	blocks := p.plan.blocks
	if blocks.Len() == 0 {
		return grain.For(s, grain.Range(0, p.rows).Label(label), f)
	}
	return grain.For(s, grain.Teams(blocks.Len()-1, 1).Label(label), func(t grain.Team) {
		b := t.LeagueRank()
		for i, end := int(blocks.At(b)), int(blocks.At(b+1)); i < end; i++ {
			f(i)
		}
	})
}

// eachOnLanes gives each of n items to a thread with the given lanes.
func eachOnLanes(s *grain.Space, label string, n, lanes int, f func(t grain.Team, i int)) error {
	each := teamThreads / lanes
	return grain.For(s, grain.Teams((n+each-1)/each, grain.Auto).Lanes(lanes).Label(label), func(t grain.Team) {
		first := t.LeagueRank() * each
		for i := range t.ThreadRange(first, min(first+each, n)).All() {
			f(t, i)
		}
	})
}

func sumOnLanes[T Value](t grain.Team, over span, term func(k int) T) T {
	return grain.NestedReduce(t.VectorRange(over.lo, over.hi), grain.Sum[T](), term)
}
