package gonumview

import (
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func failure[T any](_ T, err error) error { return err }

func counting(n int) []float64 {
	data := make([]float64, n)
	for i := range data {
		data[i] = float64(i + 1)
	}
	return data
}

// shared checks that m has the shape of v, and sees what is written to each of its elements.
func shared(t *testing.T, name string, m mat.Matrix, v grain.View2[float64]) {
	t.Helper()
	if rows, cols := m.Dims(); v.Shape() != [2]int{rows, cols} {
		t.Fatalf("%s: the matrix is %d × %d, and the view %v", name, rows, cols, v.Shape())
	}
	for i := range v.Extent(0) {
		for j := range v.Extent(1) {
			if *v.Ptr(i, j) += 0.5; m.At(i, j) != v.At(i, j) {
				t.Fatalf("%s: at (%d, %d) the matrix has %v, and the view %v", name, i, j, m.At(i, j), v.At(i, j))
			}
		}
	}
}

func TestFromMatrix(t *testing.T) {
	m := mat.NewDense(4, 5, counting(20))
	corner := m.Slice(2, 4, 2, 5)
	for name, m := range map[string]mat.Matrix{
		"whole": m, "corner": corner, "transpose": corner.T(), "twice": mat.Transpose{Matrix: m.T()},
		"row": m.Slice(3, 4, 1, 5), "column": m.Slice(0, 4, 4, 5), "empty": new(mat.Dense),
	} {
		v := must(FromMatrix(m))
		shared(t, name, m, v)
		shared(t, name+", and back", must(Matrix(v)), v)
	}
}

func TestMatrix(t *testing.T) {
	right, left := grain.Wrap2(counting(30), 5, 6), grain.Wrap2(counting(30), 5, 6, grain.LayoutLeft)
	for name, v := range map[string]grain.View2[float64]{
		"right": right, "every other row": right.Step(0, 2).Slice(1, 1, 4), "column": right.Step(1, 6),
		"left": left, "every other column": left.Step(1, 2).Slice(0, 1, 4), "row of left": left.Slice(0, 2, 3),
		"one element": left.Step(0, 9).Step(1, 9), "left, 1 × 6": grain.Wrap2(counting(6), 1, 6, grain.LayoutLeft),
	} {
		m := must(Matrix(v))
		shared(t, name, m, v)
		var product mat.Dense // BLAS checks strides and lengths
		product.Mul(m, m.T())
		want := 0.0
		for j := range v.Extent(1) {
			want += v.At(0, j) * v.At(0, j)
		}
		if product.At(0, 0) != want {
			t.Errorf("%s: the first row's square is %v, want %v", name, product.At(0, 0), want)
		}
	}
}

func TestVectors(t *testing.T) {
	m := mat.NewDense(4, 5, counting(20))
	for name, x := range map[string]mat.Vector{
		"row": m.RowView(3), "column": m.ColView(4), "transpose": m.ColView(1).(*mat.VecDense).TVec(), "empty": new(mat.VecDense),
	} {
		v := must(FromVector(x))
		back := must(VecDense(v))
		if v.Len() != x.Len() || back.Len() != x.Len() {
			t.Fatalf("%s: the lengths are %d and %d, want %d", name, v.Len(), back.Len(), x.Len())
		}
		for i := range v.Len() {
			if *v.Ptr(i) += 0.5; x.AtVec(i) != v.At(i) || back.AtVec(i) != v.At(i) {
				t.Errorf("%s: element %d is not shared", name, i)
			}
		}
	}
}

func TestThroughASpace(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		v := must(grain.NewView2[float64](s, "v", 3, 2))
		if err := grain.Copy(s, v, must(FromMatrix(mat.NewDense(3, 4, counting(12)).Slice(1, 3, 1, 4).T()))); err != nil {
			t.Fatal(err)
		}
		if got := must(Dense(must(v.Mirror()))); !mat.Equal(got, mat.NewDense(3, 2, []float64{6, 10, 7, 11, 8, 12})) {
			t.Errorf("got %v", got)
		}
		if _, err := Dense(v); s.IsHost() != (err == nil) {
			t.Errorf("sharing the memory of %s gives %v", s.Name(), err)
		}
	})
}

func TestRefusals(t *testing.T) {
	right, freed := grain.Wrap2(counting(30), 5, 6), grain.Wrap1(counting(3))
	freed.Free()
	var short mat.Dense
	short.SetRawMatrix(blas64.General{Rows: 3, Cols: 2, Stride: 1 << 62, Data: counting(6)})
	var backwards mat.VecDense
	backwards.SetRawVector(blas64.Vector{N: 2, Inc: -1, Data: counting(2)})
	for want, err := range map[string]error{
		"a *mat.SymDense is not stored as a":    failure(FromMatrix(mat.NewSymDense(2, nil))),
		"a nil *mat.Dense":                      failure(FromMatrix((*mat.Dense)(nil))),
		"a <nil>":                               failure(FromVector(nil)),
		"not within their data, of length 6":    failure(FromMatrix(&short)),
		"with stride -1":                        failure(FromVector(&backwards)),
		"gaps within its rows: use Matrix":      failure(Dense(grain.Wrap2(counting(6), 2, 3, grain.LayoutLeft))),
		"strides [6 2], has gaps within both i": failure(Matrix(right.Step(1, 2))),
		"used after Free":                       failure(VecDense(freed)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
