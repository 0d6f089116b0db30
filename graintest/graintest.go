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
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/test/testspace"
)

// Run runs f as a subtest on each space present, and names the subtest after it.
//
// The spaces are serial, threads:3, cuda, omp and vulkan where those are GPUs, and check. If one of the last four does not open,
// its subtest is skipped with the reason. $GRAIN_TEST_SPACES, a list of names separated by commas, replaces them all,
// and then one that does not open fails.
//
// A space is opened once in a process. Each subtest gets a stream of its own, so f may call t.Parallel.
// A failure that is still queued on that stream when the subtest ends fails it.
func Run(t *testing.T, f func(t *testing.T, s *grain.Space)) {
	t.Helper()
	testspace.Run(t, f, "check")
}
