// Package graintest runs a test on every space present, and compares views.
//
//	func TestDouble(t *testing.T) {
//		graintest.Run(t, func(t *testing.T, s *grain.Space) {
//			x, err := grain.Upload(s, "x", []int{1, 2, 3})
//			if err != nil {
//				t.Fatal(err)
//			}
//			if err := grain.For(s, x.Range(), func(i int) { *x.Ptr(i) *= 2 }); err != nil {
//				t.Fatal(err)
//			}
//			graintest.Equal(t, x, grain.Wrap1([]int{2, 4, 6}))
//		})
//	}
//
// Run the tests with "go tool grain test". Under the plain go command only the host's spaces are present.
package graintest

import (
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/backend/omp"
)

// Run runs f as a subtest on each space present, and names the subtest after it.
//
// The spaces are serial, threads:3, cuda, omp where that is a GPU, and check. If one of the last three does not open,
// its subtest is skipped with the reason. $GRAIN_TEST_SPACES, a list of names separated by commas, replaces them all,
// and then one that does not open fails.
//
// A space is opened once in a process. Each subtest gets a stream of its own, so f may call t.Parallel.
// A failure that is still queued on that stream when the subtest ends fails it.
func Run(t *testing.T, f func(t *testing.T, s *grain.Space)) {
	t.Helper()
	for _, u := range subjects(os.Getenv("GRAIN_TEST_SPACES")) {
		t.Run(u.name, func(t *testing.T) {
			t.Helper()
			f(t, u.stream(t))
		})
	}
}

// A subject is a space to test on.
type subject struct {
	name     string
	optional bool
}

func subjects(setting string) (all []subject) {
	for name := range strings.SplitSeq(setting, ",") {
		if name = strings.TrimSpace(name); name != "" {
			all = append(all, subject{name: name})
		}
	}
	if all != nil {
		return all
	}
	// Three workers divide few ranges evenly.
	all = []subject{{name: "serial"}, {name: "threads:3"}, {name: "cuda", optional: true}}
	if omp.MayAccelerate() {
		all = append(all, subject{name: "omp", optional: true})
	}
	return append(all, subject{name: "check", optional: true})
}

// openers holds, for each name, a func() (*grain.Space, error) that opens the space once.
var openers sync.Map

// stream returns a new stream of the space, which lasts as long as the test.
func (u subject) stream(t testing.TB) *grain.Space {
	t.Helper()
	open, _ := openers.LoadOrStore(u.name, sync.OnceValues(func() (*grain.Space, error) { return grain.Open(u.name) }))
	space, err := open.(func() (*grain.Space, error))()
	switch {
	case err != nil && u.optional:
		t.Skip(err)
	case err != nil:
		t.Fatal(err)
	}
	s, err := space.Stream()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Errorf("a failure was still queued on %s when the test ended: %v", s.Name(), err)
		}
	})
	return s
}
