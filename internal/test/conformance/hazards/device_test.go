//go:build long

package hazards

import (
	"errors"
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
)

func TestLaunchesAreDeferred(t *testing.T) {
	w := open(t)
	x := w.ints("x", 1, grain.Pinned)
	if err := grain.For(w.Space, x.Range(), func(i int) { x.Set(i, 7) }); err != nil {
		t.Fatal(err)
	}
	before := x.At(0)
	if err := w.Fence(); err != nil || before != 0 || x.At(0) != 7 {
		t.Errorf("the element is %d before the fence and %d after it, with error %v; want 0 and 7", before, x.At(0), err)
	}
}

func TestOrderIsShuffled(t *testing.T) {
	w := open(t)
	order, next := w.ints("order", 50), w.ints("next", 1)
	if err := grain.For(w.Space, order.Range(), func(i int) { order.Set(grain.AtomicFetchAdd(next.Ptr(0), 1), i) }); err != nil {
		t.Fatal(err)
	}
	got := must(order.Download())
	if slices.IsSorted(got) || len(slices.Compact(slices.Sorted(slices.Values(got)))) != 50 {
		t.Errorf("the points ran in the order %v; want each once, shuffled", got)
	}
}

func TestAutoIsAwkward(t *testing.T) {
	w := open(t)
	size := must(grain.Reduce(w.Space, grain.Teams(1, grain.Auto), grain.Sum[int](), func(grain.Team) int { return 1 }))
	if bits.OnesCount(uint(size)) == 1 {
		t.Errorf("Auto is %d, a power of two", size)
	}
}

func TestUnwrittenElementsArrivePoisoned(t *testing.T) {
	w := open(t)
	x := must(grain.NewView1[float64](w.Space, "x", 3, grain.NoInit))
	if err := grain.Fill(w.Space, x.Step(0, 2), 1); err != nil {
		t.Fatal(err)
	}
	if got := must(x.Download()); got[0] != 1 || !math.IsNaN(got[1]) || got[2] != 1 {
		t.Errorf("got %v, want [1 NaN 1]", got)
	}
}

func TestHazardIsReturnedOnceAndSkipsDependentWork(t *testing.T) {
	w := open(t)
	x, y := w.ints("x", 1), w.ints("y", 1)
	err := errors.Join(grain.For(w.Space, grain.Range(0, 2).Label("racy"), func(i int) { x.Set(0, i) }), grain.Fill(w.Space, y, 7), grain.Copy(w.Space, y, x))
	if err != nil {
		t.Fatal(err)
	}
	var e *grain.KernelError
	if err := w.Fence(); !errors.As(err, &e) || e.Kernel != "racy" {
		t.Fatalf("Fence returned %v, want the race", err)
	}
	if _, err := y.Download(); !errors.Is(err, e) {
		t.Fatalf("the first read returned %v, want the race", err)
	}
	if got := must(y.Download()); got[0] != 7 {
		t.Errorf("got %v: the fill should have run, and the copy should not", got)
	}
}
