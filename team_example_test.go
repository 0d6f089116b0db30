package grain_test

import (
	"fmt"
	"log"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/hier"
)

// Each team sums one row of a matrix.
func ExampleNestedReduce() {
	space, err := grain.Open("serial")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()

	a, sums := grain.Wrap2([]float64{1, 2, 3, 4, 5, 6}, 2, 3), make([]float64, 2)
	err = grain.For(space, grain.Teams(2, grain.Auto), func(t grain.Team) {
		i := t.LeagueRank()
		sum := grain.NestedReduce(t.ThreadRange(0, 3), grain.Sum[float64](), func(j int) float64 { return a.At(i, j) })
		t.Single(func() { sums[i] = sum })
	})
	fmt.Println(sums, err)
	// Output: [6 15] <nil>
}

// Each team of four threads reverses four elements, by way of its scratch.
func ExampleTeamScratch() {
	space, err := grain.Open("serial")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()

	x, scratch := []int{1, 2, 3, 4, 5, 6, 7, 8}, grain.TeamScratch[int](0, 4)
	err = grain.For(space, grain.Teams(2, 4), func(t grain.Team) {
		tile, i := scratch.Slice(t), 4*t.LeagueRank()+t.Rank()
		tile[t.Rank()] = x[i]
		t.Barrier()
		x[i] = tile[3-t.Rank()]
	})
	fmt.Println(x, err)
	// Output: [4 3 2 1 8 7 6 5] <nil>
}

// Blocks of four threads cover six elements, and the last two threads have nothing to do.
func ExampleThreads() {
	space, err := grain.Open("serial")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()

	blocks := make([]int, 6)
	h, err := hier.Distribute(len(blocks), 4)
	if err != nil {
		log.Fatal(err)
	}
	err = grain.For(space, grain.Threads(h), func(t grain.Thread) {
		if i := t.Rank(hier.Thread, hier.Grid); i < len(blocks) {
			blocks[i] = t.Rank(hier.Block, hier.Grid)
		}
	})
	fmt.Println(blocks, err)
	// Output: [0 0 0 0 1 1] <nil>
}
