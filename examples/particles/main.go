// Particles keeps moving particles sorted by the cell that they are in, as a molecular-dynamics code does,
// and uses the cells to count the pairs that are near each other.
//
// Usage:
//
//	go tool grain run ./examples/particles [-n particles] [-steps count]
//
// It fails unless each particle ends where plain Go puts it, in its own cell. $GRAIN_SPACE chooses where it runs.
package main

import (
	"cmp"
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

const (
	maxParticles = 1 << 25 // the check keeps two copies of them on the host, in a few gigabytes
	perCell      = 4       // on average
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("particles: ")
	n := flag.Int("n", 200_000, "the `number` of particles")
	steps := flag.Int("steps", 10, "how many `times` to move and sort them")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatal("usage: particles [-n particles] [-steps count]")
	}
	space, err := grain.Open("")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(run(os.Stdout, space, *n, *steps), space.Close()); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer, space *grain.Space, n, steps int) error {
	if n < 1 || n > maxParticles {
		return fmt.Errorf("the number of particles is %d, but must be from 1 to %d", n, maxParticles)
	}
	if steps < 1 {
		return fmt.Errorf("the number of steps is %d, but must be at least 1", steps)
	}
	side := max(int(math.Cbrt(float64(n)/perCell)), 3) // with fewer, a cell would be its own neighbor twice over
	position, velocity := scatter(n, side)
	g, err := newGas(space, side, position, velocity)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "space: %s\nparticles: %d in %d³ cells\n", space.Name(), n, side)

	fastest := time.Duration(math.MaxInt64) // the first step also compiles the kernels
	for range steps {
		start := time.Now()
		if err := g.step(); err != nil {
			return err
		}
		fastest = min(fastest, time.Since(start))
		for i := range position {
			position[i] = moved(position[i], velocity[i])
		}
	}
	if err := verify(g, position, velocity); err != nil {
		return err
	}
	pairs, err := g.pairs()
	if err != nil {
		return err
	}
	// Each pair is near with the chance that a point lies in a given ball.
	expected := float64(n) * float64(n-1) / 2 * (4 * math.Pi / 3) / float64(side*side*side)
	_, err = fmt.Fprintf(w, "order: verified\npairs: %d (an ideal gas has %.0f)\nfastest step: %v\n", pairs, expected, fastest.Round(time.Microsecond))
	return err
}

// verify checks that g holds the given particles, each once, and each among those of its cell.
func verify(g *gas, wantPosition, wantVelocity []vector) error {
	var errs [4]error
	var position, velocity []vector
	var id []int32
	var start []int
	position, errs[0] = g.position.Download()
	velocity, errs[1] = g.velocity.Download()
	id, errs[2] = g.id.Download()
	start, errs[3] = g.start.Download()
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	seen := make([]bool, len(id))
	for i, p := range id {
		if seen[p] || position[i] != wantPosition[p] || velocity[i] != wantVelocity[p] {
			return fmt.Errorf("particle %d is repeated, or has lost its position or velocity", p)
		}
		seen[p] = true
		if c := cellOf(position[i], g.side); i < start[c] || i >= start[c+1] {
			return fmt.Errorf("particle %d is not among those of its cell, %d", p, c)
		}
	}
	return nil
}
