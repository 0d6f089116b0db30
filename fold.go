package grain

import "github.com/grainhpc/grain/internal/kernel/schedule"

// Fold joins body(lo) to body(hi-1) in an order that grain chooses, and applies the reducer's Finally. It takes the place of a loop
// inside a kernel, such as the sum of the forces on one particle, and can also be called as plain Go. If lo is not below hi,
// there are no values.
//
// A plain loop adds in the order in which it is written. Fold can spread its values over a CPU's vector registers, or over
// several threads of a GPU where a [For] has too few points to fill it. So the join must be associative and commutative,
// and the calls of body run in parallel: they may not assign to a variable outside body, or touch what another writes
// other than atomically. Nor may they use a team's ranges or collectives.
//
// The result has the same bits in every run of a launch on one space and machine, for any number of the host's threads.
func Fold[T any](lo, hi int, r Reducer[T], body func(i int) T) T {
	return schedule.Fold(lo, hi, r.core(), body)
}
