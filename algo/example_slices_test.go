package algo_test

import (
	"fmt"
	"log"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/algo"
)

// serial opens a host space, whose kernels can touch wrapped slices. On a device, make the views with grain.Upload.
func serial() *grain.Space {
	s, err := grain.Open("serial")
	if err != nil {
		log.Fatal(err)
	}
	return s
}

func ExamplePermute() {
	s := serial()
	defer s.Close()
	rows := []int{5, 6, 1, 2, 3, 4}
	if err := algo.Permute(s, grain.Wrap2(rows, 3, 2), grain.Wrap1([]int{1, 2, 0})); err != nil {
		log.Fatal(err)
	}
	fmt.Println(rows)
	// Output: [1 2 3 4 5 6]
}

func ExampleFilter() {
	s := serial()
	defer s.Close()
	src, dst := []float64{2, -1, 0.5, -3, 4}, make([]float64, 5)
	n, err := algo.Filter(s, grain.Wrap1(dst), grain.Wrap1(src), func(x float64) bool { return x > 0 })
	fmt.Println(dst[:n], err)
	// Output: [2 0.5 4] <nil>
}

func ExamplePartition() {
	s := serial()
	defer s.Close()
	v := []int{1, 2, 3, 4, 5, 6, 7}
	n, err := algo.Partition(s, grain.Wrap1(v), func(x int) bool { return x%2 == 0 })
	fmt.Println(v[:n], v[n:], err)
	// Output: [2 4 6] [1 3 5 7] <nil>
}

func ExampleCompact() {
	s := serial()
	defer s.Close()
	v, err := algo.Compact(s, grain.Wrap1([]int{0, 1, 1, 2, 2, 2, 1}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(v.Download())
	// Output: [0 1 2 1] <nil>
}

func ExampleMin() {
	s := serial()
	defer s.Close()
	fmt.Println(algo.Min(s, grain.Wrap1([]float64{4, 1.5, 9, 1.5})))
	// Output: 1.5 1 <nil>
}

func ExampleExclusiveScan() {
	s := serial()
	defer s.Close()
	lengths, starts := []int{3, 0, 2, 4}, make([]int, 4)
	total, err := algo.ExclusiveScan(s, grain.Wrap1(starts), grain.Wrap1(lengths), grain.Sum[int]())
	fmt.Println(starts, total, err)
	// Output: [0 3 3 5] 9 <nil>
}

func ExampleBinarySearch() {
	s := serial()
	defer s.Close()
	positions := make([]int, 3)
	err := algo.BinarySearch(s, grain.Wrap1(positions), grain.Wrap1([]int{10, 20, 20, 30}), grain.Wrap1([]int{20, 5, 35}))
	fmt.Println(positions, err)
	// Output: [1 0 4] <nil>
}

func ExampleMerge() {
	s := serial()
	defer s.Close()
	dst := make([]int, 5)
	err := algo.Merge(s, grain.Wrap1(dst), grain.Wrap1([]int{1, 4, 9}), grain.Wrap1([]int{2, 8}))
	fmt.Println(dst, err)
	// Output: [1 2 4 8 9] <nil>
}

func ExampleHistogram() {
	s := serial()
	defer s.Close()
	counts := make([]int, 4)
	err := algo.Histogram(s, grain.Wrap1(counts), grain.Wrap1([]float64{0.1, 0.2, 0.5, 0.9, 1, -3}), 0, 1)
	fmt.Println(counts, err)
	// Output: [2 0 1 1] <nil>
}

func ExampleReduceByKey() {
	s := serial()
	defer s.Close()
	cells, masses := []int{3, 3, 5, 8, 8, 8}, []float64{1, 2, 4, 0.5, 0.5, 1}
	unique, totals := make([]int, 6), make([]float64, 6)
	n, err := algo.ReduceByKey(s, grain.Wrap1(unique), grain.Wrap1(totals), grain.Wrap1(cells), grain.Wrap1(masses), grain.Sum[float64]())
	fmt.Println(unique[:n], totals[:n], err)
	// Output: [3 5 8] [3 4 2] <nil>
}

func ExampleReduceSegments() {
	s := serial()
	defer s.Close()
	sums := make([]int, 3)
	err := algo.ReduceSegments(s, grain.Wrap1(sums), grain.Wrap1([]int{1, 2, 3, 4, 5}), grain.Wrap1([]int32{0, 2, 2, 5}), grain.Sum[int]())
	fmt.Println(sums, err)
	// Output: [3 0 12] <nil>
}
