package algo

import "github.com/grainhpc/grain"

// Min returns the least element of v and its index, the lowest among ties. If there are NaNs, it returns the first.
// An empty view is an error.
func Min[T grain.Number](s *grain.Space, v grain.View1[T]) (value T, index int, err error) {
	return extreme(s, "algo.Min", v, grain.MinLoc[T]())
}

// Max is like [Min], for the greatest element.
func Max[T grain.Number](s *grain.Space, v grain.View1[T]) (value T, index int, err error) {
	return extreme(s, "algo.Max", v, grain.MaxLoc[T]())
}

// MinFunc is like [Min], but orders the elements with cmp.
func MinFunc[T any](s *grain.Space, v grain.View1[T], cmp func(a, b T) int) (value T, index int, err error) {
	const op = "algo.MinFunc"
	if err := needFunc(op, "cmp", cmp == nil); err != nil {
		return value, -1, err
	}
	return extreme(s, op, v, firstLeast(cmp))
}

// MaxFunc is like [Max], but orders the elements with cmp.
func MaxFunc[T any](s *grain.Space, v grain.View1[T], cmp func(a, b T) int) (value T, index int, err error) {
	const op = "algo.MaxFunc"
	if err := needFunc(op, "cmp", cmp == nil); err != nil {
		return value, -1, err
	}
	return extreme(s, op, v, firstLeast(func(a, b T) int { return cmp(b, a) }))
}

func extreme[T any](s *grain.Space, op string, v grain.View1[T], r grain.Reducer[grain.Loc[T]]) (value T, index int, err error) {
	if v.Len() == 0 {
		return value, -1, opError(op, "%v is empty", operandOf("v", v))
	}
	best, err := grain.Reduce(s, v.Range().Label(op), r, func(i int) grain.Loc[T] {
		return grain.Loc[T]{Value: v.At(i), Index: i}
	})
	if err != nil {
		return value, -1, err
	}
	return best.Value, best.Index, nil
}

// firstLeast is MinLoc for any order. Its identity is marked by a negative index, so cmp sees only real elements.
func firstLeast[T any](cmp func(a, b T) int) grain.Reducer[grain.Loc[T]] {
	return grain.NewReducer(grain.Loc[T]{Index: -1}, func(a, b grain.Loc[T]) grain.Loc[T] {
		if a.Index < 0 {
			return b
		}
		if b.Index < 0 {
			return a
		}
		if c := cmp(b.Value, a.Value); c < 0 || c == 0 && b.Index < a.Index {
			return b
		}
		return a
	})
}
