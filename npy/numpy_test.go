package npy

import (
	"path/filepath"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
	"github.com/grainhpc/grain/internal/test/testenv"
)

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
	testenv.NumPy(t, dir, arrays+`
for name, x in arrays.items():
    np.save(name, x)
np.save('big', a.astype('>f8'))
np.save('big particles', arrays['particles'].astype(particle.newbyteorder()))
for version in 2, 3:
    np.lib.format.write_array(open(f'version {version}.npy', 'wb'), a, (version, 0))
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
	graintest.Equal(t, must(Load[grain.View1[particle]](s, in("big particles"))), particles)

	rows := must(Load[grain.View2[[4]float64]](s, in("c")))
	if rows.At(1, 2) != [4]float64{20, 21, 22, 23} {
		t.Errorf("the rows are %v", rows)
	}
	check(t, Save(in("rows"), rows))
	graintest.Equal(t, must(Load[grain.View2[[4]float64]](s, in("fortran"))), rows)
	graintest.Equal(t, must(Load[grain.View1[[3][4]float64]](s, in("fortran"))), must(Load[grain.View1[[3][4]float64]](s, in("c"))))

	testenv.NumPy(t, dir, arrays+`
for name, want in arrays.items():
    got = np.load(name + ' again.npy')
    assert np.array_equal(got, want) and got.dtype == want.dtype and got.flags.f_contiguous == want.flags.f_contiguous, name
assert np.array_equal(np.load('rows.npy'), a)
`)
}
