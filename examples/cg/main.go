// Cg solves A·x = A·1 by conjugate gradients, preconditioned by A's diagonal.
//
// Usage:
//
//	go tool grain run ./examples/cg [-n side] [-product auto|rows|teams] [matrix.mtx[.gz]]
//
// A is a symmetric positive definite matrix in a Matrix Market file or, without one,
// Poisson's equation on a cube. $GRAIN_SPACE chooses where it runs.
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
	"github.com/grainhpc/grain/mtx"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("cg: ")
	side := flag.Int("n", 64, "`points` along each side of the cube, when there is no file")
	how := auto
	flag.Var(&how, "product", "the sparse product's `form`: rows, teams, or auto, which is rows on a host and teams on a device")
	flag.Parse()
	if flag.NArg() > 1 {
		log.Fatal("usage: cg [-n side] [-product auto|rows|teams] [matrix.mtx[.gz]]")
	}
	space, err := grain.Open("")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(run(os.Stdout, space, flag.Arg(0), *side, how), space.Close()); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer, space *grain.Space, file string, side int, how product) error {
	var m *mtx.CSR[float64]
	var err error
	if file == "" {
		m, err = poisson(side)
	} else {
		m, err = load(space, file, how)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "space: %s\nmatrix: %d rows, %d entries\n", space.Name(), m.Rows, len(m.Values))

	sys, err := newSystem(space, m, rowSums(m), how)
	if err != nil {
		return err
	}
	start := time.Now()
	iterations, residual, err := sys.solve()
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "iterations: %d\nresidual: %.3e\ntime: %v\n", iterations, residual, time.Since(start).Round(time.Microsecond))
	return err
}
