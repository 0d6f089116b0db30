package algo

import (
	"cmp"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/kernel/strided"
)

const permuteOp = "algo.Permute"

// Permute reorders v along dimension 0, so that new[i] is old[perm[i]]. One [ArgSort] can thus reorder many arrays.
//
// Perm is as long as that dimension, and may repeat an index. Permute waits to check it: an index out of range is an error,
// and leaves v untouched. It takes a temporary copy of v.
func Permute[V grain.View[T], T any](s *grain.Space, v V, perm grain.View1[int]) error {
	w, p := operandOf("v", v), operandOf("perm", perm)
	if w.Rank == 0 {
		return opError(permuteOp, "%v has rank 0, and so no dimension to permute", w)
	}
	if err := cmp.Or(sameLength(permuteOp, w, p), apart(permuteOp, w, p)); err != nil {
		return err
	}
	n := perm.Len()
	bad, err := firstIndex(s, permuteOp, n, func(i int) bool { return uint(perm.At(i)) >= uint(n) })
	switch {
	case err != nil:
		return err
	case bad >= 0:
		index, err := element(s, perm, bad)
		return cmp.Or(err, opError(permuteOp, "element %d of %v is %d, which is out of range [%d]", bad, p, index, n))
	case w.Bytes() == 0:
		return nil
	}

	// Dimension 0 stays, and the others merge into as few as their strides allow: one, unless v was sliced.
	row, _ := strided.Merge(w.At(0, 0), w.At(0, 0))
	rows := w.Window
	copy(rows.Shape[1:], row.Shape[:])
	copy(rows.Stride[1:], row.Stride[:])
	switch {
	case row.Len() == 1:
		return permuteElements(s, strided.As[T, [1]int](rows), perm)
	case row.Rank == 1:
		return permuteRows(s, strided.As[T, [2]int](rows), perm)
	}
	return permuteRows(s, strided.As[T, [strided.MaxRank]int](rows), perm)
}

// element returns v[i] to the host.
func element[T any](s *grain.Space, v grain.View1[T], i int) (T, error) {
	x := make([]T, 1)
	err := grain.Copy(s, grain.Wrap1(x), v.Slice(0, i, i+1))
	return x[0], err
}

func permuteElements[T any](s *grain.Space, a strided.Array[T, [1]int], perm grain.View1[int]) error {
	moved, err := temporary[T](s, permuteOp, perm.Len())
	if err != nil {
		return err
	}
	defer discard(moved)
	all := perm.Range().Label(permuteOp)
	if err := grain.For(s, all, func(i int) { moved.Set(i, strided.At(a, [1]int{perm.At(i)})) }); err != nil {
		return err
	}
	return grain.For(s, all, func(i int) { strided.Set(a, [1]int{i}, moved.At(i)) })
}

func permuteRows[T any, P [2]int | [strided.MaxRank]int](s *grain.Space, a strided.Array[T, P], perm grain.View1[int]) error {
	layout := grain.LayoutRight
	if a.Stride[0] < a.Stride[1] {
		layout = grain.LayoutLeft
	}
	moved, err := grain.NewView2[T](s, permuteOp+" temporary", perm.Len(), strided.Len(a.Shape)/perm.Len(), layout, grain.NoInit)
	if err != nil {
		return err
	}
	defer discard(moved)
	all := moved.Range().Iterate(layout).Label(permuteOp)
	if err := grain.For2(s, all, func(i, k int) { moved.Set(i, k, strided.At(a, pointInRow(a.Shape, perm.At(i), k))) }); err != nil {
		return err
	}
	return grain.For2(s, all, func(i, k int) { strided.Set(a, pointInRow(a.Shape, i, k), moved.At(i, k)) })
}

// pointInRow returns the kth of the points whose first index is i.
func pointInRow[P [2]int | [strided.MaxRank]int](shape P, i, k int) (p P) {
	for d := len(p) - 1; d > 1; d-- {
		p[d], k = k%shape[d], k/shape[d]
	}
	p[0], p[1] = i, k
	return p
}
