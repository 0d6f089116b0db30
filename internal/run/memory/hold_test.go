package memory

import (
	"runtime"
	"testing"
)

func TestHeldMemoryStays(t *testing.T) {
	for name, drop := range map[string]func(a *Arena, b *Block) error{
		"freed":     func(_ *Arena, b *Block) error { b.Free(); return nil },
		"discarded": func(_ *Arena, b *Block) error { b.Discard(); return nil },
		"collected": func(*Arena, *Block) error { return nil },
		"closed":    func(a *Arena, _ *Block) error { return a.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			a, d := newLender("cuda:0", false, 9)
			b := alloc(t, a, false)
			holds := []Hold{b.Hold(), b.Hold()}
			if err := drop(a, b); err != nil {
				t.Fatal(err)
			}
			for i, h := range holds {
				if a.collect(); d.out() != 1 {
					t.Errorf("the memory went back after %d of two holds", i)
				}
				if err := h.End(); err != nil {
					t.Error(err)
				}
			}
			if d.out() != 0 {
				t.Error("the memory stayed after the holds")
			}
		})
	}
}

func TestHoldKeepsOnlyItsBlock(t *testing.T) {
	a, d := newLender("cuda:0", false, 9)
	held, other := alloc(t, a, false), alloc(t, a, false)
	h := held.Hold()
	if other.Free(); d.out() != 1 {
		t.Errorf("%d allocations are out, want the one that is held", d.out())
	}
	if err := h.End(); err != nil || d.out() != 1 || held.Check(a) != nil {
		t.Errorf("the end of a hold freed its block; %v", err)
	}
	runtime.KeepAlive(held)
}
