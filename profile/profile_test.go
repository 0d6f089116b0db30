package profile_test

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"runtime/trace"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
	"github.com/grainhpc/grain/profile"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sure[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A journal is a hook that keeps the events that have ended, and checks that each began once.
type journal struct {
	t       *testing.T
	mu      sync.Mutex
	pending map[uint64]profile.Event
	ended   []profile.Event
}

func (j *journal) Begin(e profile.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if _, twice := j.pending[e.ID]; twice {
		j.t.Errorf("%+v begins twice", e)
	}
	j.pending[e.ID] = e
}

func (j *journal) End(e profile.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	begun := j.pending[e.ID]
	if begun.Start, begun.Duration = e.Start, e.Duration; begun != e {
		j.t.Errorf("%+v began as %+v", e, begun)
	}
	delete(j.pending, e.ID)
	j.ended = append(j.ended, e)
}

// of returns the events of a kind, in the order in which they ended. It leaves out grain's own working memory.
func (j *journal) of(kind profile.Kind) []profile.Event {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(j.ended), func(e profile.Event) bool { return e.Kind != kind || e.Name == "grain.workspace" })
}

// observed runs f on a new space of each kind, which has a hook.
func observed(t *testing.T, f func(t *testing.T, s *grain.Space, j *journal)) {
	graintest.Run(t, func(t *testing.T, like *grain.Space) {
		j := &journal{t: t, pending: map[uint64]profile.Event{}}
		remove := grain.AddHook(j)
		s, err := grain.Open(strings.Fields(like.Name())[0])
		remove()
		must(t, err)
		defer s.Close()
		f(t, s, j)
		must(t, s.Close())
		if len(j.pending) > 0 {
			t.Errorf("after Close, these have not ended: %+v", j.pending)
		}
		if last := j.ended[len(j.ended)-1]; last.Kind != profile.Open || last.Name != s.Name() || last.ID != j.ended[0].SpaceID {
			t.Errorf("the last event is %+v, and the first %+v", last, j.ended[0])
		}
	})
}

func compiled(s *grain.Space) bool { return !strings.Contains(s.Name(), "uncompiled") }

func memoryOf(s *grain.Space) string {
	if s.IsHost() {
		return "host"
	}
	return s.Name()
}

func expect(t *testing.T, events []profile.Event, show func(e profile.Event) string, want ...string) {
	t.Helper()
	var got []string
	for _, e := range events {
		got = append(got, show(e))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the events are\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func here() int {
	_, _, line, _ := runtime.Caller(1)
	return line
}

func axpy(s *grain.Space, label string, x, y grain.View1[int]) (line int, err error) {
	return here(), grain.For(s, x.Range().Label(label), func(i int) {
		*y.Ptr(i) += 2 * x.At(i)
	})
}

func TestKernels(t *testing.T) {
	observed(t, func(t *testing.T, s *grain.Space, j *journal) {
		x, y := sure(grain.NewView1[int](s, "x", 100)), sure(grain.NewView1[int](s, "y", 100))
		line := sure(axpy(s, "axpy", x, y))
		sure(axpy(s, "", x, y))
		sure(axpy(s, "with gaps", x.Step(0, 4), y.Step(0, 4)))
		sum, sumLine := sure(grain.Reduce(s, x.Range().Label("sum"), grain.Sum[int](), func(i int) int { return y.At(i) + 1 })), here()
		if sum != 100 {
			t.Errorf("the sum is %d, want 100", sum)
		}
		element := 0
		if compiled(s) {
			element = 8
		}
		expect(t, j.of(profile.Kernel), func(e profile.Event) string { return fmt.Sprint(e.Name, " ", e.Line, e.Bytes) },
			fmt.Sprint("axpy ", line, 300*element), fmt.Sprintf("profile_test.go:%d %[1]d %d", line, 300*element),
			fmt.Sprint("with gaps ", line, 75*element), fmt.Sprint("sum ", sumLine, 100*element))

		steps := j.of(profile.Compile)
		if compiled(s) != slices.ContainsFunc(steps, func(e profile.Event) bool { return e.Name == "axpy" && e.Line == line }) {
			t.Errorf("the steps of compilation are %+v", steps)
		}
		sure(axpy(s, "axpy", x, y))
		if again := j.of(profile.Compile)[len(steps):]; len(again) > 0 {
			t.Errorf("a second launch reports %+v", again)
		}
	})
}

func TestNewStringsCompileNothing(t *testing.T) {
	observed(t, func(t *testing.T, s *grain.Space, j *journal) {
		first := -1
		for k := range 20 {
			name := fmt.Sprint("request ", k*k*k)
			got := sure(grain.Reduce(s, grain.Range(0, 3), grain.Sum[int](), func(i int) int { return i*len(name) + int(name[len(name)-1]) }))
			if want := 3 * (len(name) + int(name[len(name)-1])); got != want {
				t.Errorf("%q gives %d, want %d", name, got, want)
			}
			if k == 0 {
				first = len(j.of(profile.Compile))
			}
		}
		if again := j.of(profile.Compile)[first:]; len(again) > 0 {
			t.Errorf("new strings report %+v", again)
		}
	})
}

func TestPassesOfOneCall(t *testing.T) {
	observed(t, func(t *testing.T, s *grain.Space, j *journal) {
		bins := sure(grain.NewView1[int](s, "bins", 4))
		for range 2 {
			must(t, grain.ReduceArray(s, grain.Range(0, 99).Label("count"), grain.Sum[int](), bins, func(i int, acc []int) { acc[i&3]++ }))
		}
		must(t, s.Fence())
		calls := slices.DeleteFunc(j.of(profile.Kernel), func(e profile.Event) bool { return e.Pass > 0 })
		expect(t, calls, func(e profile.Event) string { return e.Name }, "count", "count")
	})
}

func TestReplays(t *testing.T) {
	observed(t, func(t *testing.T, s *grain.Space, j *journal) {
		x, y := sure(grain.NewView1[int](s, "x", 100)), sure(grain.NewView1[int](s, "y", 100))
		launches := func(s *grain.Space) error {
			defer s.Region("not recorded").End()
			_, err := axpy(s, "recorded", x, y)
			return err
		}
		r := sure(grain.Record(s, launches))
		must(t, errors.Join(r.Replay(), r.Replay(), s.Fence()))
		name := func(e profile.Event) string { return e.Name }
		expect(t, j.of(profile.Kernel), name, "recorded", "recorded")
		if compiled(s) { // plain Go makes the launches again
			expect(t, j.of(profile.Region), name, "grain.Replay", "grain.Replay")
		}
	})
}

func TestAFailedKernelEnds(t *testing.T) {
	observed(t, func(t *testing.T, s *grain.Space, j *journal) {
		x := sure(grain.NewView1[int](s, "x", 9))
		_, err := axpy(s, "overrun", x, x.Slice(0, 0, 5))
		if _, ok := errors.AsType[*grain.KernelError](errors.Join(err, s.Fence())); !ok {
			t.Errorf("the kernel did not fail: %v", err)
		}
		expect(t, j.of(profile.Kernel), func(e profile.Event) string { return e.Name }, "overrun")
	})
}

func TestCopies(t *testing.T) {
	observed(t, func(t *testing.T, s *grain.Space, j *journal) {
		x, y := sure(grain.Upload(s, "x", make([]int, 10))), sure(grain.NewView1[int](s, "y", 10))
		must(t, grain.Copy(s, y.Step(0, 2), x.Slice(0, 0, 5))) // a kernel, on every space
		must(t, grain.Copy(s, grain.Wrap1(make([]int, 10)), y))
		host := grain.Wrap1(make([]int, 10))
		must(t, grain.Copy(s, host.Slice(0, 1, 4), host.Slice(0, 0, 3)))
		own := memoryOf(s)
		expect(t, j.of(profile.Copy), func(e profile.Event) string {
			return fmt.Sprint(e.Source, ">", e.Name, " ", e.From, ">", e.To, " ", e.Bytes)
		},
			">x host>"+own+" 80", "x>y "+own+">"+own+" 40", "y> "+own+">host 80", "> host>host 24")
		if kernels := j.of(profile.Kernel); len(kernels) > 0 {
			t.Errorf("copies are also reported as kernels: %+v", kernels)
		}
	})
}

func TestCopiesOfCaptures(t *testing.T) {
	observed(t, func(t *testing.T, s *grain.Space, j *journal) {
		out := make([]int, 1000)
		must(t, grain.For(s, grain.Range(0, len(out)), func(i int) { out[i] = i }))
		must(t, s.Fence())
		var want []string
		if !s.IsHost() {
			want = []string{"grain.captures " + s.Name() + " 8", "grain.captures host 8"}
		}
		expect(t, j.of(profile.Copy), func(e profile.Event) string { return fmt.Sprint(e.Name, " ", e.To, " ", e.Bytes/len(out)) }, want...)
	})
}

func TestMemory(t *testing.T) {
	observed(t, func(t *testing.T, s *grain.Space, j *journal) {
		kept, freed := sure(grain.NewView1[int](s, "kept", 3)), sure(grain.NewView1[int](s, "freed", 5))
		freed.Free()
		freed.Free()
		sure(grain.NewView1[int](s, "dropped", 7))
		for patience := time.Now().Add(time.Minute); len(j.of(profile.Memory)) < 2 && time.Now().Before(patience); {
			runtime.GC()
		}
		must(t, s.Close())
		kept.Free()
		own := memoryOf(s)
		expect(t, j.of(profile.Memory), func(e profile.Event) string { return fmt.Sprint(e.Name, " ", e.To, " ", e.Bytes) },
			"freed "+own+" 40", "dropped "+own+" 56", "kept "+own+" 24")
	})
}

func TestRegionsAndStreams(t *testing.T) {
	observed(t, func(t *testing.T, s *grain.Space, j *journal) {
		x, y := sure(grain.NewView1[int](s, "x", 100)), sure(grain.NewView1[int](s, "y", 100))
		side := sure(s.Stream())
		left := side.Region("left open")
		outer := side.Region("outer")
		sure(axpy(side, "inside", x, y))
		outer.End()
		must(t, side.Close())
		left.End()
		expect(t, j.of(profile.Region), func(e profile.Event) string { return fmt.Sprint(e.Name, " ", e.Stream) }, "outer 1", "left open 1")
		region, kernel := j.of(profile.Region)[0], j.of(profile.Kernel)[0]
		if kernel.Stream != 1 || kernel.Start.Before(region.Start) || kernel.Start.Add(kernel.Duration).After(region.Start.Add(region.Duration)) {
			t.Errorf("the kernel %+v is not inside the region %+v", kernel, region)
		}
	})
}

func TestGoroutinesShareASpace(t *testing.T) {
	observed(t, func(t *testing.T, s *grain.Space, j *journal) {
		const goroutines, rounds = 4, 20
		var wg sync.WaitGroup
		for g := range goroutines {
			name := fmt.Sprint(g)
			x, y := sure(grain.NewView1[int](s, name, 10)), sure(grain.NewView1[int](s, name, 10))
			wg.Go(func() {
				for range rounds {
					r := s.Region(name)
					_, err := axpy(s, name, x, y)
					if err := errors.Join(err, grain.Copy(s, y.Step(0, 2), x.Slice(0, 0, 5))); err != nil {
						t.Error(err)
					}
					r.End()
				}
			})
		}
		wg.Wait()
		must(t, s.Fence())
		for _, kind := range []profile.Kind{profile.Kernel, profile.Copy, profile.Region} {
			counts := map[string]int{}
			for _, e := range j.of(kind) {
				counts[e.Name]++
			}
			for g := range goroutines {
				if counts[fmt.Sprint(g)] != rounds {
					t.Errorf("events of kind %v, by name: %v", kind, counts)
				}
			}
		}
	})
}

func TestUnobservedSpace(t *testing.T) {
	j := &journal{t: t, pending: map[uint64]profile.Event{}}
	grain.AddHook(j)()
	s := sure(grain.Open("serial"))
	if allocations := testing.AllocsPerRun(10, func() { s.Region("free").End() }); allocations > 0 {
		t.Errorf("a region that nothing watches allocates %v times", allocations)
	}
	if nothing := func(int) {}; compiled(s) {
		if allocations := testing.AllocsPerRun(10, func() { must(t, grain.For(s, grain.Range(0, 9), nothing)) }); allocations > 0 {
			t.Errorf("a launch that nothing watches allocates %v times", allocations)
		}
	}
	must(t, s.Close())
	if len(j.ended) > 0 {
		t.Errorf("the hook heard of %+v", j.ended)
	}
}

func TestExecutionTracer(t *testing.T) {
	early := sure(grain.Open("serial"))
	defer early.Close()
	var out bytes.Buffer
	if err := trace.Start(&out); err != nil {
		t.Skip(err) // go test -trace has it
	}
	s := sure(grain.Open("serial"))
	defer s.Close()
	early.Region("a traced region").End()
	_, err := axpy(s, "a traced kernel", grain.Wrap1(make([]int, 100)), grain.Wrap1(make([]int, 100)))
	trace.Stop()
	must(t, err)
	for _, name := range []string{"a traced region", "a traced kernel"} {
		if !bytes.Contains(out.Bytes(), []byte(name)) {
			t.Errorf("the execution trace lacks %q", name)
		}
	}
}
