package memory

import (
	"errors"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
)

// A lender is a device with room for a few allocations, which panics if one is given back twice or after Close.
type lender struct {
	backend.Device
	info backend.Info
	room int

	mu     sync.Mutex
	pinned map[unsafe.Pointer]bool // of each allocation
}

func newLender(name string, host bool, room int) (*Arena, *lender) {
	d := &lender{info: backend.Info{Name: name, Host: host}, room: room, pinned: map[unsafe.Pointer]bool{}}
	return NewArena(d), d
}

func (d *lender) Info() *backend.Info                 { return &d.info }
func (d *lender) Alloc(n int) (unsafe.Pointer, error) { return d.take(n, false) }
func (d *lender) Pin(n int) (unsafe.Pointer, error)   { return d.take(n, true) }
func (d *lender) Free(p unsafe.Pointer)               { d.give(p, false) }
func (d *lender) Unpin(p unsafe.Pointer)              { d.give(p, true) }

func (d *lender) take(n int, pinned bool) (unsafe.Pointer, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.pinned) == d.room {
		return nil, backend.ErrOutOfMemory
	}
	p := unsafe.Pointer(&make([]byte, n)[0])
	d.pinned[p] = pinned
	return p, nil
}

func (d *lender) give(p unsafe.Pointer, pinned bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if was, ok := d.pinned[p]; !ok || was != pinned {
		panic("given back twice, or in the wrong way")
	}
	delete(d.pinned, p)
}

func (d *lender) out() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.pinned)
}

func (d *lender) Close() error {
	if !d.info.Host && d.out() > 0 {
		return errors.New("closed with memory out")
	}
	return nil
}

func alloc(t *testing.T, a *Arena, pinned bool) *Block {
	t.Helper()
	c := a.Claim()
	defer c.End()
	b, _, err := c.Alloc("x", 8, pinned)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestCheck(t *testing.T) {
	serial, _ := newLender("serial", true, 9)
	threads, _ := newLender("threads:2", true, 9)
	gpu, _ := newLender("cuda:0", false, 9)
	again, _ := newLender("cuda:0", false, 9)
	closed, _ := newLender("cuda:1", false, 9)
	freed, orphan := alloc(t, serial, false), alloc(t, closed, true)
	freed.Free()
	if err := closed.Close(); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		b    *Block
		on   *Arena
		want string
	}{
		{nil, gpu, ""},
		{&Block{Host: true}, threads, ""},
		{&Block{Host: true}, gpu, "no label: cuda:0 cannot touch the memory of the host"},
		{alloc(t, serial, false), threads, ""},
		{alloc(t, serial, false), nil, ""},
		{alloc(t, serial, true), gpu, `"x": cuda:0 cannot touch the memory of serial`},
		{alloc(t, gpu, false), gpu, ""},
		{alloc(t, gpu, false), nil, `"x": host code cannot touch the memory of cuda:0`},
		{alloc(t, gpu, false), serial, `"x": serial cannot touch the memory of cuda:0`},
		{alloc(t, gpu, false), again, "opened separately"},
		{alloc(t, gpu, true), gpu, ""},
		{alloc(t, gpu, true), serial, ""},
		{alloc(t, gpu, true), nil, ""},
		{alloc(t, gpu, true), again, "opened separately"},
		{freed, serial, `"x": used after Free`},
		{freed, nil, `"x": used after Free`},
		{orphan, nil, "cuda:1, was closed"},
	} {
		err := c.b.Check(c.on)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if got, want := c.b.OnHost(), c.b.Check(nil) == nil; got != want {
			t.Errorf("%q: OnHost is %v, but Check(nil) passing is %v", c.want, got, want)
		}
	}
}

func TestAllocCollectsWhenFull(t *testing.T) {
	a, _ := newLender("cuda:0", false, 2)
	kept := alloc(t, a, false)
	for i := range 20 {
		alloc(t, a, i%2 == 0)
	}
	last := alloc(t, a, false)
	if _, _, err := a.Claim().Alloc("x", 8, false); !errors.Is(err, backend.ErrOutOfMemory) {
		t.Errorf("with every block reachable, got %v", err)
	}
	runtime.KeepAlive(kept)
	runtime.KeepAlive(last)
}

func TestCollectorFreesWhileArenaIsInUse(t *testing.T) {
	a, d := newLender("cuda:0", false, 9)
	defer a.Claim().End()
	alloc(t, a, false)
	alloc(t, a, true)
	for deadline := time.Now().Add(time.Minute); d.out() > 0; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatalf("%d allocations were never given back", d.out())
		}
	}
}

func TestMemoryGoesBackOnce(t *testing.T) {
	a, d := newLender("cuda:0", false, 9)
	early, late, pinned := alloc(t, a, false), alloc(t, a, false), alloc(t, a, true)
	early.Free()
	early.Free()
	if d.out() != 2 {
		t.Errorf("%d allocations are out, want 2", d.out())
	}
	if err := errors.Join(a.Close(), a.Close()); err != nil {
		t.Error(err)
	}
	late.Free()
	pinned.Free()
}

func BenchmarkCheck(b *testing.B) {
	a, _ := newLender("cuda:0", false, 1)
	block, _, _ := a.Claim().Alloc("x", 8, false)
	for b.Loop() {
		block.Check(a)
	}
}
