package grain_test

import (
	"fmt"
	"log"

	"github.com/grainhpc/grain"
)

// Power iteration on the matrix diag(1, 2, 4). The norm never leaves the space's memory, so nothing has to wait for it.
func ExampleRecord() {
	space, err := grain.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()
	x, err := grain.Upload(space, "x", []float64{1, 1, 1})
	if err != nil {
		log.Fatal(err)
	}
	norm, err := grain.NewView0[float64](space, "norm")
	if err != nil {
		log.Fatal(err)
	}

	launches := func(space *grain.Space) error {
		err := grain.ReduceInto(space, x.Range(), grain.Max[float64](), norm, func(i int) float64 {
			*x.Ptr(i) *= float64(int(1) << i)
			return x.At(i)
		})
		if err != nil {
			return err
		}
		return grain.For(space, x.Range(), func(i int) { *x.Ptr(i) /= norm.At() })
	}
	step, err := grain.Record(space, launches)
	if err != nil {
		log.Fatal(err)
	}
	for range 3 {
		if err := step.Replay(); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(x.Download())
	// Output: [0.015625 0.125 1] <nil>
}
