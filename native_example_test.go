package grain_test

import (
	"fmt"
	"log"

	"github.com/grainhpc/grain"
)

// The program examples/cublas does the same with a GPU's memory and stream.
func ExampleSpace_Native() {
	space, err := grain.Open("threads")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()
	x, err := grain.Upload(space, "x", []float64{1, 2, 3})
	if err != nil {
		log.Fatal(err)
	}
	err = space.Native("negate", func(n *grain.Native) error {
		p, err := grain.Address(n, x)
		if err != nil {
			return err
		}
		for elements, i := (*[3]float64)(p), 0; i < 3; i++ { // in place of a library that takes a pointer
			elements[i] = -elements[i]
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Download())
	// Output: [-1 -2 -3] <nil>
}
