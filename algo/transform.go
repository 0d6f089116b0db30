package algo

import (
	"cmp"

	"github.com/grainhpc/grain"
)

// Transform sets dst[i] to f(src[i]). The views have equal lengths, and may be the same view.
func Transform[D, S any](s *grain.Space, dst grain.View1[D], src grain.View1[S], f func(S) D) error {
	const op = "algo.Transform"
	if err := cmp.Or(needFunc(op, "f", f == nil), elementwise(op, operandOf("dst", dst), operandOf("src", src))); err != nil {
		return err
	}
	return grain.For(s, dst.Range().Label(op), func(i int) { dst.Set(i, f(src.At(i))) })
}

// Transform2 sets dst[i] to f(a[i], b[i]). The views have equal lengths, and dst may be a or b.
func Transform2[D, A, B any](s *grain.Space, dst grain.View1[D], a grain.View1[A], b grain.View1[B], f func(A, B) D) error {
	const op = "algo.Transform2"
	out := operandOf("dst", dst)
	if err := cmp.Or(needFunc(op, "f", f == nil), elementwise(op, out, operandOf("a", a)), elementwise(op, out, operandOf("b", b))); err != nil {
		return err
	}
	return grain.For(s, dst.Range().Label(op), func(i int) { dst.Set(i, f(a.At(i), b.At(i))) })
}

// Reverse reverses the elements of v in place.
func Reverse[T any](s *grain.Space, v grain.View1[T]) error {
	last := v.Len() - 1
	return grain.For(s, grain.Range(0, v.Len()/2).Label("algo.Reverse"), func(i int) {
		a, b := v.At(i), v.At(last-i)
		v.Set(i, b)
		v.Set(last-i, a)
	})
}

// ExclusiveScan sets dst[i] to the join of the elements of src before i, in order, and returns the join of them all.
// The views have equal lengths, and may be the same view. The reducer is used as [grain.Scan] uses it.
func ExclusiveScan[T any](s *grain.Space, dst, src grain.View1[T], r grain.Reducer[T]) (total T, err error) {
	const op = "algo.ExclusiveScan"
	if err := elementwise(op, operandOf("dst", dst), operandOf("src", src)); err != nil {
		return total, err
	}
	return grain.Scan(s, src.Range().Label(op), r,
		func(i int) T { return src.At(i) },
		func(i int, before, _ T) { dst.Set(i, before) })
}

// ExclusiveScanInto is like [ExclusiveScan], but replaces the element of total, and does not wait.
func ExclusiveScanInto[T any](s *grain.Space, total grain.View0[T], dst, src grain.View1[T], r grain.Reducer[T]) error {
	const op = "algo.ExclusiveScanInto"
	out, in := operandOf("dst", dst), operandOf("src", src)
	if err := cmp.Or(elementwise(op, out, in), apart(op, operandOf("total", total), out, in)); err != nil {
		return err
	}
	return grain.ScanInto(s, src.Range().Label(op), r, total,
		func(i int) T { return src.At(i) },
		func(i int, before, _ T) { dst.Set(i, before) })
}

// InclusiveScan sets dst[i] to the join of the elements of src up to and including i, in order.
// The views have equal lengths, and may be the same view. The reducer's Finally is not applied.
func InclusiveScan[T any](s *grain.Space, dst, src grain.View1[T], r grain.Reducer[T]) error {
	const op = "algo.InclusiveScan"
	n := src.Len()
	if err := elementwise(op, operandOf("dst", dst), operandOf("src", src)); err != nil || n == 0 {
		return err
	}
	// This is the exclusive scan, one place earlier. It is safe in place, since what is stored at i-1 is made from src[i-1].
	return grain.ScanInto(s, src.Range().Label(op), r.Finally(nil), dst.Index(0, n-1),
		func(i int) T { return src.At(i) },
		func(i int, before, _ T) {
			if i > 0 {
				dst.Set(i-1, before)
			}
		})
}
