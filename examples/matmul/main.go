// Matmul multiplies two matrices with teams of threads and tiles in scratch memory, and verifies the product.
//
// Usage:
//
//	go tool grain run ./examples/matmul [-n size]
//
// $GRAIN_SPACE chooses where it runs.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/grainhpc/grain"
)

// maxSize keeps the matrices, which are also held on the host, within a few gigabytes.
const maxSize = 8192

func main() {
	log.SetFlags(0)
	log.SetPrefix("matmul: ")
	n := flag.Int("n", 1000, "the `number` of rows and columns")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatal("usage: matmul [-n size]")
	}
	space, err := grain.Open("")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(run(os.Stdout, space, *n), space.Close()); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer, space *grain.Space, n int) error {
	if n < 1 || n > maxSize {
		return fmt.Errorf("the size is %d, but must be from 1 to %d", n, maxSize)
	}
	random := rand.New(rand.NewPCG(1, 2))
	hostA, hostB := integers(random, n*n), integers(random, n*n)
	a, errA := upload(space, "A", hostA, n, n)
	b, errB := upload(space, "B", hostB, n, n)
	c, errC := grain.NewView2[float64](space, "C", n, n)
	if err := cmp.Or(errA, errB, errC); err != nil {
		return err
	}
	threads, lanes := teamShape(space)
	fmt.Fprintf(w, "space: %s\nmatrices: %d × %[2]d\nteams: %d threads × %d lanes\n", space.Name(), n, threads, lanes)

	var elapsed time.Duration
	for range 2 { // the first launch also compiles the kernel
		start := time.Now()
		if err := errors.Join(multiply(space, threads, lanes, c, a, b), space.Fence()); err != nil {
			return err
		}
		elapsed = time.Since(start)
	}
	hostC, err := c.Download()
	if err != nil {
		return err
	}
	if err := verify(hostC, hostA, hostB, n); err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "product: verified\ntime: %v (%.1f GFLOP/s)\n", elapsed.Round(time.Microsecond), 2e-9*float64(n*n*n)/elapsed.Seconds())
	return err
}

// integers returns small whole numbers, whose products and sums are exact in any order.
func integers(random *rand.Rand, n int) []float64 {
	data := make([]float64, n)
	for i := range data {
		data[i] = float64(random.IntN(17) - 8)
	}
	return data
}

func upload(space *grain.Space, label string, data []float64, rows, cols int) (matrix, error) {
	m, err := grain.NewView2[float64](space, label, rows, cols, grain.NoInit)
	if err != nil {
		return m, err
	}
	return m, grain.Copy(space, m, grain.Wrap2(data, rows, cols))
}

// verify is Freivalds's check, in plain Go and n² steps: C·x must be A·(B·x) for a random x.
// All the sums are exact, and a wrong C passes with a chance of at most one in 2²⁰.
func verify(c, a, b []float64, n int) error {
	random, x := rand.New(rand.NewPCG(3, 4)), make([]float64, n)
	for i := range x {
		x[i] = float64(1 + random.IntN(1<<20))
	}
	times := func(m, x []float64) []float64 {
		y := make([]float64, n)
		for i := range y {
			for j, xj := range x {
				y[i] += m[i*n+j] * xj
			}
		}
		return y
	}
	if !slices.Equal(times(c, x), times(a, times(b, x))) {
		return errors.New("the product is wrong")
	}
	return nil
}
