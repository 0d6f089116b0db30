package record

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestOrdering(t *testing.T) {
	reads := func(at uintptr) touch { return touch{at, at + 8, false} }
	writes := func(at uintptr) touch { return touch{at, at + 8, true} }
	var o ordering
	for i, step := range []struct {
		touches []touch
		barrier bool
		want    []int
	}{
		{[]touch{writes(0)}, false, nil},
		{[]touch{reads(0), writes(8)}, false, []int{0}},
		{[]touch{reads(0), writes(16)}, false, []int{0}},
		{[]touch{writes(0)}, false, []int{2, 1}},
		{[]touch{writes(24), {4, 4, true}}, false, nil},
		{nil, true, []int{4, 3}},
		{[]touch{writes(32)}, false, []int{5}},
		{[]touch{reads(39)}, false, []int{6}},
	} {
		if got := o.add(step.touches, step.barrier); !slices.Equal(got, step.want) {
			t.Errorf("step %d follows %v, want %v", i, got, step.want)
		}
	}
}

// Any two steps that conflict, or of which one is a barrier, are joined by a path.
func TestOrderingKeepsEveryConflict(t *testing.T) {
	const steps, cells = 300, 400
	r := rand.New(rand.NewPCG(1, 2))
	var o ordering
	var use [steps][cells]int // 1 for a read, and 2 for a write
	var barriers [steps]bool
	var follows [steps][steps]bool
	for i := range steps {
		var touches []touch
		for range r.IntN(4) {
			lo, n, how := r.IntN(cells-3), r.IntN(4), 1+r.IntN(2)
			touches = append(touches, touch{uintptr(lo), uintptr(lo + n), how == 2})
			for c := lo; c < lo+n; c++ {
				use[i][c] = max(use[i][c], how)
			}
		}
		barriers[i] = r.IntN(100) == 0
		for _, j := range o.add(touches, barriers[i]) {
			for k := range j + 1 {
				follows[i][k] = follows[i][k] || k == j || follows[j][k]
			}
		}
		for j := range i {
			must := barriers[i] || barriers[j]
			for c := range cells {
				must = must || use[i][c]*use[j][c] >= 2
			}
			if must && !follows[i][j] {
				t.Fatalf("step %d does not follow step %d", i, j)
			}
		}
	}
}
