package algo

import (
	"cmp"

	"github.com/grainhpc/grain"
)

// Count returns how many elements of v equal x.
func Count[T comparable](s *grain.Space, v grain.View1[T], x T) (int, error) {
	return count(s, "algo.Count", v.Len(), func(i int) bool { return v.At(i) == x })
}

// CountFunc returns how many elements of v satisfy f.
func CountFunc[T any](s *grain.Space, v grain.View1[T], f func(T) bool) (int, error) {
	const op = "algo.CountFunc"
	if err := needFunc(op, "f", f == nil); err != nil {
		return 0, err
	}
	return count(s, op, v.Len(), func(i int) bool { return f(v.At(i)) })
}

// Index returns the index of the first element of v that equals x, or -1. It reads all of v, wherever that is.
func Index[T comparable](s *grain.Space, v grain.View1[T], x T) (int, error) {
	return firstIndex(s, "algo.Index", v.Len(), func(i int) bool { return v.At(i) == x })
}

// IndexFunc is like [Index], for the first element that satisfies f.
func IndexFunc[T any](s *grain.Space, v grain.View1[T], f func(T) bool) (int, error) {
	const op = "algo.IndexFunc"
	if err := needFunc(op, "f", f == nil); err != nil {
		return -1, err
	}
	return firstIndex(s, op, v.Len(), func(i int) bool { return f(v.At(i)) })
}

// Contains reports whether some element of v equals x.
func Contains[T comparable](s *grain.Space, v grain.View1[T], x T) (bool, error) {
	i, err := Index(s, v, x)
	return i >= 0, err
}

// ContainsFunc reports whether some element of v satisfies f.
func ContainsFunc[T any](s *grain.Space, v grain.View1[T], f func(T) bool) (bool, error) {
	i, err := IndexFunc(s, v, f)
	return i >= 0, err
}

// Equal reports whether a and b have the same length and equal elements. A NaN equals nothing.
func Equal[T comparable](s *grain.Space, a, b grain.View1[T]) (bool, error) {
	return equalBy(s, "algo.Equal", a, b, func(x, y T) bool { return x == y })
}

// EqualFunc is like [Equal], but compares the elements with eq.
func EqualFunc[A, B any](s *grain.Space, a grain.View1[A], b grain.View1[B], eq func(A, B) bool) (bool, error) {
	return equalBy(s, "algo.EqualFunc", a, b, eq)
}

func equalBy[A, B any](s *grain.Space, op string, a grain.View1[A], b grain.View1[B], eq func(A, B) bool) (bool, error) {
	if err := needFunc(op, "eq", eq == nil); err != nil {
		return false, err
	}
	if a.Len() != b.Len() {
		return false, s.Fence()
	}
	return grain.Reduce(s, a.Range().Label(op), grain.All(), func(i int) bool { return eq(a.At(i), b.At(i)) })
}

// IsSorted reports whether v ascends as [cmp.Compare] orders, with NaNs first.
func IsSorted[T cmp.Ordered](s *grain.Space, v grain.View1[T]) (bool, error) {
	return ascends(s, "algo.IsSorted", v, func(a, b T) bool { return cmp.Less(a, b) })
}

// IsSortedFunc reports whether v ascends as cmp orders.
func IsSortedFunc[T any](s *grain.Space, v grain.View1[T], cmp func(a, b T) int) (bool, error) {
	const op = "algo.IsSortedFunc"
	if err := needFunc(op, "cmp", cmp == nil); err != nil {
		return false, err
	}
	return ascends(s, op, v, func(a, b T) bool { return cmp(a, b) < 0 })
}

func ascends[T any](s *grain.Space, op string, v grain.View1[T], less func(a, b T) bool) (bool, error) {
	pairs := grain.Range(0, max(v.Len()-1, 0)).Label(op)
	return grain.Reduce(s, pairs, grain.All(), func(i int) bool { return !less(v.At(i+1), v.At(i)) })
}

// count returns how many of the integers below n satisfy f.
func count(s *grain.Space, op string, n int, f func(i int) bool) (int, error) {
	return grain.Reduce(s, grain.Range(0, n).Label(op), grain.Sum[int](), func(i int) int { return oneIf(f(i)) })
}

// firstIndex returns the least of the integers below n that satisfies f, or -1.
func firstIndex(s *grain.Space, op string, n int, f func(i int) bool) (int, error) {
	first, err := grain.Reduce(s, grain.Range(0, n).Label(op), grain.Min[int](), func(i int) int {
		if f(i) {
			return i
		}
		return n
	})
	if err != nil || first >= n {
		return -1, err
	}
	return first, nil
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
