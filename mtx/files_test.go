package mtx_test

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/grainhpc/grain/internal/test/testenv"
	"github.com/grainhpc/grain/mtx"
)

// The files come from SuiteSparse, LAGraph, fast_matrix_market and AMG4PSBLAS. The values are SciPy's, for b = A·1.
var files = []struct {
	name                string
	rows, cols, entries int
	sum                 complex128
	norm                float64
	first               complex128 // 0 where it is not known
}{
	{"spd/1138_bus.mtx", 1138, 1138, 4054, 1.460040267900e+03, 1.460031208153e+03, 0},
	{"spd/nos3.mtx.gz", 960, 960, 15844, 1.780222282000e+03, 3.182972320864e+02, 0},
	{"spd/bcsstk14.mtx.gz", 1806, 1806, 63454, 1.651045840981e+12, 9.040580048805e+10, 0},
	{"spd/bcsstk16.mtx.gz", 4884, 4884, 290378, 2.860759037275e+11, 1.049579997047e+10, 0},
	{"spd/bcsstk18.mtx.gz", 11948, 11948, 149090, 8.444527924881e+12, 2.791832616756e+11, 0},
	{"formats/west0067.mtx", 67, 67, 294, 34.3087486, 18.59527862833, 0.0954856},
	{"formats/west0067_jumbled.mtx", 67, 67, 294, 34.3087486, 18.59527862833, 0.0954856},
	{"formats/lp_afiro.mtx", 27, 51, 102, 44.37, 20.64730587752, 1},
	{"formats/LFAT5.mtx", 14, 14, 46, 12581499.90737, 8885793.055522, -91.89648},
	{"formats/karate.mtx", 34, 34, 156, 156, 34.81379037106, 16},
	{"formats/skew_int32.mtx", 6, 6, 20, 0, 42426330.504, -29999951},
	{"formats/matrix_int32.mtx", 7, 7, 12, 43, 3037000504.219, 2147483654},
	{"formats/full.mtx", 3, 3, 9, 4.497, 2.660778269605, 1.084},
	{"formats/full_symmetric.mtx", 4, 4, 16, 282.2043402195, 141.7151378056, 79.46072483063},
	{"formats/complex.mtx", 3, 3, 9, 4.497 + 5.212i, 4.017412724628, 1.084 + 1.692i},
	{"formats/nist_ex1.mtx", 5, 5, 8, 33.335, 17.82814137817, 7},
	{"formats/nist_ex1_more_freeformat.mtx", 5, 5, 8, 33.335, 17.82814137817, 7},
	{"formats/windows_lineendings_nist_ex1_more_freeformat.mtx", 5, 5, 8, 33.335, 17.82814137817, 7},
	{"formats/coordinate_symmetric_row_general_dup.mtx", 3, 3, 5, 120, 92.73618495496, 10},
	{"formats/coordinate_skew_symmetric_row.mtx", 3, 3, 4, 0, 37.41657386774, -10},
	{"formats/coordinate_hermitian_row.mtx", 3, 3, 5, 90, 64.1404708433, 10 - 1i},
	{"formats/amg_mat.mtx.gz", 4096, 4096, 20224, 1115136, 70776.62258119, 8712},
	{"formats/amg_rhs.mtx.gz", 4096, 1, 4096, 497471.6949002, 45068.09614973, 8712},
	{"formats/amg_sol.mtx.gz", 4096, 1, 4096, 1818.904011411, 31.90965886065, 0.8016696225754},
}

func near(got, want complex128) bool {
	if want == 0 {
		return cmplx.Abs(got) <= 1e-10
	}
	return cmplx.Abs(got-want) <= 1e-10*cmplx.Abs(want)
}

func readCSR[T mtx.Value](t *testing.T, name string) *mtx.CSR[T] {
	t.Helper()
	m, err := mtx.ReadFile[T](testenv.Data(t, "matrices", name))
	if err != nil {
		t.Fatal(err)
	}
	a, err := m.CSR()
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestFiles(t *testing.T) {
	for _, f := range files {
		t.Run(f.name, func(t *testing.T) {
			a := readCSR[complex128](t, f.name)
			if a.Rows != f.rows || a.Cols != f.cols || len(a.Values) != f.entries {
				t.Fatalf("%d × %d with %d entries, want %d × %d with %d", a.Rows, a.Cols, len(a.Values), f.rows, f.cols, f.entries)
			}
			var sum complex128
			var norm float64
			for i := range a.Rows {
				var b complex128
				for _, v := range a.Values[a.RowStart[i]:a.RowStart[i+1]] {
					b += v
				}
				if i == 0 && f.first != 0 && !near(b, f.first) {
					t.Errorf("b[0] = %v, want %v", b, f.first)
				}
				sum, norm = sum+b, math.Hypot(norm, cmplx.Abs(b))
			}
			if !near(sum, f.sum) || !near(complex(norm, 0), complex(f.norm, 0)) {
				t.Errorf("b has sum %v and norm %v, want %v and %v", sum, norm, f.sum, f.norm)
			}
		})
	}
}

// Row sums cannot see an entry in the wrong column, but a published solution does.
func TestPublishedSolution(t *testing.T) {
	a := readCSR[float64](t, "formats/amg_mat.mtx.gz")
	b := readCSR[float64](t, "formats/amg_rhs.mtx.gz").Values
	x := readCSR[float64](t, "formats/amg_sol.mtx.gz").Values
	var residual, norm float64
	for i := range a.Rows {
		r := b[i]
		for k := a.RowStart[i]; k < a.RowStart[i+1]; k++ {
			r -= a.Values[k] * x[a.Col[k]]
		}
		residual, norm = math.Hypot(residual, r), math.Hypot(norm, b[i])
	}
	if !(residual < 1.5e-10*norm) {
		t.Errorf("relative residual %g, want 1.4e-10", residual/norm)
	}
}
