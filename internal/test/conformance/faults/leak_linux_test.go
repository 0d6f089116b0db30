//go:build long

package faults

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/run/plan"
	"github.com/grainhpc/grain/internal/run/stream"
	"github.com/grainhpc/grain/internal/sealed"
)

// eventually collects until done reports true. Cleanups run in goroutines of their own, which nothing can wait for.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for range 1000 {
		if runtime.GC(); done() {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatalf("%s did not happen", what)
}

// Go's own collections are turned off. Each temporary is named by a launch that may fail, and that nothing waits for.
func TestDroppedViewsDoNotPileUp(t *testing.T) {
	each(t, []string{"omp", "cuda", "vulkan"}, func(t *testing.T, name string) {
		s := open(t, name)
		defer debug.SetGCPercent(debug.SetGCPercent(-1))
		const n, most = 8 << 20, 640 << 20
		for k := range 60 {
			v, err := grain.NewView1[int](s, "temporary", n+k<<12, grain.NoInit)
			must(t, err)
			must(t, grain.For(s, grain.Range(0, 1), func(i int) { v.Set(i, 0); v.Set(v.At(i), 1) }))
			if _, bytes := held(t, s); bytes > most {
				t.Fatalf("the device holds %d MiB after %d temporaries of 64", bytes>>20, k+1)
			}
		}
	})
}

func TestDroppedSpacesEndTheirThreads(t *testing.T) {
	needCompiled(t)
	isolate(t, func() {
		const spaces, workers, n = 20, 8, 1 << 20
		before := status(t, "Threads")
		var kept grain.View1[int]
		for range spaces {
			s, err := grain.Open(fmt.Sprint("threads:", workers))
			must(t, err)
			stream, err := s.Stream()
			must(t, err)
			kept, err = grain.NewView1[int](stream, "kept", n)
			must(t, err)
			must(t, count(stream, kept, 3))
		}
		eventually(t, "the end of the threads", func() bool { return status(t, "Threads") < before+4*workers })

		// A view keeps its stream, and that its space.
		if got, err := sum(kept.Space(), kept); err != nil || got != series(3, n) {
			t.Errorf("got %d, %v; want %d", got, err, series(3, n))
		}
	})
}

func TestDroppedStreamKeepsItsFailure(t *testing.T) {
	needCompiled(t)
	s := open(t, "check")
	v, err := grain.NewView1[int](s, "v", 1)
	must(t, err)
	dropped, err := s.Stream()
	must(t, err)
	must(t, grain.For(dropped, grain.Range(1, 2), func(i int) { v.Set(i, 0) }))
	// Only a wait for the stream makes the failure known.
	eventually(t, "the closing of the stream", func() bool { return stream.OnHost(stream.Reading(sealed.Open(grain.WindowOf(v)))) != nil })
	failsWith(t, s.Close(), "out of range")
}

// stages are kernels' funcs. Each pair of them has a plan and code of its own.
var stages = []func(int) int{
	func(x int) int { return x + 1 }, func(x int) int { return 3 * x }, func(x int) int { return x ^ 5 }, func(x int) int { return x - 7 },
}

func TestPlansAndCodeAreEvicted(t *testing.T) {
	needCompiled(t)
	each(t, []string{"serial", "check", "cuda", "vulkan"}, func(t *testing.T, name string) {
		isolate(t, func() {
			plan.MaxPlans.Store(4)
			s := open(t, name)
			v, err := grain.NewView1[int](s, "v", 1)
			must(t, err)
			apply := func(s *grain.Space, f, g func(int) int) error {
				return grain.For(s, v.Range(), func(i int) { v.Set(i, f(g(v.At(i)))) })
			}
			recorded, err := grain.Record(s, func(s *grain.Space) error { return apply(s, stages[0], stages[0]) })
			must(t, err)
			must(t, recorded.Replay())
			want, before := 2, executablePages(t)
			for range 2 {
				for _, f := range stages {
					for _, g := range stages[1:] {
						must(t, apply(s, f, g))
						want = f(g(want))
						runtime.GC()
					}
				}
				eventually(t, "the unloading of code", func() bool {
					must(t, errors.Join(recorded.Replay(), s.Fence())) // lavapipe frees the code of a destroyed pipeline after its next submission
					want += 2
					return executablePages(t) <= before+4
				})
				must(t, recorded.Replay())
				want += 2
			}
			if got, err := v.Download(); err != nil || got[0] != want {
				t.Errorf("got %v, %v; want %d", got, err, want)
			}
		})
	})
}

// executablePages counts those of the process. Neighbouring kernels may share a mapping, so counting those would not do.
// It leaves out NVIDIA's libraries: the driver loads its compiler only for the first kernel that is not in its own cache.
func executablePages(t *testing.T) (pages int) {
	maps, err := os.ReadFile("/proc/self/maps")
	must(t, err)
	for line := range strings.Lines(string(maps)) {
		var start, end int
		if _, err := fmt.Sscanf(line, "%x-%x r-xp", &start, &end); err == nil && !strings.Contains(line, "/libnvidia-") {
			pages += (end - start) / os.Getpagesize()
		}
	}
	return pages
}
