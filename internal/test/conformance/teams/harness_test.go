package teams

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/test/testspace"
)

// each runs f on a stream of every space, in parallel with other tests.
func each(t *testing.T, f func(t *testing.T, s *grain.Space)) {
	t.Parallel()
	testspace.Run(t, f)
}

// A shape is a team's size and lanes. Both are compiled in, so each costs a kernel.
type shape struct{ size, lanes int }

func (sh shape) league(n int) grain.TeamPolicy { return grain.Teams(n, sh.size).Lanes(sh.lanes) }

var (
	sizes = []shape{{1, 1}, {3, 1}, {32, 1}, {33, 1}, {256, 1}, {1024, 1}}
	laned = []shape{{3, 2}, {33, 4}, {32, 8}, {5, 16}, {1, 32}, {32, 32}}
	all   = slices.Concat(sizes, laned)
	some  = []shape{{1, 1}, {33, 1}, {33, 4}, {3, 32}}
)

// eachShape is [each] for several shapes.
func eachShape(t *testing.T, shapes []shape, f func(t *testing.T, s *grain.Space, sh shape)) {
	t.Parallel()
	for _, sh := range shapes {
		t.Run(fmt.Sprintf("%dx%d", sh.size, sh.lanes), func(t *testing.T) {
			each(t, func(t *testing.T, s *grain.Space) {
				needThreads(t, s, sh.size*sh.lanes)
				f(t, s, sh)
			})
		})
	}
}

// id numbers the threads of a league.
func id(m grain.Team) int { return m.LeagueRank()*m.Size() + m.Rank() }

// perThread returns what body gives on each thread of a league.
func perThread[T any](t *testing.T, s *grain.Space, sh shape, league int, body func(m grain.Team) T) []T {
	t.Helper()
	out := zeros[T](t, s, "out", league*sh.size)
	must(t, grain.For(s, sh.league(league), func(m grain.Team) { out.Set(id(m), body(m)) }))
	return download(t, out)
}

// expected is [perThread] in plain Go.
func expected[T any](sh shape, league int, f func(team, rank int) T) []T {
	return tabulate(league*sh.size, func(i int) T { return f(i/sh.size, i%sh.size) })
}

func compiled(s *grain.Space) bool { return !strings.Contains(s.Name(), "uncompiled") }

func needCompiled(t *testing.T, s *grain.Space) {
	t.Helper()
	if !compiled(s) {
		t.Skipf("%s runs kernels as plain Go: this test needs `go tool grain test`", s.Name())
	}
}

// needThreads skips a test whose teams are larger than s allows.
func needThreads(t *testing.T, s *grain.Space, n int) {
	t.Helper()
	if most := s.Capabilities().TeamThreads; n > most {
		t.Skipf("the teams of %s have at most %d threads, and this test needs %d", s.Name(), most, n)
	}
}

// threadLimit returns the limit on the size of a team, as errors give it.
func threadLimit(s *grain.Space) string { return fmt.Sprint(s.Capabilities().TeamThreads) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// An outcome holds the two results of a call, so that try(f()).must(t) is an expression.
type outcome[T any] struct {
	value T
	err   error
}

func try[T any](value T, err error) outcome[T] { return outcome[T]{value, err} }

func (o outcome[T]) must(t *testing.T) T {
	t.Helper()
	must(t, o.err)
	return o.value
}

func zeros[T any](t *testing.T, s *grain.Space, label string, n int) grain.View1[T] {
	t.Helper()
	return try(grain.NewView1[T](s, label, n)).must(t)
}

func download[T any](t *testing.T, v interface{ Download() ([]T, error) }) []T {
	t.Helper()
	return try(v.Download()).must(t)
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s = %+v, want %+v", what, got, want)
	}
}

func equalAll[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	equal(t, "the length of "+what, len(got), len(want))
	for i := range want {
		if got[i] != want[i] {
			equal(t, fmt.Sprintf("%s[%d] of %d", what, i, len(want)), got[i], want[i])
		}
	}
}

// refused checks that a launch's error, whether it came at once or comes from the next wait, mentions each
// of the words, and that s is usable afterwards. It returns the error.
func refused(t *testing.T, s *grain.Space, err error, words ...string) error {
	t.Helper()
	if err == nil {
		err = s.Fence()
	}
	if err == nil {
		t.Fatalf("got no error, want one that mentions %q", words)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("the error does not mention %q: %v", word, err)
		}
	}
	sum := try(grain.Reduce(s, grain.Teams(5, 33), grain.Sum[int](), func(m grain.Team) int {
		return grain.Broadcast(m, m.Rank(), 32)
	})).must(t)
	equal(t, "after an error, the next reduction", sum, 5*33*32)
	return err
}

// failure is [refused] for a kernel that ran.
func failure(t *testing.T, s *grain.Space, err error, words ...string) *grain.KernelError {
	t.Helper()
	err = refused(t, s, err, words...)
	e, ok := errors.AsType[*grain.KernelError](err)
	if !ok {
		t.Fatalf("got error %v, want a *grain.KernelError", err)
	}
	return e
}

// line returns the line of its call.
func line() int {
	_, _, n, _ := runtime.Caller(1)
	return n
}

// tabulate returns f(0) … f(n-1).
func tabulate[T any](n int, f func(i int) T) []T {
	table := make([]T, n)
	for i := range table {
		table[i] = f(i)
	}
	return table
}

// fold joins f(lo) … f(hi-1) to start, in order.
func fold[T any](start T, join func(a, b T) T, lo, hi int, f func(i int) T) T {
	for i := lo; i < hi; i++ {
		start = join(start, f(i))
	}
	return start
}

func sumOf(lo, hi int, f func(i int) int) int {
	return fold(0, func(a, b int) int { return a + b }, lo, hi, f)
}

// noise returns a number below 1000 that has no pattern in a or b, on the host or in a kernel.
func noise(a, b int) int {
	x := uint64(a+1)*0x9e3779b97f4a7c15 + uint64(b)*0xbf58476d1ce4e5b9
	return int((x ^ x>>29) * 0x94d049bb133111eb >> 33 % 1000)
}

// An affine is the map x → Ax + B. Composing them does not commute, so it shows the order of a scan.
type affine struct{ A, B uint32 }

func newAffine(a, b int) affine { return affine{uint32(2*noise(a, b) + 3), uint32(noise(b, a) + 1)} }
func then(f, g affine) affine   { return affine{g.A * f.A, g.A*f.B + g.B} }

var (
	unchanged = affine{A: 1}
	compose   = grain.NewReducer(unchanged, then)
)
