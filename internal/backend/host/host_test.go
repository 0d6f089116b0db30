package host

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/ffi"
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
	if why := d.Info().Uncompiled; compile && ffi.Supported() != nil {
		t.Skip(why)
	} else if compile && why != "" {
		testenv.Missing(t, "%s", why)
	}
	q, err := d.NewQueue()
	must(t, err)
	return d.(*device), q
}

func compile(t testing.TB, d *device, body string) backend.Kernel {
	t.Helper()
	k, err := d.Compile(backend.Program{Text: "int usleep(unsigned);\nvoid grain_kernel(const void *p, long long g, long long groups) {\n" +
		"long long *args = (long long *)p;\n" + body + "\n}\n"})
	must(t, err)
	return k
}

// tally adds to each group's word, so that a group that ran twice shows as much as one that never ran.
const tally = "__atomic_fetch_add(&args[g], 1000 * groups + g, __ATOMIC_RELAXED);"

func checkTally(q backend.Queue, k backend.Kernel, groups int) error {
	return checkGrid(q, k, backend.Grid{Groups: groups})
}

func checkGrid(q backend.Queue, k backend.Kernel, grid backend.Grid) error {
	groups := grid.Groups
	words := make([]int, groups+1)
	if err := q.Launch(k, grid, unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words))); err != nil {
		return err
	}
	for g, got := range words {
		if g < groups && got != 1000*groups+g || g == groups && got != 0 {
			return fmt.Errorf("%d groups left %v", groups, words)
		}
	}
	return nil
}

// eachPool tests with callers that run kernels, and with callers whose stacks are too small to.
func eachPool(t *testing.T, workers int, test func(t *testing.T, d *device, q backend.Queue)) {
	for _, deep := range []bool{true, false} {
		t.Run(fmt.Sprintf("workers=%d,deep=%v", workers, deep), func(t *testing.T) {
			d, q := open(t, workers, true)
			d.deepStacks = d.deepStacks && deep
			test(t, d, q)
		})
	}
}

func TestEveryGroupRunsOnce(t *testing.T) {
	for _, workers := range []int{1, 2, 7} {
		eachPool(t, workers, func(t *testing.T, d *device, q backend.Queue) {
			k := compile(t, d, tally)
			for i := range 400 {
				must(t, checkTally(q, k, i%20))
			}
		})
	}
}

// A kernel that has been brief starts on the caller, which finds it long and hands the other groups over.
func TestLaunchesThatMayRunSerially(t *testing.T) {
	eachPool(t, 3, func(t *testing.T, d *device, q backend.Queue) {
		k := compile(t, d, "if (groups == 5 && g == 0) usleep(1000);"+tally)
		credit := &k.(*kernel).credit
		for _, before := range []int32{-1, 0, 1, 4} {
			for groups := 2; groups < 9; groups++ {
				*credit = before
				must(t, checkGrid(q, k, backend.Grid{Groups: groups, MayRunSerially: true}))
				if groups == 5 && d.deepStacks && *credit > min(before, 0) {
					t.Errorf("a long launch took the credit from %d to %d", before, *credit)
				}
			}
		}
	})
}

func TestSleepersWake(t *testing.T) {
	eachPool(t, 3, func(t *testing.T, d *device, q backend.Queue) {
		// Group 0 needs a sleeping worker to run group 1. Group 2 finishes after the caller has gone to sleep.
		k := compile(t, d, `
			if (g == 0) while (!__atomic_load_n(&args[1], __ATOMIC_RELAXED)) usleep(100);
			if (g == 2) usleep(10000);`+tally)
		for range 4 {
			must(t, checkTally(q, k, 3))
			time.Sleep(10 * time.Millisecond)
		}
	})
}

func TestQueuesShareThePool(t *testing.T) {
	eachPool(t, 4, func(t *testing.T, d *device, _ backend.Queue) {
		k := compile(t, d, "if (g == 5) usleep(1);"+tally)
		var wg sync.WaitGroup
		for i := range 16 {
			wg.Go(func() {
				q, err := d.NewQueue()
				for j := 0; err == nil && j < 100; j++ {
					err = checkTally(q, k, (i+j)%9)
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
	})
}

func TestLargeLocals(t *testing.T) {
	eachPool(t, 2, func(t *testing.T, d *device, q backend.Queue) {
		k := compile(t, d, "volatile char big[1 << 20]; for (int i = sizeof big; i--;) big[i] = 1; if (big[0])"+tally)
		must(t, checkTally(q, k, 1))
		must(t, checkTally(q, k, 2))
	})
}

func TestCloseDuringLaunches(t *testing.T) {
	d, _ := open(t, 4, true)
	k := compile(t, d, tally)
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
	k, args := compile(t, d, tally), make([]byte, 16)
	for groups := 1; groups <= 2; groups++ {
		if n := testing.AllocsPerRun(200, func() { must(t, q.Launch(k, backend.Grid{Groups: groups}, args)) }); n != 0 {
			t.Errorf("%d groups: %v allocations", groups, n)
		}
		if started := d.pool.Load() != nil; d.deepStacks && started != (groups > 1) {
			t.Errorf("%d groups: pool started = %v", groups, started)
		}
	}
}

func TestBadUse(t *testing.T) {
	_, err := Open("threads", -1, false)
	wantError(t, err, "not -1")
	_, err = Open("fibres", 0, false)
	wantError(t, err, `"fibres"`)

	d, q := open(t, 1, true)
	_, err = d.Compile(backend.Program{Text: "int other;"})
	wantError(t, err, backend.Entry)
	_, err = d.Compile(backend.Program{Text: "#error on purpose"})
	wantError(t, err, "on purpose")
	other, _ := open(t, 1, true)
	wantError(t, q.Launch(compile(t, other, ""), backend.Grid{Groups: 1}, nil), "another device")

	t.Setenv("CC", "no-such-compiler")
	_, err = Open("serial", 0, true)
	wantError(t, err, "no-such-compiler")
}

func TestUncompiled(t *testing.T) {
	t.Setenv("CC", "")
	t.Setenv("PATH", t.TempDir())
	for compile, why := range map[bool]string{false: "go tool grain", true: "no C compiler"} {
		if err := ffi.Supported(); compile && err != nil {
			why = err.Error()
		}
		d, err := Open("threads", 3, compile)
		must(t, err)
		if i := d.Info(); i.Name != "threads:3 (uncompiled)" || i.Target.Compiled() || !strings.Contains(i.Uncompiled, why) {
			t.Errorf("got %+v", i)
		}
		_, err = d.Compile(backend.Program{Text: ""})
		wantError(t, err, why)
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
	for _, groups := range []int{1, 2, runtime.GOMAXPROCS(0)} {
		b.Run(fmt.Sprint("groups=", groups), func(b *testing.B) {
			d, q := open(b, 0, true)
			k, args := compile(b, d, "args[16 * (g + 1)] += args[0];"), make([]byte, 128*(groups+1))
			must(b, q.Launch(k, backend.Grid{Groups: groups}, args))
			for b.Loop() {
				args[0]++
				if err := q.Launch(k, backend.Grid{Groups: groups}, args); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkFirstLaunch(b *testing.B) {
	for b.Loop() {
		b.Setenv("GRAIN_CACHE", b.TempDir()+"/cache")
		d, q := open(b, 2, true)
		must(b, checkTally(q, compile(b, d, tally), 2))
	}
}
