package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
	"github.com/grainhpc/grain/internal/compile/target"
)

type sketch = *kirtest.Sketch

// withVectors has eight lanes in each.
var withVectors = target.Target{VectorBytes: 64}

// after returns what some passes make of a sketch, having verified each step.
func after(t *testing.T, s sketch, c *Context, passes ...func(*kir.Func, *Context) *kir.Func) *kir.Func {
	t.Helper()
	k := s.Kernel(t)
	k.Width = 8
	for _, pass := range passes {
		k = pass(k, c)
		if err := kir.Verify(k); err != nil {
			t.Fatalf("%v in\n%s", err, k)
		}
	}
	return k
}

func printsAs(t *testing.T, k *kir.Func, want string) {
	t.Helper()
	if got := k.String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

// counts checks how many values and statements of some ops k has.
func counts(t *testing.T, k *kir.Func, want map[kir.Op]int) {
	t.Helper()
	for op, n := range want {
		if got := len(kirtest.Find(k, op)); got != n {
			t.Errorf("%d of %s, want %d, in\n%s", got, op, n, k)
		}
	}
}

// A launch is one whose regions all overlap, or none.
type launch struct {
	analysis.Launch
	overlap bool
}

func (l launch) Overlap(x, y int) bool { return l.overlap || x == y }
