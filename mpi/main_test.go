package mpi_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/mpi"
)

// The tests hold for any number of ranks. They run alone, and TestJobs runs them again under each launcher.
var (
	world      *mpi.Comm
	rank, size int
	next, prev int // round a ring
)

func TestMain(m *testing.M) {
	err := mpi.Run(func(c *mpi.Comm) error {
		world, rank, size = c, c.Rank(), c.Size()
		next, prev = (rank+1)%size, (rank+size-1)%size
		if name := os.Getenv(mishapVariable); name != "" {
			return mishaps[name].act()
		}
		if m.Run() != 0 {
			return errors.New("tests failed")
		}
		return nil
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func wantError(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Fatalf("rank %d got the error %v, want one with %q", rank, err, text)
		}
	}
}

// numbered returns n values that differ from each other, and from those of any other seed.
func numbered(seed, n int) []int {
	values := make([]int, n)
	for i := range values {
		values[i] = seed<<24 + i + 1
	}
	return values
}

// A storage is a way to lay out a matrix.
type storage struct {
	layout grain.Layout
	gaps   bool
	pinned bool
}

var storages = []storage{{}, {layout: grain.LayoutLeft}, {gaps: true}, {layout: grain.LayoutLeft, gaps: true}, {pinned: true}}

// matrix returns a view on s that holds the numbers of a seed, and all of the view that it is a part of.
func (st storage) matrix(s *grain.Space, seed, rows, cols int) (part, whole grain.View2[int]) {
	opts := []grain.ViewOption{st.layout}
	if st.pinned {
		opts = append(opts, grain.Pinned)
	}
	if st.gaps {
		whole = must(grain.NewView2[int](s, "matrix", 2*rows, cols+2, opts...))
		part = whole.Step(0, 2).Slice(1, 1, cols+1)
	} else {
		whole = must(grain.NewView2[int](s, "matrix", rows, cols, opts...))
		part = whole
	}
	return part, must(whole, errors.Join(grain.Copy(s, part, numberedMatrix(seed, rows, cols)), s.Fence()))
}

func numberedMatrix(seed, rows, cols int) grain.View2[int] {
	return grain.Wrap2(numbered(seed, rows*cols), rows, cols)
}
