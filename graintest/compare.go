package graintest

import (
	"fmt"
	"math"
	"math/cmplx"
	"reflect"
	"slices"
	"strings"

	"github.com/grainhpc/grain"
)

// A Reporter is told of differences. A [testing.TB] is one.
type Reporter interface {
	Helper()                           // leaves the caller out of reported positions
	Errorf(format string, args ...any) // reports a difference, and returns
}

// Equal reports whether got and want have the same shape and equal elements. If not, it fails the test with the first
// few indices at which they differ, and their number. Elements are equal as by ==, except that NaN equals NaN.
//
// The views may have any layouts, strides and spaces: [grain.Wrap1] and its kin make one of a slice.
// Equal waits for their spaces, and a failure that was queued there fails the test.
func Equal[T comparable](t Reporter, got, want grain.View[T]) bool {
	t.Helper()
	return EqualFunc(t, got, want, func(a, b T) bool { return a == b || same(reflect.ValueOf(a), reflect.ValueOf(b)) })
}

// A Tolerance allows a number to be off by Abs + Rel·|want|.
type Tolerance struct {
	Abs float64 // the error allowed whatever the size of the number
	Rel float64 // the further error allowed, as a fraction of that size
}

// Near is [Equal] within a tolerance. An infinity is near only itself, and NaN only NaN.
func Near[T ~float32 | ~float64 | ~complex64 | ~complex128](t Reporter, got, want grain.View[T], tol Tolerance) bool {
	t.Helper()
	if !(tol.Abs >= 0 && tol.Rel >= 0) {
		t.Errorf("graintest: the tolerance %+v is negative or NaN", tol)
		return false
	}
	return EqualFunc(t, got, want, func(a, b T) bool { return a == b || tol.allows(reflect.ValueOf(a), reflect.ValueOf(b)) })
}

func (tol Tolerance) allows(got, want reflect.Value) bool {
	a, b := widen(got), widen(want)
	if !finite(a) || !finite(b) {
		return same(got, want)
	}
	// A quarter of the distance between finite numbers is finite.
	if max(cmplx.Abs(a), cmplx.Abs(b)) > math.MaxFloat64/4 {
		a, b, tol.Abs = a/4, b/4, tol.Abs/4
	}
	return cmplx.Abs(a-b) <= tol.Abs+tol.Rel*cmplx.Abs(b)
}

func widen(v reflect.Value) complex128 {
	if v.CanFloat() {
		return complex(v.Float(), 0)
	}
	return v.Complex()
}

func finite(z complex128) bool { return !cmplx.IsInf(z) && !cmplx.IsNaN(z) }

// same is ==, with NaN equal to NaN wherever it is in a value.
func same(a, b reflect.Value) bool {
	switch {
	case a.CanFloat() || a.CanComplex():
		same := func(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) }
		x, y := widen(a), widen(b)
		return same(real(x), real(y)) && same(imag(x), imag(y))
	case a.Kind() == reflect.Array:
		for i := range a.Len() {
			if !same(a.Index(i), b.Index(i)) {
				return false
			}
		}
		return true
	case a.Kind() == reflect.Struct:
		for field, value := range a.Fields() {
			if field.Name != "_" && !same(value, b.FieldByIndex(field.Index)) {
				return false
			}
		}
		return true
	}
	return a.Equal(b)
}

// shown is the most differences that a report lists.
const shown = 8

// EqualFunc is [Equal] with equal to compare the elements.
func EqualFunc[T any](t Reporter, got, want grain.View[T], equal func(got, want T) bool) bool {
	t.Helper()
	name := "the view"
	if got.Label() != "" {
		name = fmt.Sprintf("view %q", got.Label())
	}
	a, err := got.Download()
	if err != nil {
		t.Errorf("reading %s: %v", name, err)
		return false
	}
	b, err := want.Download()
	if err != nil {
		t.Errorf("reading what %s should hold: %v", name, err)
		return false
	}
	shape := shapeOf(got)
	if !slices.Equal(shape, shapeOf(want)) {
		t.Errorf("%s has shape %v, want %v", name, shape, shapeOf(want))
		return false
	}
	var list strings.Builder
	differ := 0
	for i := range a {
		if equal(a[i], b[i]) {
			continue
		}
		if differ++; differ <= shown {
			fmt.Fprintf(&list, "\n\t%v: got %v, want %v", indexOf(i, shape), a[i], b[i])
		}
	}
	if differ > shown {
		list.WriteString("\n\t...")
	}
	if differ > 0 {
		t.Errorf("%s differs at %d of %d elements:%s", name, differ, len(a), &list)
	}
	return differ == 0
}

func shapeOf[T any](v grain.View[T]) []int {
	shape := make([]int, v.Rank())
	for d := range shape {
		shape[d] = v.Extent(d)
	}
	return shape
}

// indexOf returns the indices of element i, counted in row-major order.
func indexOf(i int, shape []int) []int {
	index := make([]int, len(shape))
	for d, n := range slices.Backward(shape) {
		index[d], i = i%n, i/n
	}
	return index
}
