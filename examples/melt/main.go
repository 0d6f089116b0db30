// Melt heats a crystal of Lennard-Jones atoms until it melts. It is the benchmark of LAMMPS and miniMD,
// and checks its temperature, energy and pressure against theirs.
//
// Usage:
//
//	go tool grain run ./examples/melt [-n cells] [-steps count] [-o melt.png]
//
// There are published values for steps 0 and 100 with 10, 16, 20, 30, 40 or 60 unit cells along a side, and for any
// other size only the first temperature and energy. It fails unless they agree. $GRAIN_SPACE chooses where it runs.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/grainhpc/grain"
	"github.com/schollz/progressbar/v3"
)

const (
	usage    = "usage: melt [-n cells] [-steps count] [-o melt.png]"
	maxSteps = 10_000_000
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("melt: ")
	cells := flag.Int("n", 20, "unit `cells` along each side of the box, with 4 atoms in each")
	steps := flag.Int("steps", publishedStep, "the `number` of time steps")
	picture := flag.String("o", "melt.png", "the PNG, SVG or PDF `file` to plot the temperature and energies in")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q\n%s", flag.Arg(0), usage)
	}
	space, err := grain.Open("")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(run(os.Stdout, os.Stderr, space, *cells, *steps, *picture), space.Close()); err != nil {
		log.Fatal(err)
	}
}

func run(out, progress io.Writer, space *grain.Space, cells, steps int, picture string) error {
	if steps < 1 || steps > maxSteps {
		return fmt.Errorf("the number of steps is %d, but must be from 1 to %d", steps, maxSteps)
	}
	chart, err := newChart(picture)
	if err != nil {
		return err
	}
	s, err := newSystem(space, cells)
	if err != nil {
		return err
	}
	atoms := s.position.Len()
	fmt.Fprintf(out, "space: %s\natoms: %d in %d³ unit cells\n", space.Name(), atoms, cells)

	history, elapsed, err := simulate(s, steps, progress)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%10s %12s %12s %12s %12s\n", "step", "T", "U", "P", "E")
	for i, m := range history {
		if i%(len(history)/11+1) == 0 || m.step == publishedStep || m.step == steps {
			fmt.Fprintf(out, "%10d %12.8f %12.8f %12.8f %12.8f\n", m.step, m.temperature, m.potential, m.pressure, m.energy())
		}
	}
	if err := verify(out, cells, history); err != nil {
		return err
	}
	rate := float64(atoms) * float64(steps) / elapsed.Seconds()
	fmt.Fprintf(out, "time: %v\nrate: %.3f million atom-steps/s\n", elapsed.Round(time.Microsecond), rate/1e6)
	if err := chart.draw(history); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "plot: %s\n", picture)
	return err
}

// simulate takes the steps, and returns measurements along the way. The time leaves those out.
func simulate(s *system, steps int, progress io.Writer) (history []measurement, elapsed time.Duration, err error) {
	bar := progressbar.NewOptions(steps, progressbar.OptionSetWriter(progress), progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	every := min(max(steps/1000, 2), 50) // the plot needs no more points, and the bar should keep moving
	for {
		m, err := s.measure()
		if err != nil {
			return nil, 0, err
		}
		if history = append(history, m); s.steps == steps {
			return history, elapsed, nil
		}
		next := min(s.steps-s.steps%every+every, steps)
		if s.steps < publishedStep {
			next = min(next, publishedStep)
		}
		// Launches may return before they run, so wait for the steps before the clock and the bar claim them.
		start := time.Now()
		if err := errors.Join(s.runTo(next), s.space.Fence()); err != nil {
			return nil, 0, err
		}
		elapsed += time.Since(start)
		if err := bar.Set(next); err != nil {
			return nil, 0, err
		}
	}
}
