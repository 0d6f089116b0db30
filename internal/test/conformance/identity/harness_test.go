package identity

import (
	"errors"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/test/testspace"
)

const points = 3

// launch returns f(i) for each f and a few i, from one kernel.
func launch(s *grain.Space, funcs []func(i int) int) ([]int, error) {
	out := make([]int, points*len(funcs))
	err := grain.For(s, grain.Range(0, len(out)), func(i int) { out[i] = funcs[i/points](i % points) })
	return out, errors.Join(err, s.Fence())
}

// agree checks each function in a kernel against plain Go.
func agree(t *testing.T, funcs ...func(i int) int) {
	t.Helper()
	want := make([]int, points*len(funcs))
	for i := range want {
		want[i] = funcs[i/points](i % points)
	}
	testspace.Run(t, func(t *testing.T, s *grain.Space) {
		got, err := launch(s, funcs)
		if err != nil {
			t.Fatal(err)
		}
		for i := range want {
			if got[i] != want[i] {
				t.Errorf("function %d of %d gives %d, want %d", i/points, i%points, got[i], want[i])
			}
		}
	})
}

// refuse checks that f is refused with some words, wherever kernels are compiled.
func refuse(t *testing.T, words string, f func(i int) int) {
	t.Helper()
	testspace.Run(t, func(t *testing.T, s *grain.Space) {
		if strings.Contains(s.Name(), "uncompiled") {
			t.Skip("plain Go refuses nothing")
		}
		if _, err := launch(s, []func(int) int{f}); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want a refusal with %q", err, words)
		}
	})
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func is[T any](x any) int { _, ok := x.(T); return bit(ok) }
