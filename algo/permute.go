package algo

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/grainhpc/grain"
)

const permuteOp = "algo.Permute"

// Permute reorders v along dimension 0, so that new[i] is old[perm[i]]. One [ArgSort] can thus reorder many arrays.
//
// Perm is as long as that dimension, and may repeat an index. Permute waits to check it: an index out of range is an error,
// and leaves v untouched. In a recording, the check fails as a kernel does. It takes a temporary copy of v.
func Permute[V grain.View[T], T any](s *grain.Space, v V, perm grain.View1[int]) error {
	w, p := operandOf("v", v), operandOf("perm", perm)
	if v.Rank() == 0 {
		return opError(permuteOp, "%v has rank 0, and so no dimension to permute", w)
	}
	if err := cmp.Or(sameLength(permuteOp, w, p), apart(permuteOp, w, p)); err != nil {
		return err
	}
	n := perm.Len()
	if err := checkIndices(s, perm); err != nil || v.Len() == 0 || reflect.TypeFor[T]().Size() == 0 {
		return err
	}

	shape, strides := mergeRows(w.Shape(), w.Strides())
	switch len(shape) {
	case 1:
		elements, err := grain.ViewOf[grain.View1[T]](w.Window, 0, shape, strides)
		if err != nil {
			return err
		}
		return permuteElements(s, elements, perm)
	case 2:
		rows, err := grain.ViewOf[grain.View2[T]](w.Window, 0, shape, strides)
		if err != nil {
			return err
		}
		return permuteRows(s, perm, rows.Extent(1), strides[0] < strides[1], rows.At, rows.Set)
	}
	for len(shape) < maxRank {
		shape, strides = append(shape, 1), append(strides, 0)
	}
	rows, err := grain.ViewOf[grain.View8[T]](w.Window, 0, shape, strides)
	if err != nil {
		return err
	}
	return permuteRows(s, perm, rows.Len()/n, strides[0] < strides[1], func(i, k int) T {
		p := pointInRow(rows.Shape(), k)
		return rows.At(i, p[1], p[2], p[3], p[4], p[5], p[6], p[7])
	}, func(i, k int, x T) {
		p := pointInRow(rows.Shape(), k)
		rows.Set(i, p[1], p[2], p[3], p[4], p[5], p[6], p[7], x)
	})
}

// checkIndices sees that each element of perm is one of its indices.
func checkIndices(s *grain.Space, perm grain.View1[int]) error {
	n := perm.Len()
	if s.IsRecorder() {
		return grain.For(s, perm.Range().Label(permuteOp), func(i int) {
			grain.Require(uint(perm.At(i)) < uint(n), "element %d of perm is %d, which is out of range [%d]", i, perm.At(i), n)
		})
	}
	bad, err := firstIndex(s, permuteOp, n, func(i int) bool { return uint(perm.At(i)) >= uint(n) })
	if err != nil || bad < 0 {
		return err
	}
	index, err := element(s, perm, bad)
	return cmp.Or(err, opError(permuteOp, "element %d of %v is %d, which is out of range [%d]", bad, operandOf("perm", perm), index, n))
}

const maxRank = 8

// mergeRows returns the same elements in as few dimensions as their strides allow. Dimension 0 stays as it is, and the
// others go from the slowest to the fastest. They become one, unless the view was sliced, or none if a row is one element.
func mergeRows(shape, strides []int) (mergedShape, mergedStrides []int) {
	var order []int
	for d := 1; d < len(shape); d++ {
		if shape[d] > 1 {
			order = append(order, d)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(strides[b], strides[a]) })
	mergedShape, mergedStrides = []int{shape[0]}, []int{strides[0]}
	for _, d := range order {
		if last := len(mergedShape) - 1; last > 0 && mergedStrides[last] == shape[d]*strides[d] {
			mergedShape[last], mergedStrides[last] = mergedShape[last]*shape[d], strides[d]
		} else {
			mergedShape, mergedStrides = append(mergedShape, shape[d]), append(mergedStrides, strides[d])
		}
	}
	return mergedShape, mergedStrides
}

// element returns v[i] to the host.
func element[T any](s *grain.Space, v grain.View1[T], i int) (T, error) {
	x := make([]T, 1)
	err := grain.Copy(s, grain.Wrap1(x), v.Slice(0, i, i+1))
	return x[0], err
}

func permuteElements[T any](s *grain.Space, v grain.View1[T], perm grain.View1[int]) error {
	moved, release, err := temporary[T](s, permuteOp, perm.Len())
	if err != nil {
		return err
	}
	defer release()
	all := perm.Range().Label(permuteOp)
	if err := grain.For(s, all, func(i int) { moved.Set(i, v.At(perm.At(i))) }); err != nil {
		return err
	}
	return grain.For(s, all, func(i int) { v.Set(i, moved.At(i)) })
}

// permuteRows permutes rows of a length, of which at and set take element k of row i. Left says that i is the faster index.
func permuteRows[T any](s *grain.Space, perm grain.View1[int], length int, left bool, at func(i, k int) T, set func(i, k int, x T)) error {
	n := perm.Len()
	layout, strides := grain.LayoutRight, []int{length, 1}
	if left {
		layout, strides = grain.LayoutLeft, []int{1, n}
	}
	room, release, err := temporary[T](s, permuteOp, n*length)
	if err != nil {
		return err
	}
	defer release()
	moved, err := grain.ViewOf[grain.View2[T]](grain.WindowOf(room), 0, []int{n, length}, strides)
	if err != nil {
		return err
	}
	all := moved.Range().Iterate(layout).Label(permuteOp)
	if err := grain.For2(s, all, func(i, k int) { moved.Set(i, k, at(perm.At(i), k)) }); err != nil {
		return err
	}
	return grain.For2(s, all, func(i, k int) { set(i, k, moved.At(i, k)) })
}

// pointInRow returns the kth of the points whose first index is 0.
func pointInRow(shape [maxRank]int, k int) (p [maxRank]int) {
	for d := len(p) - 1; d > 1; d-- {
		p[d], k = k%shape[d], k/shape[d]
	}
	p[1] = k
	return p
}
