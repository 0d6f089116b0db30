package algo

import (
	"cmp"

	"github.com/grainhpc/grain"
)

// Filter copies the elements of src that satisfy keep to the front of dst, in order, and returns how many there are.
// It leaves the rest of dst as it is. If dst is shorter than src, Filter first counts them, to see that they fit.
func Filter[T any](s *grain.Space, dst, src grain.View1[T], keep func(T) bool) (n int, err error) {
	const op = "algo.Filter"
	out := operandOf("dst", dst)
	if err := cmp.Or(needFunc(op, "keep", keep == nil), apart(op, out, operandOf("src", src))); err != nil {
		return 0, err
	}
	kept := func(i int) bool { return keep(src.At(i)) }
	if dst.Len() < src.Len() {
		n, err := count(s, op, src.Len(), kept)
		if err := cmp.Or(err, needRoom(op, out, n)); err != nil {
			return 0, err
		}
	}
	return enumerate(s, op, src.Len(), kept, func(i, rank int) { dst.Set(rank, src.At(i)) })
}

// FilterInto is like [Filter], but replaces the element of n by the count, and does not wait. So dst must be at least as long as src.
func FilterInto[T any](s *grain.Space, n grain.View0[int], dst, src grain.View1[T], keep func(T) bool) error {
	const op = "algo.FilterInto"
	out, in := operandOf("dst", dst), operandOf("src", src)
	if dst.Len() < src.Len() {
		return opError(op, "%v has length %d, but needs room for all %d elements of %v", out, dst.Len(), src.Len(), in)
	}
	if err := cmp.Or(needFunc(op, "keep", keep == nil), apart(op, out, in), apart(op, operandOf("n", n), out, in)); err != nil {
		return err
	}
	return grain.ScanInto(s, src.Range().Label(op), grain.Sum[int](), n,
		func(i int) int { return oneIf(keep(src.At(i))) },
		func(i, rank, kept int) {
			if kept != 0 {
				dst.Set(rank, src.At(i))
			}
		})
}

// Partition moves the elements of v that satisfy f before those that do not, and returns how many do.
// It is stable: both parts keep their order. It takes a temporary copy of v.
func Partition[T any](s *grain.Space, v grain.View1[T], f func(T) bool) (n int, err error) {
	const op = "algo.Partition"
	if err := needFunc(op, "f", f == nil); err != nil {
		return 0, err
	}
	parts, release, err := temporary[T](s, op, v.Len())
	if err != nil {
		return 0, err
	}
	defer release()

	// Where the second part starts is known only at the end, so it grows from the back, and is turned round on the way home.
	all, last := v.Range().Label(op), v.Len()-1
	front, err := grain.Scan(s, all, grain.Sum[int](),
		func(i int) int { return oneIf(f(v.At(i))) },
		func(i, at, satisfies int) {
			if satisfies == 0 {
				at = last - (i - at)
			}
			parts.Set(at, v.At(i))
		})
	if err != nil {
		return 0, err
	}
	err = grain.For(s, all, func(i int) {
		at := i
		if i >= front {
			at = last - (i - front)
		}
		v.Set(i, parts.At(at))
	})
	if err != nil {
		return 0, err
	}
	return front, s.Fence()
}

// Compact replaces each run of equal elements of v by its first, and returns the front of v that holds the result.
// It leaves the rest of v as it is, and takes a temporary copy.
func Compact[T comparable](s *grain.Space, v grain.View1[T]) (grain.View1[T], error) {
	return compactBy(s, "algo.Compact", v, func(a, b T) bool { return a == b })
}

// CompactFunc is like [Compact], but a run goes on for as long as eq holds of an element and the one before it.
func CompactFunc[T any](s *grain.Space, v grain.View1[T], eq func(a, b T) bool) (grain.View1[T], error) {
	return compactBy(s, "algo.CompactFunc", v, eq)
}

func compactBy[T any](s *grain.Space, op string, v grain.View1[T], eq func(a, b T) bool) (none grain.View1[T], err error) {
	if err := needFunc(op, "eq", eq == nil); err != nil {
		return none, err
	}
	firsts, release, err := temporary[T](s, op, v.Len())
	if err != nil {
		return none, err
	}
	defer release()
	n, err := enumerate(s, op, v.Len(),
		func(i int) bool { return i == 0 || !eq(v.At(i), v.At(i-1)) },
		func(i, rank int) { firsts.Set(rank, v.At(i)) })
	if err != nil {
		return none, err
	}
	front := v.Slice(0, 0, n)
	if err := grain.Copy(s, front, firsts.Slice(0, 0, n)); err != nil {
		return none, err
	}
	return front, s.Fence()
}

// enumerate calls visit with each chosen integer below n and the number of those before it, and returns their number.
func enumerate(s *grain.Space, op string, n int, chosen func(i int) bool, visit func(i, rank int)) (int, error) {
	return grain.Scan(s, grain.Range(0, n).Label(op), grain.Sum[int](),
		func(i int) int { return oneIf(chosen(i)) },
		func(i, rank, one int) {
			if one != 0 {
				visit(i, rank)
			}
		})
}
