package spoiling

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
)

type vector = grain.View1[int]

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func second[T any](_ T, err error) error { return err }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// failsIn checks that err is the failure of the kernel with that label.
func failsIn(t *testing.T, err error, label string) {
	t.Helper()
	if e, ok := errors.AsType[*grain.KernelError](err); !ok || e.Kernel != label {
		t.Fatalf("got %v, want the failure of kernel %q", err, label)
	}
}

func holds(t *testing.T, v vector, want ...int) {
	t.Helper()
	if got, err := v.Download(); err != nil || !slices.Equal(got, want) {
		t.Fatalf("view %q holds %v, %v; want %v", v.Label(), got, err, want)
	}
}

// spoiled checks that the first read of v returns the failure of a kernel, and that the second succeeds.
func spoiled(t *testing.T, v vector, label string) {
	t.Helper()
	failsIn(t, second(v.Download()), label)
	check(t, second(v.Download()))
}

// compiled runs f on the spaces that can see what a kernel writes.
func compiled(t *testing.T, f func(t *testing.T, s *grain.Space)) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		if strings.Contains(s.Name(), "uncompiled") {
			t.Skip("an uncompiled space cannot read captures")
		}
		f(t, s)
	})
}

// devices runs f on the spaces where a launch returns before its failure is known.
func devices(t *testing.T, f func(t *testing.T, s *grain.Space)) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		if s.IsHost() {
			t.Skip("a failure does not wait in a queue here")
		}
		f(t, s)
	})
}

func stream(t *testing.T, s *grain.Space) *grain.Space {
	side := must(s.Stream())
	t.Cleanup(func() { check(t, side.Close()) })
	return side
}

func zeros(s *grain.Space, label string, n int, opts ...grain.ViewOption) vector {
	return must(grain.NewView1[int](s, label, n, opts...))
}

// The tests share a few kernels, since each takes time to compile.

// set gives every element of y the value, by a kernel that has a check to make. It fails, before it writes, if bad.
func set(s *grain.Space, label string, y vector, value int, bad bool) error {
	return grain.For(s, y.Range().Label(label), func(i int) {
		if bad {
			panic("planted")
		}
		y.Set(i, value)
	})
}

// fail queues a kernel that should write y and fails. On the host it also checks that the launch says so.
func fail(t *testing.T, s *grain.Space, label string, y vector) {
	t.Helper()
	if err := set(s, label, y, 1, true); s.IsHost() {
		failsIn(t, err, label)
	} else {
		check(t, err)
	}
}

// failAndHear is fail, followed by the call that returns the failure.
func failAndHear(t *testing.T, s *grain.Space, label string, y vector) {
	t.Helper()
	failsIn(t, cmp.Or(set(s, label, y, 1, true), s.Fence()), label)
}

// next sets y to x + 1, by a kernel that cannot fail.
func next(s *grain.Space, y, x vector) error {
	return grain.For(s, y.Range().Label("next"), func(i int) { y.Set(i, x.At(i)+1) })
}

func sum(s *grain.Space, x vector) (int, error) {
	return grain.Reduce(s, x.Range(), grain.Sum[int](), func(i int) int { return x.At(i) })
}
