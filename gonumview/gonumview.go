// Package gonumview turns gonum's dense matrices and vectors into views, and views into them.
//
// Nothing is copied: both sides share the elements, so a kernel on a host space and a gonum routine can take turns on them.
// Where the two cannot share, the error says why. [grain.Copy] moves the elements to and from a device.
package gonumview

import (
	"fmt"
	"unsafe"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/sealed"
)

// FromMatrix returns a host view of m, which is a [mat.Dense], a slice of one, or the transpose of either.
// The view of a transpose has [grain.LayoutLeft]. Other kinds of matrix are refused.
func FromMatrix(m mat.Matrix) (v grain.View2[float64], err error) {
	transposed := false
	for t, ok := m.(mat.Untransposer); ok; t, ok = m.(mat.Untransposer) {
		m, transposed = t.Untranspose(), !transposed
	}
	dense, ok := m.(mat.RawMatrixer)
	if !ok || m == (*mat.Dense)(nil) {
		return v, fmt.Errorf("gonumview: a %s is not stored as a mat.Dense is: use mat.DenseCopyOf", typeName(m, ok))
	}
	raw := dense.RawMatrix()
	if err := checkStorage(raw.Rows, raw.Cols, raw.Stride, len(raw.Data)); err != nil {
		return v, err
	}
	layout, shape, stride := grain.LayoutRight, [2]int{raw.Rows, raw.Cols}, [2]int{raw.Stride, 1}
	if transposed {
		layout, shape, stride = grain.LayoutLeft, [2]int{raw.Cols, raw.Rows}, [2]int{1, raw.Stride}
	}
	// The data of a slice ends with its last element, short of the whole last row that Wrap2 would ask for.
	// So the strides are set afterwards.
	a := strided.As[float64, [2]int](windowOf(grain.Wrap2(raw.Data, shape[0], shape[1], layout)))
	a.Stride = stride
	return strided.ViewOf[grain.View2[float64]](a), nil
}

// FromVector returns a host view of x, which is a [mat.VecDense], such as a row or column of a matrix, or its transpose.
func FromVector(x mat.Vector) (v grain.View1[float64], err error) {
	for t, ok := x.(mat.TransposeVec); ok; t, ok = x.(mat.TransposeVec) {
		x = t.UntransposeVec()
	}
	dense, ok := x.(mat.RawVectorer)
	if !ok || x == (*mat.VecDense)(nil) {
		return v, fmt.Errorf("gonumview: a %s is not stored as a mat.VecDense is: use mat.VecDenseCopyOf", typeName(x, ok))
	}
	raw := dense.RawVector()
	if err := checkStorage(raw.N, 1, raw.Inc, len(raw.Data)); err != nil || raw.N == 0 {
		return v, err
	}
	return grain.Wrap1(raw.Data[:(raw.N-1)*raw.Inc+1]).Step(0, raw.Inc), nil
}

func typeName(m mat.Matrix, isNil bool) string {
	if isNil {
		return fmt.Sprintf("nil %T", m)
	}
	return fmt.Sprintf("%T", m)
}

// checkStorage is needed since gonum's SetRawMatrix and SetRawVector check nothing.
func checkStorage(rows, cols, stride, length int) error {
	if min(rows, cols) < 0 || min(rows, cols) > 0 && (stride < cols || length < cols || (length-cols)/stride < rows-1) {
		return fmt.Errorf("gonumview: %d × %d elements with stride %d are not within their data, of length %d", rows, cols, stride, length)
	}
	return nil
}

// Dense returns v as a matrix. Each row of v must have no gaps, though there may be some between rows.
// An empty view gives an empty matrix, whose size gonum takes to be 0 × 0.
func Dense(v grain.View2[float64]) (*mat.Dense, error) {
	return share(windowOf(v), 0, 1, "gaps within its rows: use Matrix, or Download")
}

// Matrix is [Dense] that also takes a view whose columns have no gaps, as in [grain.LayoutLeft].
// For that it returns the transpose of a *mat.Dense, which gonum's routines use in place.
func Matrix(v grain.View2[float64]) (mat.Matrix, error) {
	const gaps = "gaps within both its rows and its columns: use Download"
	w := windowOf(v)
	outer, inner := 0, 1
	if !gapless(w, 1) {
		outer, inner = 1, 0
	}
	m, err := share(w, outer, inner, gaps)
	switch {
	case err != nil:
		return nil, err
	case inner == 0:
		return m.T(), nil
	}
	return m, nil
}

// VecDense returns v, with any stride, as a vector.
func VecDense(v grain.View1[float64]) (*mat.VecDense, error) {
	column, err := share(windowOf(v), 0, 1, "")
	if err != nil {
		return nil, err
	}
	x := new(mat.VecDense)
	if !column.IsEmpty() {
		x.ColViewOf(column, 0)
	}
	return x, nil
}

func gapless(w strided.Window, dim int) bool {
	return w.Stride[dim] == 1 || w.Shape[dim] == 1 || w.Len() == 0
}

// share returns the matrix whose rows are numbered by the dimension outer of w, and run along inner.
func share(w strided.Window, outer, inner int, gaps string) (*mat.Dense, error) {
	if err := w.Block.Check(nil); err != nil {
		return nil, err
	}
	m := new(mat.Dense)
	switch {
	case w.Block.Pinned():
		return nil, fmt.Errorf("gonumview: view %q is pinned, so its memory could be released while gonum holds it: use Download", w.Block.Name())
	case w.Len() == 0:
		return m, nil
	case !gapless(w, inner):
		return nil, fmt.Errorf("gonumview: view %q, of shape %v and strides %v, has %s", w.Block.Name(), w.Extents(), w.Stride[:w.Rank], gaps)
	}
	raw := blas64.General{Rows: w.Shape[outer], Cols: w.Shape[inner], Stride: max(w.Stride[outer], w.Shape[inner])}
	raw.Data = unsafe.Slice((*float64)(w.Data), (raw.Rows-1)*raw.Stride+raw.Cols)
	m.SetRawMatrix(raw)
	return m, nil
}

// windowOf returns the window of a view, as this module's packages know it.
func windowOf[V grain.View[T], T any](v V) strided.Window { return sealed.Open(grain.WindowOf(v)) }
