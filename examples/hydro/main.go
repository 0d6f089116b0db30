// Hydro solves Euler's equations of compressible flow in a closed square, in the manner of CloverLeaf, and draws the density.
//
// Usage:
//
//	go tool grain run ./examples/hydro [-n cells] [-o hydro.png]
//
// The gas starts as in Sod's shock tube, with the diaphragm on a diagonal. Along the other diagonal, which the waves from the walls
// do not reach in time, the density is compared with the exact solution. It fails if they differ by more than the scheme's own error.
// $GRAIN_SPACE chooses where it runs.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"time"

	"github.com/grainhpc/grain"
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
	f, err := newFlow(space, cells)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "space: %s\ngrid: %d² cells\n", space.Name(), cells)
	start := time.Now()
	steps, err := f.solve(space)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "steps: %d\ntime: %v\n", steps, time.Since(start).Round(time.Microsecond))

	density, err := download(f.density)
	if err != nil {
		return err
	}
	mean, bound := meanError(density), errorBound(cells)
	fmt.Fprintf(out, "error: %.3e (bound %.3e)\n", mean, bound)
	if !(mean <= bound) {
		return errors.New("the density is further from the exact solution than the scheme allows")
	}
	if err := drawDensity(picture, density); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "picture: %s\n", picture)
	return err
}

// meanError returns the mean difference of the density from the exact one, on the diagonal that crosses the diaphragm.
func meanError(density grain.View2[float64]) float64 {
	n, sum := density.Extent(0), 0.0
	for i := range n {
		sum += math.Abs(density.At(i, i) - sod.at(fromDiaphragm(i, i, n)/endTime).density)
	}
	return sum / float64(n)
}

// errorBound is what the scheme allows. It spreads the shock over a few cells, and the contact over a number that grows slowly.
func errorBound(cells int) float64 { return 0.3 * math.Pow(float64(cells), -0.85) }
