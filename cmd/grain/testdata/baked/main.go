// Baked is a program to bake. It doubles n numbers in the way that its first argument says, and checks their sum.
package main

import (
	"fmt"
	"log"
	"os"
	"strconv"

	"github.com/grainhpc/grain"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func main() {
	space, how, n := must(grain.Open("")), os.Args[1], must(strconv.Atoi(os.Args[2]))
	fmt.Println(space.Name())
	must(0, double(must(space.Stream()), how, n))
	fmt.Println("right")
}

func double(space *grain.Space, how string, n int) error {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	x, y, end := must(grain.Upload(space, "x", numbers)), must(grain.NewView1[int](space, "y", n)), n
	switch how {
	case "overlapping":
		y = x
	case "overrunning":
		end++
	case "twice":
		must(0, grain.For(space, y.Range().Label("again"), func(i int) { y.Set(i, x.At(i)<<1) }))
	}
	if err := grain.For(space, grain.Range(0, end).Label("double"), func(i int) { y.Set(i, 2*x.At(i)) }); err != nil {
		return err
	}
	sum, err := grain.Reduce(space, y.Range().Label("sum"), grain.Sum[int](), func(i int) int { return y.At(i) })
	if err == nil && sum != n*(n-1) {
		err = fmt.Errorf("the sum is %d, want %d", sum, n*(n-1))
	}
	return err
}
