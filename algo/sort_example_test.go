package algo_test

import (
	"cmp"
	"fmt"
	"log"
	"math"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/algo"
)

func ExampleSortByKey() {
	space, err := grain.Open("serial")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()

	keys, values := []float64{5, 9, math.NaN(), 5}, []int{0, 1, 2, 3}
	if err := algo.SortByKey(space, grain.Wrap1(keys), grain.Wrap1(values)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(keys, values)
	// Output: [NaN 5 5 9] [2 0 3 1]
}

func ExampleSortFunc() {
	space, err := grain.Open("serial")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()

	keys := []float64{-3, 2, -1, -2}
	byMagnitude := func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) }
	if err := algo.SortFunc(space, grain.Wrap1(keys), byMagnitude); err != nil {
		log.Fatal(err)
	}
	fmt.Println(keys)
	// Output: [-1 2 -2 -3]
}

func ExampleArgSort() {
	space, err := grain.Open("serial")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()

	perm, rows := make([]int, 3), []int{5, 6, 1, 2, 3, 4}
	if err := algo.ArgSort(space, grain.Wrap1([]float64{30, 10, 20}), grain.Wrap1(perm)); err != nil {
		log.Fatal(err)
	}
	if err := algo.Permute(space, grain.Wrap2(rows, 3, 2), grain.Wrap1(perm)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(perm, rows)
	// Output: [1 2 0] [1 2 3 4 5 6]
}

func ExampleSortSegments() {
	space, err := grain.Open("serial")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()

	keys, offsets := []float64{3, 1, 2, 9, 8, 0}, []int{0, 3, 3, 6}
	if err := algo.SortSegments(space, grain.Wrap1(keys), grain.Wrap1(offsets)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(keys)
	// Output: [1 2 3 0 8 9]
}
