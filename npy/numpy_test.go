package npy

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
	"github.com/grainhpc/grain/internal/strided"
	"github.com/grainhpc/grain/internal/testenv"
)

// python runs a script in dir, with NumPy as np. $PYTHON names the interpreter.
func python(t *testing.T, dir, script string) {
	t.Helper()
	name := os.Getenv("PYTHON")
	if name == "" {
		name = "python3"
	}
	if err := exec.Command(name, "-c", "import numpy").Run(); err != nil {
		testenv.Missing(t, "%s, or $PYTHON, has no NumPy: %v", name, err)
	}
	cmd := exec.Command(name, "-c", "import numpy as np\n"+script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

type particle struct {
	Pos   [3]float32
	Mass  float64
	Alive bool
}

const arrays = `
a = np.arange(24.0).reshape(2, 3, 4)
particle = np.dtype([('Pos', 'f4', (3,)), ('Mass', 'f8'), ('Alive', '?')], align=True)
arrays = {
    'c': a, 'fortran': np.asfortranarray(a), 'scalar': np.array(7.0), 'empty': np.zeros((0, 3)),
    'particles': np.array([((1, 2, 3), 4, True), ((5, 6, 7), 8, False)], particle),
}
`

func TestNumPy(t *testing.T) {
	s, dir := serial(t), t.TempDir()
	python(t, dir, arrays+`
for name, x in arrays.items():
    np.save(name, x)
np.save('big', a.astype('>f8'))
np.save('big particles', arrays['particles'].astype(particle.newbyteorder()))
for version in 2, 3:
    np.lib.format.write_array(open(f'version {version}.npy', 'wb'), a, (version, 0))
np.save('bool', np.array([0, 1, 2], 'u1').view('?'))
for code in 'i1 i2 i4 i8 u1 u2 u4 u8 f4 f8 c8 c16'.split():
    np.save(code, np.array([1, 100]).astype('>' + code))
`)
	in := func(name string) string { return filepath.Join(dir, name+".npy") }
	a := grain.Wrap3(counting(24), 2, 3, 4)
	for name, want := range map[string]grain.View[float64]{
		"c": a, "fortran": a, "big": a, "version 2": a, "version 3": a,
		"scalar": grain.Wrap1([]float64{7}).Index(0, 0), "empty": grain.Wrap2([]float64{}, 0, 3),
	} {
		got := must(Load[grain.View[float64]](s, in(name)))
		graintest.Equal(t, got, want)
		check(t, Save(in(name+" again"), got))
	}
	particles := must(Load[grain.View1[particle]](s, in("particles")))
	graintest.Equal(t, particles, grain.Wrap1([]particle{{[3]float32{1, 2, 3}, 4, true}, {[3]float32{5, 6, 7}, 8, false}}))
	check(t, Save(in("particles again"), particles))
	if _, err := Load[grain.View1[particle]](s, in("big particles")); err == nil || !strings.Contains(err.Error(), "byte order") {
		t.Errorf("got %v for big-endian fields", err)
	}

	rows := must(Load[grain.View2[[4]float64]](s, in("c")))
	if rows.At(1, 2) != [4]float64{20, 21, 22, 23} {
		t.Errorf("the rows are %v", rows)
	}
	check(t, Save(in("rows"), rows))
	if _, err := Load[grain.View2[[4]float64]](s, in("fortran")); err == nil || !strings.Contains(err.Error(), "Fortran order") {
		t.Errorf("got %v for arrays in Fortran order", err)
	}

	// Every type goes through the same code, so these skip the views, which are slow to compile.
	for name, want := range map[string]any{
		"bool": []bool{false, true, true}, "i1": []int8{1, 100}, "i2": []int16{1, 100}, "i4": []int32{1, 100}, "i8": []int{1, 100},
		"u1": []uint8{1, 100}, "u2": []uint16{1, 100}, "u4": []uint32{1, 100}, "u8": []uint64{1, 100},
		"f4": []float32{1, 100}, "f8": []float64{1, 100}, "c8": []complex64{1, 100}, "c16": []complex128{1, 100},
	} {
		list, file := reflect.ValueOf(want), must(os.ReadFile(in(name)))
		a := must(open(source{bytes.NewReader(file), name, len(file)}, list.Type().Elem(), demand{1, []int{list.Len()}}))
		got := make([]byte, list.Len()*int(a.element.typ.Size()))
		check(t, a.read(strided.WindowOf(grain.Wrap1(got))))
		if !slices.Equal(got, unsafe.Slice((*byte)(list.UnsafePointer()), len(got))) {
			t.Errorf("%s: got the bytes %x for %v", name, got, want)
		}
	}

	python(t, dir, arrays+`
for name, want in arrays.items():
    got = np.load(name + ' again.npy')
    assert np.array_equal(got, want) and got.dtype == want.dtype and got.flags.f_contiguous == want.flags.f_contiguous, name
assert np.array_equal(np.load('rows.npy'), a)
`)
}
