package graintest_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
)

// A record keeps what a comparison reports.
type record struct{ strings.Builder }

func (*record) Helper()                             {}
func (r *record) Errorf(format string, args ...any) { fmt.Fprintf(r, format, args...) }

// A printer stands for the *testing.T of a test.
type printer struct{}

func (printer) Helper()                           {}
func (printer) Errorf(format string, args ...any) { fmt.Printf(format+"\n", args...) }

var t printer

func ExampleEqual() {
	got := grain.Wrap2([]int{1, 4, 2, 5, 0, 6}, 2, 3, grain.LayoutLeft)
	graintest.Equal(t, got, grain.Wrap2([]int{1, 2, 3, 4, 5, 6}, 2, 3))
	// Output:
	// the view differs at 1 of 6 elements:
	// 	[0 2]: got 0, want 3
}

func ExampleNear() {
	got := grain.Wrap1([]float64{1e-13, 1000.0001, 2.5})
	graintest.Near(t, got, grain.Wrap1([]float64{0, 1000, 2}), graintest.Tolerance{Abs: 1e-12, Rel: 1e-6})
	// Output:
	// the view differs at 1 of 3 elements:
	// 	[2]: got 2.5, want 2
}

func one[T any](x T) grain.View1[T] { return grain.Wrap1([]T{x}) }

func TestReports(t *testing.T) {
	freed := one(1)
	freed.Free()
	ones := []int{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}
	for _, c := range []struct {
		got, want grain.View[int]
		report    string
	}{
		{grain.Wrap2(ones, 2, 3), grain.Wrap2(ones, 3, 2), "the view has shape [2 3], want [3 2]"},
		{grain.Wrap2(ones, 0, 3), grain.Wrap1(ones[:0]), "the view has shape [0 3], want [0]"},
		{one(1).Index(0, 0), one(2).Index(0, 0), "1 of 1 elements:\n\t[]: got 1, want 2"},
		{grain.Wrap3(ones, 2, 2, 3), grain.Wrap3(make([]int, 12), 2, 2, 3), "[1 0 1]: got 1, want 0\n\t..."},
		{freed, one(1), "used after Free"},
		{one(1), freed, "used after Free"},
	} {
		var r record
		if graintest.Equal(&r, c.got, c.want) || !strings.HasSuffix(r.String(), c.report) {
			t.Errorf("reported %q, want it to end in %q", &r, c.report)
		}
	}
}

func TestNaNHidesNoOtherField(t *testing.T) {
	type pair struct {
		x [1]float32
		n int
	}
	nan := [1]float32{float32(math.NaN())}
	graintest.Equal(t, one(pair{nan, 1}), one(pair{nan, 1}))
	for _, other := range []pair{{nan, 2}, {n: 1}} {
		if graintest.Equal(new(record), one(pair{nan, 1}), one(other)) {
			t.Errorf("{NaN 1} equals %v", other)
		}
	}
}

func TestNear(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for _, c := range []struct {
		got, want, abs, rel float64
		near                bool
	}{
		{1.5, 1, 0.5, 0, true}, {1.5, 1, 0.25, 0.25, true}, {1.5, 1, 0, 0.4, false}, {1, 1.5, 0, 0.4, true},
		{nan, nan, 0, 0, true}, {nan, 1, inf, 0, false}, {1, nan, inf, 0, false},
		{inf, inf, 0, 0, true}, {-inf, inf, 1, 1, false}, {1, inf, 1, 1, false},
		{-1.7e308, 1.7e308, 0, 1.5, false}, {5e-324, 0, 0, 0, false},
		{1, 1, -1, 0, false}, {1, 1, 0, nan, false},
	} {
		var r record
		near := graintest.Near(&r, one(c.got), one(c.want), graintest.Tolerance{Abs: c.abs, Rel: c.rel})
		if near != c.near || near != (r.Len() == 0) {
			t.Errorf("%+v: got %v, and the report %q", c, near, &r)
		}
	}
	graintest.Near(t, one[complex64](4+4i), one[complex64](1), graintest.Tolerance{Abs: 5})
	if graintest.Near(new(record), one(4+4i), one(1+0i), graintest.Tolerance{Abs: 4.9}) {
		t.Error("4+4i is within 4.9 of 1")
	}
}
