// Hydro solves Euler's equations of compressible flow in a closed square, in the manner of CloverLeaf, and draws the density.
//
// Usage:
//
//	go tool grain run ./examples/hydro [-n cells] [-o hydro.png]
//
// The gas starts as in Sod's shock tube, with the diaphragm on a diagonal. Along the other diagonal, which the waves from the walls
// do not reach in time, the density is compared with the exact solution. It fails if they differ by more than the scheme's own error.
// $GRAIN_SPACE chooses where it runs. The solver is package euler.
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
	"github.com/grainhpc/grain/examples/hydro/euler"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("hydro: ")
	cells := flag.Int("n", 256, "`cells` along each side of the square")
	picture := flag.String("o", "hydro.png", "the PNG `file` to draw the density in")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatal("usage: hydro [-n cells] [-o hydro.png]")
	}
	space, err := grain.Open("")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(run(os.Stdout, space, *cells, *picture), space.Close()); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, space *grain.Space, cells int, picture string) error {
	f, err := euler.NewFlow(space, cells)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "space: %s\ngrid: %d² cells\n", space.Name(), cells)
	start := time.Now()
	steps, err := f.Solve(space)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "steps: %d\ntime: %v\n", steps, time.Since(start).Round(time.Microsecond))

	end, err := f.Snapshot()
	if err != nil {
		return err
	}
	mean, bound := end.Deviation()
	fmt.Fprintf(out, "error: %.3e (bound %.3e)\n", mean, bound)
	if !(mean <= bound) {
		return errors.New("the density is further from the exact solution than the scheme allows")
	}
	if err := drawDensity(picture, end.Density); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "picture: %s\n", picture)
	return err
}
