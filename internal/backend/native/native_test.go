package native

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend/native/nativetest"
	"github.com/grainhpc/grain/internal/test/testenv"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func needMachineCode(t testing.TB) {
	t.Helper()
	if err := SelfTest(); errors.Is(err, ErrUnavailable) {
		testenv.Missing(t, "%v", err)
	} else if err != nil {
		t.Fatal(err)
	}
}

func newPool(t testing.TB, size int) *Pool {
	t.Helper()
	needMachineCode(t)
	p := NewPool(size)
	t.Cleanup(func() { must(t, p.Close()) })
	return p
}

func newKernel(t testing.TB, text string, stack int, name string) *Kernel {
	t.Helper()
	k, err := Load(text, stack, name, false)
	must(t, err)
	t.Cleanup(func() { must(t, k.Unload()) })
	return k
}

func launch(k *Kernel, words []int, groups int) Launch {
	return Launch{Kernel: k, Args: unsafe.Pointer(&words[0]), Groups: groups}
}

func run(p *Pool, launches ...Launch) error { return p.Run(launches, nil) }

// tallied returns what one launch of Tally leaves, with a word to spare.
func tallied(groups int) []int {
	words := make([]int, groups+1)
	for g := range groups {
		words[g] = 1000*groups + g
	}
	return words
}

func checkTally(p *Pool, k *Kernel, groups int) error {
	words := make([]int, groups+1)
	if err := run(p, launch(k, words, groups)); err != nil || slices.Equal(words, tallied(groups)) {
		return err
	}
	return fmt.Errorf("%d groups left %v", groups, words)
}

// checkWalk runs l as a launch of Walk, for 2^doublings steps. It finds where they end by squaring the step.
func checkWalk(p *Pool, l Launch, doublings int) error {
	words := make([]int, 1+l.Groups)
	words[0], l.Args = 1<<doublings, unsafe.Pointer(&words[0])
	if err := run(p, l); err != nil {
		return err
	}
	a, c := 5, 1
	for range doublings {
		a, c = a*a, a*c+c
	}
	for g, got := range words[1:] {
		if want := a*g + c; got != want {
			return fmt.Errorf("group %d of %d ended at %d, want %d", g, l.Groups, got, want)
		}
	}
	return nil
}

// low returns the less significant half of a word.
func low(word *int) *uint32 { return (*uint32)(unsafe.Pointer(word)) }

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Errorf("after a minute, it is not so that %s", what)
			return
		}
	}
}

// hold starts a launch of Relay, and returns once it has as many of p's threads as it can use. They wait for release.
func hold(t *testing.T, p *Pool, groups int) (release func()) {
	t.Helper()
	k, words, ended := newKernel(t, nativetest.Relay, nativetest.RelayStack, ""), make([]int, groups+2), make(chan error)
	go func() { ended <- run(p, launch(k, words, groups)) }()
	eventually(t, "every thread has a group", func() bool { return int(load(low(&words[0]))) == min(groups, p.size) })
	return func() {
		t.Helper()
		store(low(&words[1]), 1)
		must(t, <-ended)
		if words[0] != groups || words[groups+1] != groups+1 {
			t.Errorf("%d groups left %v", groups, words)
		}
	}
}

// eachSize tests pools with no workers, with workers that may be bound to cores, and with more workers than cores.
func eachSize(t *testing.T, test func(t *testing.T, p *Pool)) {
	for _, size := range slices.Compact([]int{1, runtime.NumCPU(), runtime.NumCPU() + 3}) {
		t.Run(fmt.Sprint("size=", size), func(t *testing.T) { test(t, newPool(t, size)) })
	}
}

func TestEveryGroupRunsOnce(t *testing.T) {
	eachSize(t, func(t *testing.T, p *Pool) {
		k := newKernel(t, nativetest.Tally, 0, "")
		for i := range 2000 {
			must(t, checkTally(p, k, 1+i%(3*p.size)))
		}
	})
}

func TestGroupsWaitForEarlierOnes(t *testing.T) {
	eachSize(t, func(t *testing.T, p *Pool) {
		for _, groups := range []int{1, 2, p.size, 3*p.size + 1} {
			hold(t, p, groups)()
		}
	})
}

func TestTheCall(t *testing.T) {
	eachSize(t, func(t *testing.T, p *Pool) {
		for _, stack := range []int{64, 4096, MaxStack} {
			k, words := newKernel(t, nativetest.Clobber, stack, ""), make([]int, 1+p.size)
			words[0] = stack - 16 // amd64's return address is there too
			must(t, run(p, launch(k, words, p.size)))
			runtime.GC()
			if slices.ContainsFunc(words[1:], func(sp int) bool { return sp == 0 || sp%64 != 0 }) {
				t.Errorf("the stack pointers were %x", words[1:])
			}
		}
	})
}

func TestStackLimit(t *testing.T) {
	if _, err := Load(nativetest.Tally, MaxStack+1, "", false); err == nil || !strings.Contains(err.Error(), "the limit is 1572864") {
		t.Errorf("got %v", err)
	}
}

// With one share of GOMAXPROCS, this goroutine runs only if the kernel has given that up.
func TestLongKernelStallsNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	eachSize(t, func(t *testing.T, p *Pool) {
		defer hold(t, p, p.size)()
		runtime.GC()
		stacks := make([]byte, 1<<20)
		if stacks = stacks[:runtime.Stack(stacks, true)]; !strings.Contains(string(stacks), "(*Pool).Run") {
			t.Errorf("no goroutine is in Run:\n%s", stacks)
		}
	})
}

func TestCollectionsDuringLaunches(t *testing.T) {
	eachSize(t, func(t *testing.T, p *Pool) {
		k, done := newKernel(t, nativetest.Walk, 0, ""), make(chan struct{})
		go func() {
			defer close(done)
			for range 30 {
				runtime.GC()
			}
		}()
		for {
			if err := checkWalk(p, Launch{Kernel: k, Groups: 3}, 14); err != nil {
				t.Error(err)
			}
			select {
			case <-done:
				return
			default:
			}
		}
	})
}

func TestIdleWorkersSleepAndWake(t *testing.T) {
	for _, size := range []int{max(runtime.NumCPU(), 2), runtime.NumCPU() + 1} {
		p := newPool(t, size)
		for range 3 {
			hold(t, p, size)()
			tm := p.team.Load()
			eventually(t, "every worker sleeps", func() bool {
				return !slices.ContainsFunc(tm.ring[size-len(tm.threads):size], func(m *mailbox) bool { return load(&m.asleep) == 0 })
			})
		}
	}
}

func TestAwaitSleepsUntilTheShareIsDone(t *testing.T) {
	p := newPool(t, runtime.NumCPU()+1) // which is not bound, so the second mailbox has a worker
	must(t, p.Start())
	tm, k, words := p.team.Load(), newKernel(t, nativetest.Relay, nativetest.RelayStack, ""), make([]int, 4)
	m, ended := tm.ring[1], make(chan int)
	tm.waker.leaveGo(&posting{tm, []Launch{launch(k, words, 2)}}, passing)
	eventually(t, "the worker has its share", func() bool { return load(&m.state) == running })
	go func() {
		tm.waker.leaveGo(&awaiting{m}, passing)
		ended <- words[3]
	}()
	eventually(t, "the caller sleeps", func() bool { return load(&m.state) == awaited })
	store(low(&words[2]), 1)
	if got := <-ended; got != 2 {
		t.Errorf("the caller woke to find %d, want 2", got)
	}
}

// A posting gives the workers their shares of a phase, and does not run the caller's.
type posting struct {
	team  *team
	phase []Launch
}

//go:nosplit
//go:norace
func (p *posting) do(t *thread) { post(p.team, t, p.phase, 0) }

type awaiting struct{ mailbox *mailbox }

//go:nosplit
//go:norace
func (a *awaiting) do(t *thread) { await(a.mailbox, t) }

func TestCallersShareThePool(t *testing.T) {
	eachSize(t, func(t *testing.T, p *Pool) {
		k := newKernel(t, nativetest.Tally, 0, "")
		var wg sync.WaitGroup
		for i := range 16 {
			wg.Go(func() {
				for j := range 200 {
					if err := checkTally(p, k, 1+(i+j)%9); err != nil {
						t.Error(err)
						return
					}
				}
			})
		}
		wg.Wait()
	})
}

func TestSecondCallerDoesNotWaitForTheWorkers(t *testing.T) {
	p := newPool(t, 3)
	defer hold(t, p, 3)()
	k, a, b := newKernel(t, nativetest.Tally, 0, ""), make([]int, 6), make([]int, 3)
	must(t, run(p, launch(k, a, 5), launch(k, b, 2)))
	if !slices.Equal(a, tallied(5)) || !slices.Equal(b, tallied(2)) {
		t.Errorf("got %v and %v", a, b)
	}
}

func TestPhases(t *testing.T) {
	eachSize(t, func(t *testing.T, p *Pool) {
		tally, walk := newKernel(t, nativetest.Tally, 0, ""), newKernel(t, nativetest.Walk, 0, "")
		for range 200 {
			// The first walk ends at 5 × group + 1. The second takes as many steps as group 1 ended at, which are 6.
			words, a, b := []int{1, 0, 0, 0, 0}, make([]int, 8), make([]int, 2)
			launches := []Launch{launch(tally, b, 1), launch(walk, words, 2), launch(tally, a, 7), launch(walk, words[2:], 2)}
			launches[3].Barrier = true
			must(t, run(p, launches...))
			const power = 5 * 5 * 5 * 5 * 5 * 5
			want := []int{1, 1, 6, (power - 1) / 4, power + (power-1)/4}
			if !slices.Equal(words, want) || !slices.Equal(a, tallied(7)) || !slices.Equal(b, tallied(1)) {
				t.Fatalf("got %v, %v and %v", words, a, b)
			}
		}
	})
}

func TestFailureEndsTheListAtABarrier(t *testing.T) {
	eachSize(t, func(t *testing.T, p *Pool) {
		k, failing, later := newKernel(t, nativetest.Tally, 0, ""), make([]int, 4), make([]int, 3)
		launches := []Launch{launch(k, failing, 3), launch(k, later, 3)}
		launches[1].Barrier = true
		must(t, p.Run(launches, low(&failing[2])))
		if !slices.Equal(failing, tallied(3)) || slices.Max(later) != 0 {
			t.Errorf("got %v and %v", failing, later)
		}
	})
}

// A kernel that has been brief starts on the caller, which finds it long and hands the other groups over.
func TestLaunchesThatMayRunSerially(t *testing.T) {
	p := newPool(t, 3)
	k := newKernel(t, nativetest.Walk, 0, "")
	for _, before := range []int32{-1, 0, 1, fullCredit} {
		for groups := 2; groups < 9; groups++ {
			for _, doublings := range []int{0, 21} {
				k.credit = uint32(before)
				must(t, checkWalk(p, Launch{Kernel: k, Groups: groups, MayRunSerially: true}, doublings))
				if after := int32(k.credit); doublings > 0 && after > min(before, 0) {
					t.Errorf("a long launch took the credit from %d to %d", before, after)
				}
			}
		}
	}
}

func TestNextCredit(t *testing.T) {
	const brief, middling, long = briefNanos, 10 * briefNanos, 100 * briefNanos
	for _, c := range []struct {
		credit int32
		took   int64
		want   int32
	}{
		{0, brief, fullCredit}, {0, middling, 0},
		{-5, brief, -4}, {-5, long, -5},
		{2, brief, fullCredit}, {2, middling, 1}, {1, middling, -fullDebt}, {fullCredit, long, -fullDebt},
	} {
		if got := nextCredit(c.credit, c.took); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestRunAllocatesNothing(t *testing.T) {
	p := newPool(t, 2)
	k := newKernel(t, nativetest.Tally, 0, "")
	for groups := 1; groups <= 2; groups++ {
		launches := []Launch{launch(k, make([]int, 2), groups)}
		if n := testing.AllocsPerRun(200, func() { must(t, p.Run(launches, nil)) }); n != 0 {
			t.Errorf("%d groups: %v allocations", groups, n)
		}
		if p.Started() != (groups > 1) {
			t.Errorf("%d groups: started = %v", groups, p.Started())
		}
	}
}

func TestCloseEndsTheWorkers(t *testing.T) {
	p := newPool(t, 5)
	before := runtime.NumGoroutine()
	must(t, p.Start())
	must(t, p.Close())
	eventually(t, "the goroutines have ended", func() bool { return runtime.NumGoroutine() <= before })
}

// A debugger's build has the largest frames, which the linker may refuse.
func TestWithoutOptimization(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the package again")
	}
	needMachineCode(t)
	goCommand := func(env []string, args ...string) {
		cmd := exec.Command("go", slices.Concat([]string{"test", "-vet=off", "-covermode=atomic", "-gcflags=-N -l"}, args)...)
		cmd.Env = append(os.Environ(), env...)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v %v: %v\n%.2000s", env, cmd, err, out)
		}
	}
	goCommand(nil, "-short", "-run=TestLaunchesFromEveryDepth")
	if os.Getenv("CI") != "" { // which has built the standard library for these already
		for _, env := range []string{"GOOS=linux GOARCH=arm64", "GOOS=darwin GOARCH=arm64", "GOOS=windows GOARCH=amd64"} {
			goCommand(strings.Fields(env), "-c", "-o", t.TempDir())
		}
	}
}

// Some of these launches start with almost no room on their goroutine's stack. Past its end is often another goroutine's.
func TestLaunchesFromEveryDepth(t *testing.T) {
	p := newPool(t, 3)
	k := newKernel(t, nativetest.Walk, 0, "")
	var descend func(depth int) error
	descend = func(depth int) error {
		if depth > 0 {
			return descend(depth - 1)
		}
		return checkWalk(p, Launch{Kernel: k, Groups: 3, MayRunSerially: true}, 13)
	}
	var wg sync.WaitGroup
	for depth := range 500 {
		wg.Go(func() {
			if err := descend(depth); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}

func TestMailboxLayout(t *testing.T) {
	m := new(mailbox)
	t.Cleanup(func() { runtime.KeepAlive(m) }) // so that it is in the heap
	if at := uintptr(unsafe.Pointer(m)); at%linePair != 0 || unsafe.Offsetof(m.state) >= 64 || unsafe.Offsetof(m.asleep) != linePair {
		t.Errorf("a mailbox is at %#x, with its state at +%d and asleep at +%d", at, unsafe.Offsetof(m.state), unsafe.Offsetof(m.asleep))
	}
}
