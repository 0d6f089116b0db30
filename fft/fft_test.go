package fft

import (
	"cmp"
	"math"
	"math/cmplx"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
	"github.com/grainhpc/grain/hint"
	"github.com/grainhpc/grain/internal/test/testenv"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func failsWith(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func widened(values []complex64) (wide []complex128) {
	for _, z := range values {
		wide = append(wide, complex128(z))
	}
	return wide
}

// geometric returns the first n powers of a ratio, and their transform, which is (1 - rⁿ)/(1 - r·exp(-2πi·k/n)).
func geometric(n int) (signal []complex64, spectrum []complex128) {
	const ratio = 0.6 + 0.7i
	signal, spectrum = make([]complex64, n), make([]complex128, n)
	power := 1 + 0i
	for j := 0; j < n && cmplx.Abs(power) > 1e-30; j++ {
		signal[j], power = complex64(power), power*ratio
	}
	for k := range n {
		spectrum[k] = (1 - power) / (1 - ratio*cmplx.Rect(1, -2*math.Pi*float64(k)/float64(n)))
	}
	return signal, spectrum
}

func checkGeometric(t *testing.T, s *grain.Space, n int) {
	signal, want := geometric(n)
	x := must(grain.Upload(s, "x", signal))
	defer x.Free()
	succeed(t, Forward(s, x, x))
	if off := distance(widened(must(x.Download())), want); !(off < 1e-6) {
		t.Errorf("length %d: the relative error is %.2g", n, off)
	}
	succeed(t, Inverse(s, x, x, -1))
	if off := distance(widened(must(x.Download())), widened(signal)); !(off < 1e-6) {
		t.Errorf("length %d: the relative error of the way back is %.2g", n, off)
	}
}

func TestClosedForm(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) { checkGeometric(t, s, 24) })
}

// A transform in n² would take hours for the prime.
func TestLongLines(t *testing.T) {
	testenv.Long(t, "it compiles a dozen large kernels")
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		if !s.Capabilities().Compiled || s.Name() == "check" || strings.HasPrefix(s.Name(), "simulated") {
			t.Skip("the space is too slow")
		}
		checkGeometric(t, s, 3<<20)
		checkGeometric(t, s, 1_000_003)
	})
}

// The recording is the first to ask for its plans.
func TestRecordedConvolution(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		x := must(grain.NewView2[float32](s, "x", 2, 3))
		spectrum := must(grain.NewView2[complex64](s, "spectrum", 4, 4))
		axes := []Axis{{0, 4}, {1, 6}}
		square := must(grain.Record(s, func(s *grain.Space) error {
			succeed(t, ForwardPadded(s, spectrum, x, axes...))
			succeed(t, grain.For2(s, spectrum.Range(), func(i, j int) {
				re, im := real(spectrum.At(i, j)), imag(spectrum.At(i, j))
				spectrum.Set(i, j, complex(re*re-im*im, 2*re*im))
			}))
			return InverseCropped(s, x, spectrum, axes...)
		}))
		defer square.Free()
		succeed(t, grain.Copy(s, x, grain.Wrap2([]float32{1, 1, 0, 1, 0, 0}, 2, 3)))
		succeed(t, square.Replay())
		succeed(t, square.Replay())
		// These are the lowest coefficients of (1 + a + b)⁴.
		graintest.Near(t, x, grain.Wrap2([]float32{1, 4, 6, 4, 12, 12}, 2, 3), graintest.Tolerance{Abs: 1e-4})
	})
}

func TestEmptyViews(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		none := must(grain.NewView2[complex64](s, "none", 0, 5))
		succeed(t, Forward(s, none, none))
		succeed(t, Inverse(s, grain.View1[complex64]{}, grain.View1[complex64]{}))
		succeed(t, ForwardReal(s, none, must(grain.NewView2[float32](s, "x", 0, 8))))
		padding := must(grain.Upload(s, "padding", []complex64{1, 2, 3}))
		succeed(t, InverseCropped(s, grain.View1[float32]{}, padding, Axis{0, 5}))
		succeed(t, ForwardPadded(s, padding, grain.View1[float32]{}, Axis{0, 5}))
		graintest.Equal(t, padding, grain.Wrap1(make([]complex64, 3)))
	})
}

func TestBadArgumentsChangeNothing(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		values, _ := geometric(16)
		line := must(grain.Upload(s, "z", values))
		z := must(grain.ViewOf[grain.View2[complex64]](grain.WindowOf(line), 0, []int{4, 4}, []int{4, 1}))
		transposed := must(grain.ViewOf[grain.View2[complex64]](grain.WindowOf(line), 0, []int{4, 4}, []int{1, 4}))
		unpadded := must(grain.ViewOf[grain.View2[float32]](grain.WindowOf(line), 0, []int{4, 6}, []int{6, 1}))
		x, freed := must(grain.NewView2[float32](s, "x", 4, 4)), must(grain.NewView2[complex64](s, "freed", 4, 4))
		freed.Free()
		point := must(grain.NewView0[complex64](s, "point"))
		for _, c := range []struct {
			err  error
			want string
		}{
			{Forward(s, z, z.Slice(1, 0, 3)), `fft.Forward: the spectrum of view "z" of shape [4 3] has the shape [4 3], and so cannot be view "z" of shape [4 4]`},
			{ForwardReal(s, z, x), "has the shape [4 3]"},
			{InverseReal(s, x, z, 1, 0), "has the shape [3 4]"},
			{ForwardReal(s, line, x), "has the shape [4 3]"},
			{Forward(s, z, z, 2), "has no axis 2"},
			{Inverse(s, z, z, 0, -3), "has no axis -3"},
			{Forward(s, z, z, 1, -1), "axis 1 is given twice"},
			{Forward(s, point, point), "rank 0"},
			{ForwardReal(s, z, must(grain.NewView2[float64](s, "x", 4, 6))), "float64 and complex64 differ in precision"},
			{Forward(s, line.Slice(0, 1, 9), line.Slice(0, 0, 8)), "overlap"},
			{Forward(s, z, transposed), "overlap"},
			{ForwardReal(s, z, unpadded), "overlap"},
			{ForwardPadded(s, z, x), "no axes"},
			{ForwardPadded(s, z, x, Axis{1, 3}), "longer than the transform's length of 3"},
			{InverseCropped(s, x, z, Axis{1, math.MaxInt}), "cannot be"},
			{Forward(s, z, freed), "used after Free"},
			{Forward(nil, z, z), "the space is nil"},
		} {
			failsWith(t, c.err, c.want)
		}
		graintest.Equal(t, line, grain.Wrap1(values))
	})
}

func TestSmallInPlainGo(t *testing.T) {
	for n := range MaxSmall + 1 {
		signal, _ := geometric(n)
		x := widened(signal)
		ForwardSmall(x)
		if off := distance(x, definition(widened(signal), n, false)); !(off < 2e-15) {
			t.Errorf("length %d: the relative error is %.2g", n, off)
		}
		InverseSmall(x)
		if off := distance(x, widened(signal)); !(off < 1e-15) {
			t.Errorf("length %d: the relative error of the way back is %.2g", n, off)
		}
	}
}

func TestSmallInKernel(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		signal, want := geometric(12)
		x := must(grain.Upload(s, "x", signal))
		transform := func(n int) error {
			err := grain.For(s, grain.Range(0, 1), func(int) {
				var local [40]complex64
				hint.Unrolled(12, func(j int) { local[j] = x.At(j) })
				ForwardSmall(local[:hint.Const(n)])
				hint.Unrolled(12, func(k int) { x.Set(k, local[k]) })
			})
			if err != nil {
				return err
			}
			return s.Fence()
		}
		succeed(t, transform(12))
		if off := distance(widened(must(x.Download())), want); !(off < 3e-7) {
			t.Errorf("the relative error is %.2g", off)
		}
		failsWith(t, transform(33), "length 33: the limit is 32")
	})
}

func TestRootsAreAccurate(t *testing.T) {
	for _, n := range []int{1, 7, 360, 1<<40 + 15} {
		for i := range 100 {
			k := i * (n/100 + 1) % n
			got, want := root[float64](k, n), cmplx.Rect(1, -2*math.Pi*float64(k)/float64(n))
			if cmplx.Abs(complex(got.re, got.im)-want) > 2e-15 {
				t.Errorf("root %d of %d is %v, not %v", k, n, got, want)
			}
		}
	}
}

func TestLinesRunInVectorsWithNoChecks(t *testing.T) {
	var report strings.Builder
	s := must(grain.Config{Explain: &report}.Open("serial"))
	defer s.Close()
	if has := s.Capabilities(); !has.Compiled || has.VectorBytes == 0 {
		t.Skip("the space compiles no vectors")
	}
	z := must(grain.NewView2[complex64](s, "z", 32, 24))
	succeed(t, Forward(s, z, z, 1))
	if text := report.String(); !strings.Contains(text, "at a time, in vectors") || strings.Contains(text, "points: run one") || !strings.Contains(text, " 0 kept") {
		t.Error(text)
	}
}

func TestAFailureStaysWithItsColumn(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		if !s.Capabilities().Compiled {
			t.Skip("as plain Go, it is not known what a failed kernel writes")
		}
		const n = 16
		signal, want := geometric(n)
		x := must(grain.Upload(s, "x", signal))
		for _, isReal := range []bool{false, true} {
			columns := must(grain.NewView2[complex64](s, "columns", n, 2))
			sound, spoiled := columns.Index(1, 0), columns.Index(1, 1).Slice(0, 0, n-1) // all in the gaps of the first
			failsWith(t, cmp.Or(grain.For(s, grain.Range(0, n), func(i int) { spoiled.Set(i, 1) }), s.Fence()), "out of range")
			if isReal {
				succeed(t, ForwardReal(s, sound, must(grain.NewView1[float32](s, "zeros", 2*n-2))))
			} else {
				succeed(t, Forward(s, sound, x))
				if off := distance(widened(must(sound.Download())), want); !(off < 1e-6) {
					t.Errorf("the relative error is %.2g", off)
				}
			}
			succeed(t, Inverse(s, sound, sound))
			succeed(t, s.Fence())
			_, err := spoiled.Download()
			failsWith(t, err, "out of range")
		}
	})
}
