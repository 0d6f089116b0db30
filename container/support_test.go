package container_test

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
)

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 9)) }

// draw returns n values of f.
func draw[T any](n int, f func() T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = f()
	}
	return values
}

// must unwraps a result whose error no test expects.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got[:min(len(got), 20)], want[:min(len(want), 20)])
	}
}

// failure returns the error of a launch that was written on the caller's line, and must have failed there.
func failure(t *testing.T, s *grain.Space, err error) *grain.KernelError {
	t.Helper()
	if err == nil {
		err = s.Fence()
	}
	e, ok := errors.AsType[*grain.KernelError](err)
	if !ok {
		t.Fatalf("got the error %v, want a KernelError", err)
	}
	if _, file, line, _ := runtime.Caller(1); e.File != file || e.Line != line {
		t.Errorf("the failure %q is not blamed on %s:%d", e, file, line)
	}
	return e
}

// panicOf returns the error that f panics with, or nil.
func panicOf(f func()) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = p.(error)
		}
	}()
	f()
	return nil
}

func compiled(s *grain.Space) bool { return !strings.Contains(s.Name(), "uncompiled") }
