//go:build linux && (amd64 || arm64) && !grain_nodl

// Cublas fills two matrices with grain's kernels, multiplies them with cuBLAS on the same memory and the same stream,
// and checks the product against plain Go. It calls the library through purego, without cgo.
//
//	go tool grain run ./examples/cublas -m 300 -n 200 -k 100
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"

	"github.com/grainhpc/grain"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("cublas: ")
	name := flag.String("space", "cuda", "the GPU, as cuda:N")
	m, n, k := flag.Int("m", 300, "rows of A and C"), flag.Int("n", 200, "columns of B and C"), flag.Int("k", 100, "columns of A and rows of B")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q", flag.Arg(0))
	}
	space, err := grain.Open(*name)
	if err != nil {
		log.Fatal(err)
	}
	if err := cmp.Or(run(space, *m, *n, *k), space.Close()); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the %d×%d product on %s equals plain Go's\n", *m, *n, space.Name())
}

// The elements are small integers, so that every order of summation gives the same product.
func elementOfA(i, j int) float64 { return float64((3*i+j)%7 - 3) }
func elementOfB(i, j int) float64 { return float64((i+5*j)%11 - 5) }

func run(space *grain.Space, m, n, k int) (err error) {
	blas, err := newBLAS(space)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, blas.close()) }()

	// cuBLAS is column-major.
	a, errA := grain.NewView2[float64](space, "A", m, k, grain.LayoutLeft, grain.NoInit)
	b, errB := grain.NewView2[float64](space, "B", k, n, grain.LayoutLeft, grain.NoInit)
	c, errC := grain.NewView2[float64](space, "C", m, n, grain.LayoutLeft)
	if err := cmp.Or(errA, errB, errC); err != nil {
		return err
	}
	// One stream orders these three and the download.
	if err := grain.For2(space, a.Range(), func(i, j int) { a.Set(i, j, elementOfA(i, j)) }); err != nil {
		return err
	}
	if err := grain.For2(space, b.Range(), func(i, j int) { b.Set(i, j, elementOfB(i, j)) }); err != nil {
		return err
	}
	if err := blas.multiply(c, a, b); err != nil {
		return err
	}
	product, err := c.Download()
	if err != nil {
		return err
	}
	return verify(product, m, n, k)
}

// verify compares a row-major product with plain Go's.
func verify(product []float64, m, n, k int) error {
	for i := range m {
		for j := range n {
			want := 0.0
			for l := range k {
				want += elementOfA(i, l) * elementOfB(l, j)
			}
			if got := product[i*n+j]; got != want {
				return fmt.Errorf("element (%d, %d) of the product is %v, and plain Go gives %v", i, j, got, want)
			}
		}
	}
	return nil
}
