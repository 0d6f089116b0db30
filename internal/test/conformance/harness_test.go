package conformance

import (
	"flag"
	"log"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/test/testspace"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "40", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

// A test checks one space.
type test = func(t *testing.T, s *grain.Space)

// each runs f on every space, in parallel with other tests.
func each(t *testing.T, f test) {
	t.Parallel()
	testspace.Run(t, func(t *testing.T, s *grain.Space) {
		t.Parallel()
		f(t, s)
	})
}

// eachOf is [each] for several named tests, such as the instantiations of a generic one.
func eachOf(t *testing.T, tests map[string]test) {
	t.Parallel()
	for _, name := range slices.Sorted(maps.Keys(tests)) {
		t.Run(name, func(t *testing.T) { each(t, tests[name]) })
	}
}

// alone runs f on every space while nothing else runs.
func alone(t *testing.T, f test) { testspace.Run(t, f) }

// property checks f on every space, for many of its random draws.
func property(t *testing.T, f func(t *rapid.T, s *grain.Space)) {
	each(t, func(t *testing.T, s *grain.Space) { rapid.Check(t, func(t *rapid.T) { f(t, s) }) })
}

// stream opens a stream of s for the length of the test. A failure left on it fails the test.
func stream(t *testing.T, s *grain.Space) *grain.Space {
	t.Helper()
	return closeLater(t, try(s.Stream()).must(t))
}

// open opens a space for the length of the test.
func open(t *testing.T, name string) *grain.Space {
	t.Helper()
	return closeLater(t, try(grain.Open(name)).must(t))
}

func closeLater(t *testing.T, s *grain.Space) *grain.Space {
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Errorf("closing %s: %v", s.Name(), err)
		}
	})
	return s
}

// compiled reports whether s compiles its kernels, rather than calling them as plain Go.
func compiled(s *grain.Space) bool { return !strings.Contains(s.Name(), "uncompiled") }

func needCompiled(t *testing.T, s *grain.Space) {
	t.Helper()
	if !compiled(s) {
		t.Skipf("%s runs kernels as plain Go: this test needs `go tool grain test`", s.Name())
	}
}

// A reporter is a *testing.T or a *rapid.T.
type reporter interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

func must(t reporter, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// An outcome holds the two results of a call, so that try(f()).must(t) is an expression.
type outcome[T any] struct {
	value T
	err   error
}

func try[T any](value T, err error) outcome[T] { return outcome[T]{value, err} }

func (o outcome[T]) must(t reporter) T {
	t.Helper()
	must(t, o.err)
	return o.value
}

func upload[T any](t reporter, s *grain.Space, label string, data []T) grain.View1[T] {
	t.Helper()
	return try(grain.Upload(s, label, data)).must(t)
}

func zeros[T any](t reporter, s *grain.Space, label string, n int) grain.View1[T] {
	t.Helper()
	return try(grain.NewView1[T](s, label, n)).must(t)
}

func download[T any](t reporter, v interface{ Download() ([]T, error) }) []T {
	t.Helper()
	return try(v.Download()).must(t)
}

// tabulate returns f(0) … f(n-1).
func tabulate[T any](n int, f func(i int) T) []T {
	table := make([]T, n)
	for i := range table {
		table[i] = f(i)
	}
	return table
}

// sequence returns 0 … n-1.
func sequence(n int) []int { return tabulate(n, func(i int) int { return i }) }

// hash scrambles i, on the host or in a kernel. It is the finaliser of SplitMix64.
func hash(i int) uint64 {
	x := uint64(i) + 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// noise returns n integers in [0, limit), the same in every run.
func noise(n, limit int) []int {
	return tabulate(n, func(i int) int { return int(hash(i+limit) % uint64(limit)) })
}

type pair[A, B any] struct {
	A A
	B B
}

// cross returns every pair of an a and a b.
func cross[A, B any](as []A, bs []B) []pair[A, B] {
	return tabulate(len(as)*len(bs), func(i int) pair[A, B] { return pair[A, B]{as[i/len(bs)], bs[i%len(bs)]} })
}

// lengths lie on both sides of the widths of vectors, warps and their unrolled multiples.
var lengths = slices.Concat([]int{0, 1, 7, 8, 9}, sequence(66)[31:], []int{1000})
