package gonumview_test

import (
	"fmt"
	"log"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/gonumview"
	"gonum.org/v1/gonum/mat"
)

// A kernel builds the Hilbert matrix, and gonum inverts it.
func ExampleDense() {
	space, err := grain.Open("threads")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()

	h, _ := grain.NewView2[float64](space, "h", 3, 3)
	if err := grain.For2(space, h.Range(), func(i, j int) { h.Set(i, j, 1/float64(i+j+1)) }); err != nil {
		log.Fatal(err)
	}
	m, err := gonumview.Dense(h)
	if err != nil {
		log.Fatal(err)
	}
	if err := m.Inverse(m); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f %.0f %.0f\n", h.At(0, 0), h.At(1, 1), h.At(2, 2))
	// Output: 9 192 180
}

func ExampleFromVector() {
	space, err := grain.Open("threads")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()

	m := mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6})
	column, err := gonumview.FromVector(m.ColView(1))
	if err != nil {
		log.Fatal(err)
	}
	if err := grain.For(space, column.Range(), func(i int) { *column.Ptr(i) *= 10 }); err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.RawMatrix().Data)
	// Output: [1 20 3 4 50 6]
}
