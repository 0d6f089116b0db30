package grain_test

import (
	"fmt"
	"log"

	"github.com/grainhpc/grain"
)

// Each point sums the distances from one place on a line to all the others.
func ExampleFold() {
	space, err := grain.Open("serial")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()

	x, sums := []float64{0, 1, 3, 7}, make([]float64, 4)
	err = grain.For(space, grain.Range(0, len(x)), func(i int) {
		sums[i] = grain.Fold(0, len(x), grain.Sum[float64](), func(j int) float64 { return max(x[i]-x[j], x[j]-x[i]) })
	})
	fmt.Println(sums, err)
	// Output: [11 9 9 17] <nil>
}
