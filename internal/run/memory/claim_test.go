package memory

import (
	"errors"
	"runtime"
	"testing"
	"testing/synctest"

	"github.com/grainhpc/grain/internal/backend"
)

func TestFreedMemoryStaysForTheClaimsBeforeIt(t *testing.T) {
	a, d := newLender("cuda:0", false, 9)
	x, y := alloc(t, a, false), alloc(t, a, false)
	out := func(when string, want int) {
		t.Helper()
		if d.out() != want {
			t.Errorf("%s, %d allocations are out, want %d", when, d.out(), want)
		}
	}
	first, second := a.Claim(), a.Claim()
	x.Free()
	x.Free()
	third := a.Claim()
	y.Free()
	defer a.Claim().End()
	if x.Check(a) == nil {
		t.Error("a freed block passes its check")
	}
	second.End()
	out("with the first claim open", 2)
	first.End()
	out("with the third open", 1)
	third.End()
	out("with only a later one open", 0)
	runtime.KeepAlive(y)
	runtime.KeepAlive(x)
}

func TestAllocWaitsForWhatWasFreed(t *testing.T) {
	a, _ := newLender("cuda:0", false, 1)
	x := alloc(t, a, false)
	synctest.Test(t, func(t *testing.T) {
		older := a.Claim()
		x.Free()
		if _, _, err := older.Alloc("y", 8, false); !errors.Is(err, backend.ErrOutOfMemory) {
			t.Errorf("the claim that keeps the memory got %v", err)
		}
		result := make(chan error)
		go func() {
			_, _, err := a.Claim().Alloc("y", 8, false)
			result <- err
		}()
		synctest.Wait()
		older.End()
		if err := <-result; err != nil {
			t.Errorf("a later claim got %v", err)
		}
	})
	runtime.KeepAlive(x)
}
