package host

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/ffi"
	"github.com/grainhpc/grain/internal/test/testenv"
)

func openForCC(t testing.TB, workers int) (*ccDevice, backend.Queue) {
	t.Helper()
	t.Setenv("GRAIN_GENERATOR", "")
	d, err := Open("threads", workers, true)
	must(t, err)
	t.Cleanup(func() { must(t, d.Close()) })
	if why := d.Info().Uncompiled; ffi.Supported() != nil {
		t.Skip(why)
	} else if why != "" {
		testenv.Missing(t, "%s", why)
	}
	q, err := d.NewQueue()
	must(t, err)
	return d.(*ccDevice), q
}

func compile(t testing.TB, d *ccDevice, body string) backend.Kernel {
	t.Helper()
	k, err := d.Compile(backend.Program{Text: "int usleep(unsigned);\nvoid grain_kernel(const void *p, long long g, long long groups) {\n" +
		"long long *args = (long long *)p;\n" + body + "\n}\n"})
	must(t, err)
	return k
}

// tally adds to each group's word, so that a group that ran twice shows as much as one that never ran.
const tally = "__atomic_fetch_add(&args[g], 1000 * groups + g, __ATOMIC_RELAXED);"

// eachPool tests with callers that run kernels, and with callers whose stacks are too small to.
func eachPool(t *testing.T, workers int, test func(t *testing.T, d *ccDevice, q backend.Queue)) {
	for _, deep := range []bool{true, false} {
		t.Run(fmt.Sprintf("workers=%d,deep=%v", workers, deep), func(t *testing.T) {
			d, q := openForCC(t, workers)
			d.deepStacks = d.deepStacks && deep
			test(t, d, q)
		})
	}
}

func TestCCEveryGroupRunsOnce(t *testing.T) {
	for _, workers := range []int{1, 2, 7} {
		eachPool(t, workers, func(t *testing.T, d *ccDevice, q backend.Queue) {
			k := compile(t, d, tally)
			for i := range 400 {
				must(t, checkTally(q, k, i%20))
			}
		})
	}
}

// A kernel that has been brief starts on the caller, which finds it long and hands the other groups over.
func TestCCLaunchesThatMayRunSerially(t *testing.T) {
	eachPool(t, 3, func(t *testing.T, d *ccDevice, q backend.Queue) {
		k := compile(t, d, "if (groups == 5 && g == 0) usleep(1000);"+tally)
		credit := &k.(*ccKernel).credit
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

func TestCCSleepersWake(t *testing.T) {
	eachPool(t, 3, func(t *testing.T, d *ccDevice, q backend.Queue) {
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

func TestCCQueuesShareThePool(t *testing.T) {
	eachPool(t, 4, func(t *testing.T, d *ccDevice, _ backend.Queue) {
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

func TestCCLargeLocals(t *testing.T) {
	eachPool(t, 2, func(t *testing.T, d *ccDevice, q backend.Queue) {
		k := compile(t, d, "volatile char big[1 << 20]; for (int i = sizeof big; i--;) big[i] = 1; if (big[0])"+tally)
		must(t, checkTally(q, k, 1))
		must(t, checkTally(q, k, 2))
	})
}

func TestCCCloseDuringLaunches(t *testing.T) {
	d, _ := openForCC(t, 4)
	closeDuringLaunches(t, d, compile(t, d, tally))
}

func TestCCLaunchAllocatesNothing(t *testing.T) {
	d, q := openForCC(t, 2)
	k, args := compile(t, d, tally), make([]byte, 16)
	for groups := 1; groups <= 2; groups++ {
		if n := testing.AllocsPerRun(200, func() { must(t, q.Launch(k, backend.Grid{Groups: groups}, args)) }); n != 0 {
			t.Errorf("%d groups: %v allocations", groups, n)
		}
		if started := d.threads.Load() != nil; d.deepStacks && started != (groups > 1) {
			t.Errorf("%d groups: pool started = %v", groups, started)
		}
	}
}

func TestCCBadUse(t *testing.T) {
	d, q := openForCC(t, 1)
	_, err := d.Compile(backend.Program{Text: "int other;"})
	wantError(t, err, backend.Entry)
	_, err = d.Compile(backend.Program{Text: "#error on purpose"})
	wantError(t, err, "on purpose")
	other, _ := openForCC(t, 1)
	wantError(t, q.Launch(compile(t, other, ""), backend.Grid{Groups: 1}, nil), "another device")

	t.Setenv("CC", "no-such-compiler")
	_, err = Open("serial", 0, true)
	wantError(t, err, "no-such-compiler")
}

func TestCCUncompiled(t *testing.T) {
	t.Setenv("GRAIN_GENERATOR", "")
	t.Setenv("CC", "")
	t.Setenv("PATH", t.TempDir())
	why := "no C compiler"
	if err := ffi.Supported(); err != nil {
		why = err.Error()
	}
	d, err := Open("threads", 3, true)
	must(t, err)
	wantUncompiled(t, d, why)
}

func BenchmarkCCLaunch(b *testing.B) {
	d, q := openForCC(b, 0)
	benchmarkLaunch(b, q, compile(b, d, "args[16 * (g + 1)] += args[0];"))
}

func BenchmarkCCFirstLaunch(b *testing.B) {
	for b.Loop() {
		b.Setenv("GRAIN_CACHE", b.TempDir()+"/cache")
		d, q := openForCC(b, 2)
		must(b, checkTally(q, compile(b, d, tally), 2))
	}
}
