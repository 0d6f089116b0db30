//go:build long

package selection

import (
	"testing"

	"github.com/grainhpc/grain"
)

// n fills any GPU with several points to a thread, and ends in part of a tile.
const n = 1<<20 + 37

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func zeros[T any](t *testing.T, s *grain.Space, label string, n int) grain.View1[T] {
	t.Helper()
	v, err := grain.NewView1[T](s, label, n)
	must(t, err)
	return v
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s = %+v, want %+v", what, got, want)
	}
}

// holds checks that element i of v, in row-major order, is want(i). It asks for them in order.
func holds[T comparable](t *testing.T, v interface {
	Label() string
	Download() ([]T, error)
}, want func(i int) T) {
	t.Helper()
	all, err := v.Download()
	must(t, err)
	for i, got := range all {
		if w := want(i); got != w {
			t.Fatalf("element %d of %s = %+v, want %+v", i, v.Label(), got, w)
		}
	}
}

// noise returns a number below 1000 that has no pattern in i, on the host or in a kernel.
func noise(i int) int {
	x := uint64(i+1) * 0x9e3779b97f4a7c15
	return int((x ^ x>>29) * 0x94d049bb133111eb >> 33 % 1000)
}

// sumOf returns f(lo) + … + f(hi-1).
func sumOf(lo, hi int, f func(i int) int) (sum int) {
	for i := lo; i < hi; i++ {
		sum += f(i)
	}
	return sum
}

// An affine is the map x → Ax + B. Composing them does not commute, and its identity is not zero.
type affine struct{ A, B uint32 }

func newAffine(i int) affine  { return affine{uint32(2*noise(i) + 3), uint32(noise(-i) + 1)} }
func then(f, g affine) affine { return affine{g.A * f.A, g.A*f.B + g.B} }

var (
	unchanged = affine{A: 1}
	compose   = grain.NewReducer(unchanged, then)
)
