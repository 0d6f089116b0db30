package host

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/native"
	"github.com/grainhpc/grain/internal/backend/native/nativetest"
	"github.com/grainhpc/grain/internal/test/testenv"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func open(t testing.TB, workers int, compile bool) (*device, backend.Queue) {
	t.Helper()
	d, err := Open("threads", workers, compile)
	must(t, err)
	t.Cleanup(func() { must(t, d.Close()) })
	if why := d.Info().Uncompiled; compile && why != "" {
		testenv.Missing(t, "%s", why)
	}
	q, err := d.NewQueue()
	must(t, err)
	return d.(*device), q
}

func load(t testing.TB, d *device, text string) backend.Kernel {
	t.Helper()
	k, err := d.Compile(backend.Program{Text: text})
	must(t, err)
	return k
}

func bytesOf(words []int) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words))
}

func checkTally(q backend.Queue, k backend.Kernel, groups int) error {
	return checkGrid(q, k, backend.Grid{Groups: groups})
}

func checkGrid(q backend.Queue, k backend.Kernel, grid backend.Grid) error {
	groups := grid.Groups
	words := make([]int, groups+1)
	if err := q.Launch(k, grid, bytesOf(words)); err != nil {
		return err
	}
	for g, got := range words {
		if g < groups && got != 1000*groups+g || g == groups && got != 0 {
			return fmt.Errorf("%d groups left %v", groups, words)
		}
	}
	return nil
}

func TestCloseDuringLaunches(t *testing.T) {
	d, _ := open(t, 4, true)
	closeDuringLaunches(t, d, load(t, d, nativetest.Tally))
}

func closeDuringLaunches(t *testing.T, d backend.Device, k backend.Kernel) {
	var started, wg sync.WaitGroup
	for range 8 {
		q, err := d.NewQueue()
		must(t, err)
		started.Add(1)
		wg.Go(func() {
			err := checkTally(q, k, 4)
			for started.Done(); err == nil; {
				err = checkTally(q, k, 4)
			}
			wantError(t, err, "closed")
			wantError(t, q.Wait(), "closed")
		})
	}
	started.Wait()
	must(t, d.Close())
	wg.Wait()
	_, err := d.Compile(backend.Program{Text: ""})
	wantError(t, err, "closed")
	_, err = d.Alloc(1)
	wantError(t, err, "closed")
}

func TestLaunchAllocatesNothing(t *testing.T) {
	d, q := open(t, 2, true)
	k, args := load(t, d, nativetest.Tally), make([]byte, 16)
	for groups := 1; groups <= 2; groups++ {
		if started := d.Started(groups, false); started != (groups == 1) {
			t.Errorf("%d groups: started = %v", groups, started)
		}
		if n := testing.AllocsPerRun(200, func() { must(t, q.Launch(k, backend.Grid{Groups: groups}, args)) }); n != 0 {
			t.Errorf("%d groups: %v allocations", groups, n)
		}
	}
}

func TestLaunch(t *testing.T) {
	for _, workers := range []int{1, 2, 7} {
		d, q := open(t, workers, true)
		k := load(t, d, nativetest.Tally)
		for i := range 400 {
			must(t, checkGrid(q, k, backend.Grid{Groups: i % 20, MayRunSerially: i%3 == 0}))
		}
	}
}

// A failure ends a graph at a barrier, which shows where those are.
func TestGraph(t *testing.T) {
	d, q := open(t, 3, true)
	k := load(t, d, nativetest.Tally)
	for failing, want := range []int{2, 2, 4, 4, 5, 5} { // the steps that run; the last word is not written
		words, steps := make([][2]int, 6), make([]backend.Step, 5)
		for i, after := range [][]int{nil, nil, {0}, {1}, {0, 3}} {
			steps[i] = backend.Step{Kernel: k, Grid: backend.Grid{Groups: 2}, Args: bytesOf(words[i][:]), After: after}
		}
		g, err := backend.NewGraph(q, steps, (*uint32)(unsafe.Pointer(&words[failing])))
		must(t, err)
		must(t, g.Launch())
		if ran := slices.Repeat([][2]int{{2000, 2001}}, want); !slices.Equal(words, append(ran, make([][2]int, 6-want)...)) {
			t.Errorf("with step %d failing, got %v; want %d steps to run", failing, words, want)
		}
	}
}

func TestUnload(t *testing.T) {
	d, q := open(t, 2, true)
	dropped, kept := load(t, d, nativetest.Tally), load(t, d, nativetest.Tally)
	d.Unload(dropped)
	must(t, checkTally(q, kept, 2))
	if len(d.loaded) != 1 {
		t.Errorf("%d kernels are loaded, want 1", len(d.loaded))
	}
	must(t, d.Close())
	d.Unload(kept)
}

func TestBadUse(t *testing.T) {
	_, err := Open("threads", -1, false)
	wantError(t, err, "not -1")
	_, err = Open("fibres", 0, false)
	wantError(t, err, `"fibres"`)

	d, q := open(t, 1, true)
	_, err = d.Compile(backend.Program{Text: nativetest.Tally, Stack: native.MaxStack + 1})
	wantError(t, err, "limit")
	wantError(t, q.Launch(load(t, d, nativetest.Tally), backend.Grid{Groups: -1}, nil), "-1 groups")
	other, _ := open(t, 1, true)
	wantError(t, q.Launch(load(t, other, nativetest.Tally), backend.Grid{Groups: 1}, nil), "another device")
}

func TestUncompiled(t *testing.T) {
	d, _ := open(t, 3, false)
	wantUncompiled(t, d, "go tool grain")
}

func wantUncompiled(t *testing.T, d backend.Device, why string) {
	t.Helper()
	if i := d.Info(); i.Name != "threads:3 (uncompiled)" || i.Target.Compiled() || !strings.Contains(i.Uncompiled, why) {
		t.Errorf("got %+v", i)
	}
	_, err := d.Compile(backend.Program{Text: ""})
	wantError(t, err, why)
}

func TestNeedsNoCompilerOrCache(t *testing.T) {
	cache := filepath.Join(t.TempDir(), "cache")
	t.Setenv("CC", "no-such-compiler")
	t.Setenv("GRAIN_CACHE", cache)
	d, q := open(t, 2, true)
	must(t, checkTally(q, load(t, d, nativetest.Tally), 2))
	if _, err := os.Stat(cache); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the cache has been made: %v", err)
	}
}

func TestAlloc(t *testing.T) {
	d, q := open(t, 3, false)
	for _, n := range []int{1, 255, 4097, staggerFrom, 7<<20 + 1} {
		a, err := d.Alloc(n)
		must(t, err)
		b, err := d.Alloc(n)
		must(t, err)
		if uintptr(a)%alignment != 0 || n >= staggerFrom && (uintptr(a)-uintptr(b))%aliasPeriod == 0 {
			t.Errorf("%d bytes at %p and %p", n, a, b)
		}
		x, y := unsafe.Slice((*byte)(a), n), unsafe.Slice((*byte)(b), n)
		rand.NewChaCha8([32]byte{1}).Read(x)
		zero := bytes.Count(y, []byte{0}) == n
		must(t, q.Copy(b, a, n, backend.OnDevice))
		copied := bytes.Equal(x, y)
		must(t, q.Zero(b, n))
		if cleared := bytes.Count(y, []byte{0}) == n; !zero || !copied || !cleared {
			t.Errorf("%d bytes: zero %v, copied %v, cleared %v", n, zero, copied, cleared)
		}
	}
}

func TestOutOfMemory(t *testing.T) {
	d, _ := open(t, 1, false)
	for _, n := range []int{1 << 47, math.MaxInt} {
		if _, err := d.Alloc(n); !errors.Is(err, backend.ErrOutOfMemory) {
			t.Errorf("%d bytes: got %v", n, err)
		}
	}
	_, err := d.Alloc(2 * checkEvery)
	must(t, err)
}

func BenchmarkLaunch(b *testing.B) {
	d, q := open(b, 0, true)
	benchmarkLaunch(b, q, load(b, d, nativetest.Touch))
}

// benchmarkLaunch times a kernel like [nativetest.Touch], whose argument has just been written.
func benchmarkLaunch(b *testing.B, q backend.Queue, k backend.Kernel) {
	for _, groups := range slices.Compact([]int{1, 2, runtime.GOMAXPROCS(0)}) {
		b.Run(fmt.Sprint("groups=", groups), func(b *testing.B) {
			words := make([]int, 16*(groups+1))
			for b.Loop() {
				words[0]++
				if err := q.Launch(k, backend.Grid{Groups: groups}, bytesOf(words)); err != nil {
					b.Fatal(err)
				}
			}
			if got, n := words[16*groups], words[0]; got != n*(n+1)/2 {
				b.Errorf("%d launches added up to %d", n, got)
			}
		})
	}
}

func BenchmarkFirstLaunch(b *testing.B) {
	for b.Loop() {
		d, q := open(b, 2, true)
		must(b, checkTally(q, load(b, d, nativetest.Tally), 2))
		must(b, d.Close())
	}
}
