package machine

// The functions of this file give the body of a ReduceArray its acc.

// RequireJoins refuses the launch unless body does nothing with its argument but join values into its elements.
// Join sets element 0 of its own to the reducer's join of elements 0 and 1. Neither function runs.
//
//grain:intrinsic
func RequireJoins[T any](identity T, join, body func(acc []T)) {}

// Accumulators runs f, which joins values into acc, without touching the memory of acc. Inside f, reading an element
// gives identity, and writing v to element i calls join(i, A(v)). T and A are numbers. It is not for plain Go.
//
//grain:intrinsic
func Accumulators[T, A any](acc []T, identity T, join func(i int, v A), f func(acc []T)) {
	panic("grain: Accumulators ran as plain Go")
}

// OneCopy runs f on acc, which is the caller's own. Inside [Together], all the lanes read the acc of the first, which does their stores.
//
//grain:intrinsic
func OneCopy[T any](acc []T, f func(acc []T)) { f(acc) }
