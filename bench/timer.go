package main

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/grainhpc/grain"
)

// A bench is one run of the program.
type bench struct {
	space *grain.Space
	out   io.Writer
	sizes string
	once  bool
	wrong int // rows so far
}

// The sets of sizes: the peers' for a host and for a GPU, and small and awkward ones.
const hostSizes, gpuSizes, smallSizes = "host", "gpu", "small"

// size returns the size for this run.
func size[T any](b *bench, host, gpu, small T) T {
	switch b.sizes {
	case hostSizes:
		return host
	case gpuSizes:
		return gpu
	}
	return small
}

func (b *bench) reps() int {
	if b.once {
		return 1
	}
	return size(b, 11, 21, 1)
}

// timePrepared returns the median seconds that run and a fence take, after warming up. prepare is not timed.
func (b *bench) timePrepared(reps int, prepare, run func() error) float64 {
	warmups := 1
	if reps > 5 {
		warmups = 3
	}
	times := make([]float64, warmups+reps)
	for r := range times {
		check(prepare())
		check(b.space.Fence())
		start := time.Now()
		check(run())
		check(b.space.Fence())
		times[r] = time.Since(start).Seconds()
	}
	times = times[warmups:]
	slices.Sort(times)
	return times[reps/2]
}

// time is timePrepared for the usual number of repetitions, with nothing to prepare.
func (b *bench) time(run func() error) float64 {
	return b.timePrepared(b.reps(), func() error { return nil }, run)
}

// timeEach returns the seconds for each call of run, when that is too short to time alone.
func (b *bench) timeEach(calls int, run func() error) float64 {
	calls = size(b, calls, calls, 3)
	return b.time(func() error {
		for range calls {
			if err := run(); err != nil {
				return err
			}
		}
		return nil
	}) / float64(calls)
}

// describe prints the first line. Its last word tells the comparison which peers to run.
func (b *bench) describe() {
	fmt.Fprintf(b.out, "# grain %s, concurrency %d, sizes %s\n", b.space.Name(), b.space.Concurrency(), b.sizes)
}

// report prints a row. work is bytes or items for each run, and is printed in 10⁹ a second.
func (b *bench) report(name string, seconds float64, work int, unit string, ok bool) {
	verdict := "ok"
	if !ok {
		verdict = "WRONG"
		b.wrong++
	}
	fmt.Fprintf(b.out, "%-22s %12.2f us %10.4g %-8s %s \n", name, seconds*1e6, float64(work)/seconds/1e9, unit, verdict)
}
