package harness

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/grainhpc/grain"
)

// A Bench is one run of the program.
type Bench struct {
	Space *grain.Space
	Out   io.Writer
	Sizes string // HostSizes, GPUSizes or SmallSizes
	Once  bool   // whether to time each row only once
	Wrong int    // rows so far

	Wake time.Duration // how long the space is kept busy before each row is timed
}

// The sets of sizes: the peers' for a host and for a GPU, and small and awkward ones.
const HostSizes, GPUSizes, SmallSizes = "host", "gpu", "small"

// Size returns the size for this run.
func Size[T any](b *Bench, host, gpu, small T) T {
	switch b.Sizes {
	case HostSizes:
		return host
	case GPUSizes:
		return gpu
	}
	return small
}

// Reps returns how many times a row is timed.
func (b *Bench) Reps() int {
	if b.Once {
		return 1
	}
	return Size(b, 11, 21, 1)
}

// TimePrepared returns the median seconds that run and a fence take, after warming up. prepare is not timed.
func (b *Bench) TimePrepared(reps int, prepare, run func() error) float64 {
	warmups := 1
	if reps > 5 {
		warmups = 3
	}
	times := make([]float64, warmups+reps)
	for r := range times {
		Check(prepare())
		Check(b.Space.Fence())
		start := time.Now()
		Check(run())
		Check(b.Space.Fence())
		times[r] = time.Since(start).Seconds()
		if r == 0 { // which has compiled, and left the space idle meanwhile
			b.wake()
		}
	}
	times = times[warmups:]
	slices.Sort(times)
	return times[reps/2]
}

// wake keeps the space busy with work that touches no memory.
func (b *Bench) wake() {
	points := grain.Range(0, b.Space.Concurrency()<<12)
	for start := time.Now(); time.Since(start) < b.Wake; {
		Must(grain.Reduce(b.Space, points, grain.Sum[int](), func(i int) int { return i * i >> 7 }))
	}
}

// Time is TimePrepared for the usual number of repetitions, with nothing to prepare.
func (b *Bench) Time(run func() error) float64 {
	return b.TimePrepared(b.Reps(), func() error { return nil }, run)
}

// TimeEach returns the seconds for each call of run, when that is too short to time alone.
func (b *Bench) TimeEach(calls int, run func() error) float64 {
	calls = Size(b, calls, calls, 3)
	return b.Time(func() error {
		for range calls {
			if err := run(); err != nil {
				return err
			}
		}
		return nil
	}) / float64(calls)
}

// Describe prints the first line. Its last word tells the comparison which peers to run.
func (b *Bench) Describe() {
	fmt.Fprintf(b.Out, "# grain %s, concurrency %d, sizes %s\n", b.Space.Name(), b.Space.Concurrency(), b.Sizes)
}

// Report prints a row. work is bytes or items for each run, and is printed in 10⁹ a second.
func (b *Bench) Report(name string, seconds float64, work int, unit string, ok bool, notes ...string) {
	verdict := "ok"
	if !ok {
		verdict = "WRONG"
		b.Wrong++
	}
	fmt.Fprintf(b.Out, "%-22s %12.2f us %10.4g %-8s %s %s\n", name, seconds*1e6, float64(work)/seconds/1e9, unit, verdict, strings.Join(notes, " "))
}
