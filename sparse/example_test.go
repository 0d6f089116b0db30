package sparse_test

import (
	"fmt"
	"log"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/sparse"
)

// Three springs in a row each add a 2 × 2 block to the stiffness matrix.
func ExampleFromTriplets() {
	space, err := grain.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()

	type entry = sparse.Triplet[float64]
	var entries []entry
	for i := range 3 {
		j := i + 1
		entries = append(entries,
			entry{Row: i, Col: i, Value: 1}, entry{Row: i, Col: j, Value: -1},
			entry{Row: j, Col: i, Value: -1}, entry{Row: j, Col: j, Value: 1})
	}
	a, err := sparse.FromTriplets(space, 4, 4, entries)
	if err != nil {
		log.Fatal(err)
	}
	shift, _ := grain.Upload(space, "shift", []float64{0, 1, 4, 9})
	force, _ := grain.NewView1[float64](space, "force", a.Rows())
	if err := a.Mul(space, force, shift); err != nil {
		log.Fatal(err)
	}
	fmt.Println(a.Len(), "entries")
	fmt.Println(force.Download())
	// Output:
	// 10 entries
	// [-1 -2 -2 5] <nil>
}

// A kernel of one's own can walk the rows. This one finds the largest sum of a row's magnitudes.
func ExampleMatrix_Row() {
	space, err := grain.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()

	a, err := sparse.FromCSR(space, 3, []int{0, 2, 3}, []int32{0, 2, 1}, []float64{3, -4, 5})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(grain.Reduce(space, grain.Range(0, a.Rows()), grain.Max[float64](), func(i int) (sum float64) {
		_, values := a.Row(i)
		for k := range values.Len() {
			sum += max(values.At(k), -values.At(k))
		}
		return sum
	}))
	// Output: 7 <nil>
}
