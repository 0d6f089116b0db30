// Heat solves the heat equation in a cube, compares the result with the analytic solution, and draws a slice.
//
// Usage:
//
//	go tool grain run ./examples/heat [-n cells] [-t time] [-exact] [-o heat.png]
//
// It fails if the error is more than the scheme's own. $GRAIN_SPACE chooses where it runs.
// Once built, it also runs under mpirun, with the same results for any number of ranks.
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
	"github.com/grainhpc/grain/mpi"
	"github.com/schollz/progressbar/v3"
)

type options struct {
	cells   int
	end     float64
	exact   bool
	picture string
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("heat: ")
	var o options
	flag.IntVar(&o.cells, "n", 64, "`cells` along each side of the cube")
	flag.Float64Var(&o.end, "t", 0.005, "the `time` to stop at")
	flag.BoolVar(&o.exact, "exact", false, "also print the total heat, from an exact sum and with all its digits")
	flag.StringVar(&o.picture, "o", "heat.png", "the PNG `file` to draw the middle slice in")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatal("usage: heat [-n cells] [-t time] [-exact] [-o heat.png]")
	}
	err := mpi.Run(func(world *mpi.Comm) error {
		space, err := grain.Open("")
		if err != nil {
			return err
		}
		return errors.Join(run(os.Stdout, os.Stderr, world, space, o), space.Close())
	})
	if err != nil {
		log.Fatal(err)
	}
}

func run(out, progress io.Writer, world *mpi.Comm, space *grain.Space, o options) error {
	if world.Rank() > 0 {
		out, progress = io.Discard, io.Discard
	}
	c, err := newCube(world, space, o.cells, o.end)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "space: %s\ngrid: %d³ cells, %d steps\n", space.Name(), o.cells, c.steps)
	if world.Size() > 1 {
		fmt.Fprintf(out, "ranks: %v\n", c.cart.Ranks())
	}

	bar := progressbar.NewOptions(c.steps, progressbar.OptionSetWriter(progress), progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	if err := world.Barrier(); err != nil {
		return err
	}
	start := time.Now()
	for done := 0; done < c.steps; {
		// Launches may return before they run, so wait for each batch before the bar claims it.
		batch := min(c.steps/50+1, c.steps-done)
		if err := errors.Join(c.advance(batch), space.Fence()); err != nil {
			return err
		}
		done += batch
		if err := bar.Set(done); err != nil {
			return err
		}
	}
	elapsed := time.Since(start)

	worst, err := c.maxError()
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "error: %.3e (bound %.3e)\ntime: %v\n", worst, c.errorBound(), elapsed.Round(time.Microsecond))
	if !(worst <= c.errorBound()) {
		return errors.New("the result is further from the analytic solution than the scheme allows")
	}
	if o.exact {
		total, err := c.total()
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "total: %v\n", total)
	}
	plane, err := c.middle()
	if err != nil || world.Rank() > 0 {
		return err
	}
	if err := drawSlice(o.picture, plane); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "picture: %s\n", o.picture)
	return err
}
