package hier_test

import (
	"fmt"
	"log"

	"github.com/grainhpc/grain/hier"
)

func Example() {
	h, err := hier.New(hier.Grid.Dims(4), hier.Cluster.Dims(2), hier.Block.Static(8, 4))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(h)
	fmt.Println(h.Count(hier.Block, hier.Grid), "blocks")
	fmt.Println(h.Extents(hier.Thread, hier.Cluster), "threads in a cluster")
	// Output:
	// grid(4,1,1) > cluster(2,1,1) > static block(8,4,1) > thread
	// 8 blocks
	// {16 4 1} threads in a cluster
}

func ExampleNewLevel() {
	warp := hier.NewLevel("warp", []hier.Level{hier.Block}, []hier.Level{hier.Thread})
	h, err := hier.New(hier.Grid.Dims(10), hier.Block.Dims(4), warp.Static(32))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(h.Count(warp, hier.Grid), "warps in blocks of", h.Count(hier.Thread, hier.Block), "threads")
	// Output: 40 warps in blocks of 128 threads
}
