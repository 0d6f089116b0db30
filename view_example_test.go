package grain_test

import (
	"fmt"
	"log"

	"github.com/grainhpc/grain"
)

func ExampleWrap2() {
	data := []int{1, 2, 3, 4, 5, 6}
	m := grain.Wrap2(data, 2, 3)
	fmt.Println(m)
	fmt.Println(m.Step(1, 2))

	column := m.Index(1, 1)
	column.Set(0, -2)
	fmt.Println(data)
	// Output:
	// View2[int] [2 3]: [[1 2 3] [4 5 6]]
	// View2[int] [2 2]: [[1 3] [4 6]]
	// [1 -2 3 4 5 6]
}

func ExampleCopy() {
	space, err := grain.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()

	// A 2×2 block goes into the middle of a matrix, whatever the memory and the layout of that.
	m, err := grain.NewView2[float64](space, "m", 2, 4, space.Layout())
	if err != nil {
		log.Fatal(err)
	}
	if err := grain.Fill(space, m, -1); err != nil {
		log.Fatal(err)
	}
	if err := grain.Copy(space, m.Slice(1, 1, 3), grain.Wrap2([]float64{1, 2, 3, 4}, 2, 2)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Download())
	// Output: [-1 1 2 -1 -1 3 4 -1] <nil>
}

func ExampleAtomicFetchAdd() {
	space, err := grain.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()

	bins, err := grain.NewView1[int32](space, "bins", 4)
	if err != nil {
		log.Fatal(err)
	}
	err = grain.For(space, grain.Range(0, 1000), func(i int) { grain.AtomicFetchAdd(bins.Ptr(i*i%4), 1) })
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(bins.Download())
	// Output: [500 500 0 0] <nil>
}
