package conformance

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/test/testspace"
)

// shown is the most differences that one comparison reports.
const shown = 8

// equal fails the test unless got is want. Floats must have the same bits, except that all NaNs are alike.
func equal[T any](t reporter, got, want T, format string, args ...any) {
	t.Helper()
	if d := differences(reflect.ValueOf(got), reflect.ValueOf(want), 0); d != nil {
		t.Fatalf("%s:\n\t%s", fmt.Sprintf(format, args...), strings.Join(d, "\n\t"))
	}
}

// agree checks that f gives the same results in a kernel as in plain Go, with one point for each input.
// On a device that does not keep subnormal numbers, it passes over the points that take or give one.
func agree[In, Out any](t reporter, s *grain.Space, inputs []In, f func(In) Out) {
	t.Helper()
	agreeWithin(t, s, 0, inputs, f)
}

// agreeWithin is [agree] with a tolerance, in units in the last place, for results that are finite and not zero.
func agreeWithin[In, Out any](t reporter, s *grain.Space, ulps float64, inputs []In, f func(In) Out) {
	t.Helper()
	in, out := upload(t, s, "in", inputs), zeros[Out](t, s, "out", len(inputs))
	must(t, grain.For(s, in.Range(), func(i int) { out.Set(i, f(in.At(i))) }))
	wrong := 0
	for i, got := range download(t, out) {
		want := f(inputs[i])
		d := differences(reflect.ValueOf(got), reflect.ValueOf(want), ulps)
		if d == nil || testspace.MayFlush(s, inputs[i], want) {
			continue
		}
		if wrong++; wrong <= shown {
			t.Errorf("point %d, input %T %+[2]v:\n\t%s", i, inputs[i], strings.Join(d, "\n\t"))
		}
	}
	if wrong > shown {
		t.Errorf("%d of %d points are wrong", wrong, len(inputs))
	}
}

// A trial is one of the two runs of a scenario: on a space, or in plain Go.
type trial struct {
	t        reporter
	space    *grain.Space // nil for plain Go
	watched  []func() snapshot
	launches int
	history  []snapshot
}

// A snapshot is the contents of a view or slice after a launch.
type snapshot struct {
	what string
	data any
}

// both runs a scenario on s and in plain Go. What it made by [view] and [slice] must be equal after each launch.
func both(t reporter, s *grain.Space, scenario func(x *trial)) {
	t.Helper()
	want, got := &trial{t: t}, &trial{t: t, space: s}
	scenario(want)
	scenario(got)
	if len(want.history) == 0 {
		t.Fatalf("the scenario leaves nothing to compare")
	}
	for i, w := range want.history {
		equal(t, got.history[i].data, w.data, "%s", w.what)
	}
}

// For calls body for 0 … n-1.
func (x *trial) For(n int, body func(i int)) {
	x.t.Helper()
	x.launch(n, body, func() error { return grain.For(x.space, grain.Range(0, n), body) })
}

// For2 is For over a box.
func (x *trial) For2(rows, columns int, body func(i, j int)) {
	x.t.Helper()
	x.launch(rows*columns, func(k int) { body(k/columns, k%columns) }, func() error {
		return grain.For2(x.space, grain.MDRange([2]int{}, [2]int{rows, columns}), body)
	})
}

func (x *trial) launch(n int, plain func(i int), compiled func() error) {
	x.t.Helper()
	x.launches++
	if x.space == nil {
		for i := range n {
			plain(i)
		}
	} else if err := wait(x.space, compiled()); err != nil {
		x.t.Fatalf("launch %d, of %d points: %v", x.launches, n, err)
	}
	for _, take := range x.watched {
		s := take()
		s.what = fmt.Sprintf("%s after launch %d, of %d points", s.what, x.launches, n)
		x.history = append(x.history, s)
	}
}

// view returns a copy of data in the trial's memory.
func view[T any](x *trial, label string, data []T) grain.View1[T] {
	x.t.Helper()
	if x.space == nil {
		return grain.Wrap1(slice(x, label, data))
	}
	v := upload(x.t, x.space, label, data)
	x.watched = append(x.watched, func() snapshot { return snapshot{label, download(x.t, v)} })
	return v
}

// slice returns a copy of data in Go's memory.
func slice[T any](x *trial, label string, data []T) []T {
	data = slices.Clip(slices.Clone(data))
	x.watched = append(x.watched, func() snapshot { return snapshot{label, slices.Clone(data)} })
	return data
}

// wait returns the error of a launch, whether it came at once or comes from the next wait.
func wait(s *grain.Space, err error) error {
	if err != nil {
		return err
	}
	return s.Fence()
}

// differences lists where got is not want, each as a path and the two values.
func differences(got, want reflect.Value, ulps float64) (found []string) {
	var same bool
	switch want.Kind() {
	case reflect.Struct:
		for i := range want.NumField() {
			for _, d := range differences(got.Field(i), want.Field(i), ulps) {
				found = append(found, "."+want.Type().Field(i).Name+d)
			}
		}
		return found
	case reflect.Array, reflect.Slice:
		if got.Len() != want.Len() {
			return []string{fmt.Sprintf(" has length %d, want %d", got.Len(), want.Len())}
		}
		for i := 0; i < want.Len() && len(found) < shown; i++ {
			for _, d := range differences(got.Index(i), want.Index(i), ulps) {
				found = append(found, fmt.Sprintf("[%d]%s", i, d))
			}
		}
		return found
	case reflect.Float32, reflect.Float64:
		same = near(got.Float(), want.Float(), want.Float(), ulps, want.Type().Bits())
	case reflect.Complex64, reflect.Complex128:
		// Rounding errors are relative to the larger part.
		g, w, bits := got.Complex(), want.Complex(), want.Type().Bits()/2
		scale := max(finite(real(w)), finite(imag(w)))
		same = near(real(g), real(w), scale, ulps, bits) && near(imag(g), imag(w), scale, ulps, bits)
	default:
		same = got.Equal(want)
	}
	if same {
		return nil
	}
	return []string{fmt.Sprintf(" = %v, want %v", got, want)}
}

// near reports whether got is want, or within ulps of it at the given scale, in floats of the given size.
func near(got, want, scale, ulps float64, bits int) bool {
	if math.Float64bits(got) == math.Float64bits(want) || math.IsNaN(got) && math.IsNaN(want) {
		return true
	}
	ulp := max(finite(scale)*0x1p-52, math.SmallestNonzeroFloat64)
	if bits == 32 {
		ulp = max(finite(scale)*0x1p-23, math.SmallestNonzeroFloat32)
	}
	return ulps > 0 && finite(scale) > 0 && math.Abs(got-want) <= ulps*ulp
}

// finite returns |x|, or 0 for an infinity or a NaN.
func finite(x float64) float64 {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return 0
	}
	return math.Abs(x)
}
