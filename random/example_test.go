package random_test

import (
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/random"
)

// Each point throws a thousand darts, from a stream of its own.
func ExampleNew() {
	space, err := grain.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()

	const seed, points, darts = 12345, 1000, 1000
	hits, err := grain.Reduce(space, grain.Range(0, points), grain.Sum[int](), func(i int) (hits int) {
		g := random.New(seed, i)
		for range darts {
			if x, y := g.Float64(), g.Float64(); x*x+y*y < 1 {
				hits++
			}
		}
		return hits
	})
	fmt.Printf("%.2f %v\n", 4*float64(hits)/(points*darts), err)
	// Output: 3.14 <nil>
}

// A part of an array gets the numbers that it would in a fill of the whole, after a skip over the elements before it.
func ExampleFillUniform() {
	space, err := grain.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer space.Close()

	whole, _ := grain.NewView2[float64](space, "whole", 100, 10)
	g := random.New(12345, 0)
	if err := random.FillUniform(space, whole, &g, -1, 1); err != nil {
		log.Fatal(err)
	}

	part, _ := grain.NewView2[float64](space, "part", 40, 10)
	g = random.New(12345, 0)
	g.Skip(60 * 10 * 2) // a float64 takes two words
	if err := random.FillUniform(space, part, &g, -1, 1); err != nil {
		log.Fatal(err)
	}

	a, _ := whole.Slice(0, 60, 100).Download()
	b, _ := part.Download()
	fmt.Println(len(a), slices.Equal(a, b))
	// Output: 400 true
}

// As a source, it has all the methods of package rand.
func ExamplePhilox() {
	g := random.New(0, 0)
	r := rand.New(&g)
	fmt.Printf("%#x\n", r.Uint64())
	fmt.Println(slices.Sorted(slices.Values(r.Perm(4))))
	// Output:
	// 0xe169c58d6627e8d5
	// [0 1 2 3]
}
