package mtx_test

import (
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/test/testenv"
	"github.com/grainhpc/grain/mtx"
)

// The script prints a line for each file: its name, the dtype and shape that mmread gives, and the elements by rows.
// SciPy's older writer, in _mmio, made many of the files that people have.
const writeAndRead = `
import bz2, gzip, io, itertools, warnings
from scipy.io import _fast_matrix_market, _mmio
_fast_matrix_market.PARALLELISM = 1
warnings.simplefilter('ignore')
random, names = np.random.default_rng(1), itertools.count()

def case(a, write=scipy.io.mmwrite, opener=open, suffix='', **options):
    name = f'{next(names)}.mtx{suffix}'
    text = io.BytesIO()
    write(text, a, **options)
    with opener(name, 'wb') as f:
        f.write(text.getvalue())
    m = scipy.io.mmread(name)
    m = m.toarray() if scipy.sparse.issparse(m) else m
    print(name, m.dtype, *m.shape, *(str(x).replace('j', 'i') for x in m.ravel().tolist()))

def matrix(dtype, shape):
    a = random.integers(0, 50, shape) * (random.random(shape) < 0.7)
    if dtype[0] in 'fc':
        a = a * random.normal(size=shape) * 10.0 ** random.integers(-3, 3, shape)
    return (a * (1 + 1j * random.normal(size=shape)) if dtype[0] == 'c' else a).astype(dtype)

for dtype, form, write in itertools.product('i1 i4 i8 u1 u4 u8 f4 f8 c8 c16'.split(), (np.array, scipy.sparse.coo_array), (scipy.io.mmwrite, _mmio.mmwrite)):
    a = matrix(dtype, (4, 4))
    shapes = {'general': matrix(dtype, (3, 5)), 'symmetric': a + a.T, 'hermitian': a + a.conj().T}
    unreadable = dtype[0] == 'c' and form is np.array and write is _mmio.mmwrite  # it adds the diagonal, and mmread refuses that
    if dtype[0] != 'u' and not unreadable:
        shapes['skew-symmetric'] = a - a.T
    for symmetry, b in shapes.items():
        case(form(b), write)
        for precision in 1, 6, 9 if dtype in ('f4', 'c8') else 17:  # SciPy 1.18 overruns a buffer with more
            case(form(b), write, symmetry=symmetry, precision=precision)

a = matrix('f8', (4, 4))
for form in np.array, scipy.sparse.coo_array:
    for symmetry in 'general', 'symmetric', 'skew-symmetric', 'hermitian':
        case(form(a + 1j * a.T), symmetry=symmetry)
        for field in 'real', 'complex', 'integer', 'pattern':
            case(form(a), field=field, symmetry=symmetry)
    case(form(abs(a)), field='unsigned-integer')
    case(form(a), comment='two\n\n1 1 1\r\n% lines of caf\u00e9')
    case(form(a), opener=gzip.open, suffix='.gz')
    case(form(a), opener=bz2.open, suffix='.bz2')
    case(form(a > 0))
    case(form(a.astype(np.longdouble)))
    case(form(np.zeros((2, 3))))
    case(form(np.array([[-2**63, 2**63 - 1, 2**53 + 1]])))
    case(form(np.array([[2**64 - 1, 2**63, 1]], 'u8')))
    for precision in None, 2:
        case(form(np.array([[np.inf, -np.inf, np.nan, -np.nan, 5e-324, np.finfo(float).max]])), precision=precision)
case(scipy.sparse.coo_array((random.normal(size=300), random.integers(0, 3, (2, 300)))), symmetry='general')
`

func TestSciPy(t *testing.T) {
	dir := t.TempDir()
	files := 0
	for line := range strings.Lines(string(testenv.SciPy(t, dir, writeAndRead))) {
		files++
		words := strings.Fields(line)
		name, dtype, want := filepath.Join(dir, words[0]), words[1], words[2:]
		switch dtype {
		case "int64":
			sameMatrix(t, name, want, func(s string) (int64, error) { return strconv.ParseInt(s, 10, 64) })
		case "uint64":
			sameMatrix(t, name, want, func(s string) (uint64, error) { return strconv.ParseUint(s, 10, 64) })
		}
		if strings.Contains(line, strconv.Itoa(1<<53+1)) || strings.Contains(line, strconv.FormatUint(math.MaxUint64, 10)) {
			continue // floats cannot hold these
		}
		if dtype != "complex128" {
			sameMatrix(t, name, want, func(s string) (float64, error) { return strconv.ParseFloat(s, 64) })
		}
		sameMatrix(t, name, want, func(s string) (complex128, error) { return strconv.ParseComplex(s, 128) })
	}
	if files < 500 {
		t.Errorf("SciPy wrote only %d files", files)
	}
}

// sameMatrix checks a file against the words of its shape and its elements.
func sameMatrix[T mtx.Element](t *testing.T, name string, want []string, parse func(string) (T, error)) {
	t.Helper()
	m, err := mtx.ReadFile[T](name)
	if err != nil {
		t.Error(err)
		return
	}
	if shape := strings.Join(want[:2], " "); fmt.Sprint(m.Rows, m.Cols) != shape {
		t.Fatalf("%s is %d × %d, want %s", name, m.Rows, m.Cols, shape)
	}
	got := make([]T, m.Rows*m.Cols)
	for _, e := range m.Entries {
		got[int(e.Row)*m.Cols+int(e.Col)] = e.Value
	}
	for k, word := range want[2:] {
		// NaNs are equal as text.
		if x, err := parse(word); err != nil || got[k] != x && fmt.Sprint(got[k]) != fmt.Sprint(x) {
			t.Errorf("%s: element %d is %v, want %s (%v)", name, k, got[k], word, err)
		}
	}
}
