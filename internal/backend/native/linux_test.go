//go:build linux && (amd64 || arm64)

package native

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/grainhpc/grain/internal/backend/native/nativetest"
)

func perfMapName() string { return fmt.Sprintf("/tmp/perf-%d.map", os.Getpid()) }

func TestMain(m *testing.M) {
	defer os.Remove(perfMapName())
	m.Run()
}

// protection returns that of the page at an address, such as "r-xp", or "" if it is not mapped.
func protection(t *testing.T, at uintptr) string {
	maps, err := os.ReadFile("/proc/self/maps")
	must(t, err)
	for line := range strings.Lines(string(maps)) {
		var from, to uintptr
		var flags string
		_, err := fmt.Sscanf(line, "%x-%x %s", &from, &to, &flags)
		must(t, err)
		if from <= at && at < to {
			return flags
		}
	}
	return ""
}

func TestCodeIsNotWritableAndIsUnmapped(t *testing.T) {
	k, err := Load(nativetest.Tally, 0, "", false)
	must(t, err)
	loaded := protection(t, k.entry)
	must(t, k.Unload())
	if unloaded := protection(t, k.entry); loaded != "r-xp" || strings.Contains(unloaded, "x") || unloaded == "---p" {
		t.Errorf("the code was %q, and is now %q", loaded, unloaded)
	}
}

func TestPerfKnowsNamedKernels(t *testing.T) {
	k, err := Load(nativetest.Tally, 0, "grain_tally", true)
	must(t, err)
	must(t, k.Unload())
	lines, err := os.ReadFile(perfMapName())
	must(t, err)
	if want := fmt.Sprintf("%x %x grain_tally\n", k.entry, len(nativetest.Tally)); !strings.HasSuffix(string(lines), want) {
		t.Errorf("the map is %q, want it to end in %q", lines, want)
	}
	if got := protection(t, k.entry); got != "---p" {
		t.Errorf("the addresses of the unloaded code are %q, want them reserved", got)
	}
}

func TestStackEndsInAGuard(t *testing.T) {
	p, words := newPool(t, 1), []int{16, 0}
	must(t, run(p, launch(newKernel(t, nativetest.Clobber, 64, ""), words, 1)))
	top := uintptr(words[1])
	if last, guard := protection(t, top-MaxStack), protection(t, top-stackBytes); last != "rw-p" || guard != "---p" {
		t.Errorf("the last byte that a kernel may use is %q, and the one past the stack %q", last, guard)
	}
}

// threadIDs returns those of this process.
func threadIDs() (ids []int) {
	tasks, _ := os.ReadDir("/proc/self/task")
	for _, task := range tasks {
		id, _ := strconv.Atoi(task.Name())
		ids = append(ids, id)
	}
	return ids
}

// boundCores returns the core of each thread that may use only one, in order.
func boundCores(t *testing.T) (cores []int) {
	for _, id := range threadIDs() {
		var set unix.CPUSet
		if unix.SchedGetaffinity(id, &set) != nil || set.Count() != 1 {
			continue
		}
		if id == os.Getpid() {
			t.Error("the main thread is bound")
		}
		core := 0
		for !set.IsSet(core) {
			core++
		}
		cores = append(cores, core)
	}
	slices.Sort(cores)
	return cores
}

func TestWorkersAreBoundOnlyWithOneForEachCore(t *testing.T) {
	n := runtime.NumCPU()
	if n == 1 {
		t.Skip("there is one core")
	}
	for i := range 30 { // so that some worker starts on the main thread
		size, want := n-1+i%3, []int(nil)
		if size == n {
			want = allowedCores()
		}
		eventually(t, "no thread is bound", func() bool { return len(boundCores(t)) == 0 })
		p := newPool(t, size)
		must(t, p.Start())
		if got := boundCores(t); !slices.Equal(got, want) {
			t.Errorf("%d workers on %d cores are bound to %v, want %v", size, n, got, want)
		}
		must(t, p.Close())
	}
}

// Wherever the caller is, each group is posted to the worker of the same core, or is the caller's own because it is there.
func TestCallerStandsInForTheWorkerOfItsCore(t *testing.T) {
	cores := allowedCores()
	if len(cores) == 1 {
		t.Skip("there is one core")
	}
	p, k := newPool(t, len(cores)), newKernel(t, nativetest.Tally, 0, "")
	must(t, p.Start())
	tm := p.team.Load()
	for i, core := range cores {
		eventually(t, "every worker sleeps", func() bool {
			return !slices.ContainsFunc(tm.ring, func(m *mailbox) bool { return load(&m.asleep) == 0 })
		})
		ended := make(chan error)
		tm.goOnThread(func() {
			bindThread(core)
			ended <- checkTally(p, k, len(cores))
		})
		must(t, <-ended)
		if int(tm.own.number) != i {
			t.Errorf("on core %d of %v, the caller took share %d", core, cores, tm.own.number)
		}
	}
}

func TestSignalsAreHarmless(t *testing.T) {
	received := make(chan os.Signal, 50)
	signal.Notify(received, unix.SIGUSR1)
	defer signal.Stop(received)
	if pprof.StartCPUProfile(io.Discard) == nil { // unless the tests are being profiled
		defer pprof.StopCPUProfile()
	}
	if trace.Start(io.Discard) == nil {
		defer trace.Stop()
	}
	p := newPool(t, 3)
	walk, clobber := newKernel(t, nativetest.Walk, 0, "grain_walk"), newKernel(t, nativetest.Clobber, 1<<16, "")
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for len(received) < cap(received) {
			for _, id := range threadIDs() {
				for _, sig := range []unix.Signal{unix.SIGPROF, unix.SIGURG, unix.SIGUSR1} {
					unix.Tgkill(os.Getpid(), id, sig)
				}
			}
			time.Sleep(time.Millisecond)
		}
	}()
	for len(received) < cap(received) {
		if err := errors.Join(checkWalk(p, Launch{Kernel: walk, Groups: 4}, 16), run(p, launch(clobber, []int{1 << 15, 0, 0, 0}, 3))); err != nil {
			t.Error(err)
		}
	}
	<-ended
}

// Only a worker runs the kernel, and it was started before the profile.
func TestWorkersJoinAProfile(t *testing.T) {
	p := newPool(t, runtime.NumCPU()+1) // which is not bound, so the second mailbox has a worker
	hold(t, p, p.size)()
	var profile bytes.Buffer
	if err := pprof.StartCPUProfile(&profile); err != nil {
		t.Skip(err)
	}
	tm, k, words := p.team.Load(), newKernel(t, nativetest.Walk, 0, "grain_sampled"), []int{1 << 26, 0, 0}
	defer runtime.KeepAlive(words)
	for range 5 {
		tm.waker.leaveGo(&posting{tm, []Launch{launch(k, words, 2)}}, passing)
		eventually(t, "the share is done", func() bool { return load(&tm.ring[1].state) == idle })
	}
	pprof.StopCPUProfile()
	r, err := gzip.NewReader(&profile)
	must(t, err)
	data, err := io.ReadAll(r)
	must(t, err)
	if !bytes.Contains(data, []byte("grain_sampled")) { // a profile's table of strings has only those of its samples
		t.Error("no sample has the kernel's label")
	}
}
