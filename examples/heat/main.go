// Heat solves the heat equation in a cube, compares the result with the analytic solution, and draws a slice.
//
// Usage:
//
//	go tool grain run ./examples/heat [-n cells] [-t time] [-o heat.png]
//
// It fails if the error is more than the scheme's own. $GRAIN_SPACE chooses where it runs.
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

func main() {
	log.SetFlags(0)
	log.SetPrefix("heat: ")
	cells := flag.Int("n", 64, "`cells` along each side of the cube")
	end := flag.Float64("t", 0.005, "the `time` to stop at")
	picture := flag.String("o", "heat.png", "the PNG `file` to draw the middle slice in")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatal("usage: heat [-n cells] [-t time] [-o heat.png]")
	}
	space, err := grain.Open("")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(run(os.Stdout, os.Stderr, space, *cells, *end, *picture), space.Close()); err != nil {
		log.Fatal(err)
	}
}

func run(out, progress io.Writer, space *grain.Space, cells int, end float64, picture string) error {
	c, err := newCube(space, cells, end)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "space: %s\ngrid: %d³ cells, %d steps\n", space.Name(), cells, c.steps)

	bar := progressbar.NewOptions(c.steps, progressbar.OptionSetWriter(progress), progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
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
	if err := drawSlice(picture, c.u.Index(2, cells/2)); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "picture: %s\n", picture)
	return err
}
