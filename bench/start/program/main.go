// Program is the short program that bench/start times. It launches twelve kernels of different kinds on small views,
// and prints a few digits of what they compute.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"

	"github.com/grainhpc/grain"
)

func main() {
	timed := flag.Bool("compiling", false, "end with the times that the kernels took to compile")
	if flag.Parse(); *timed {
		c := compiling{}
		grain.AddHook(c)
		defer c.print()
	}
	space := must(grain.Open(""))
	heat(space)
	particles(space)
	matrix(space)
	check(space.Close())
}

// heat takes some steps of the heat equation in a cube, in three kernels.
func heat(space *grain.Space) {
	const n, steps = 32, 10
	u, v := must(grain.NewView3[float64](space, "u", n, n, n)), must(grain.NewView3[float64](space, "v", n, n, n))
	inside := grain.MDRange([3]int{1, 1, 1}, [3]int{n - 1, n - 1, n - 1})
	h := math.Pi / (n - 1)
	check(grain.For3(space, inside, func(i, j, k int) {
		u.Set(i, j, k, math.Sin(h*float64(i))*math.Sin(h*float64(j))*math.Sin(h*float64(k)))
	}))
	for range steps {
		check(grain.For3(space, inside, func(i, j, k int) {
			v.Set(i, j, k, 0.4*u.At(i, j, k)+0.1*(u.At(i-1, j, k)+u.At(i+1, j, k)+
				u.At(i, j-1, k)+u.At(i, j+1, k)+u.At(i, j, k-1)+u.At(i, j, k+1)))
		}))
		u, v = v, u
	}
	change := must(grain.Reduce3(space, inside, grain.Max[float64](), func(i, j, k int) float64 {
		return math.Abs(u.At(i, j, k) - v.At(i, j, k))
	}))
	fmt.Printf("heat: the last step changed %.6g\n", change)
}

// particles moves some particles on a line, and takes statistics of them, in six kernels.
func particles(space *grain.Space) {
	const n, bins = 500, 16
	vector := func(label string) grain.View1[float64] { return must(grain.NewView1[float64](space, label, n)) }
	x, mass, force := vector("x"), vector("mass"), vector("force")
	check(grain.For(space, x.Range(), func(i int) {
		r := (float64(i*7919%n) + 0.5) / n
		x.Set(i, -math.Log(r))
		mass.Set(i, math.Exp(-r))
	}))
	check(grain.For(space, x.Range(), func(i int) {
		sum := 0.0
		for j := range n {
			d := x.At(j) - x.At(i)
			square := d*d + 0.01
			sum += mass.At(j) * d / (square * math.Sqrt(square))
		}
		force.Set(i, sum)
	}))
	dt := 1e-5
	check(grain.For(space, x.Range(), func(i int) { x.Set(i, x.At(i)+dt*force.At(i)) }))
	weakest := must(grain.Reduce(space, x.Range(), grain.MinLoc[float64](), func(i int) grain.Loc[float64] {
		return grain.Loc[float64]{Value: math.Abs(force.At(i)), Index: i}
	}))
	far := must(grain.NewView1[int](space, "far", n))
	kept := must(grain.Scan(space, x.Range(), grain.Sum[int](), func(i int) int {
		if x.At(i) > 1 {
			return 1
		}
		return 0
	}, func(i, before, isFar int) {
		if isFar == 1 {
			far.Set(before, i)
		}
	}))
	counts := must(grain.NewView1[int32](space, "counts", bins))
	check(grain.ReduceArray(space, grain.Range(0, kept), grain.Sum[int32](), counts, func(i int, acc []int32) {
		acc[min(int(2*x.At(far.At(i))), bins-1)]++
	}))
	fmt.Printf("particles: %d has the least force, and %d are far: %d\n", weakest.Index, kept, must(counts.Download()))
}

// matrix sums the squares of the sums of a matrix's rows, in three kernels.
func matrix(space *grain.Space) {
	const n = 128
	sum := grain.Sum[float64]()
	a, rows := must(grain.NewView2[float64](space, "a", n, n)), must(grain.NewView1[float64](space, "rows", n))
	check(grain.For2(space, a.Range(), func(i, j int) { a.Set(i, j, 1/float64(i+j+1)) }))
	check(grain.For(space, grain.Teams(n, grain.Auto), func(team grain.Team) {
		i := team.LeagueRank()
		row := grain.NestedReduce(team.ThreadRange(0, n), sum, func(j int) float64 { return a.At(i, j) })
		if team.Rank() == 0 {
			rows.Set(i, row)
		}
	}))
	squares := must(grain.Reduce(space, rows.Range(), sum, func(i int) float64 { return rows.At(i) * rows.At(i) }))
	fmt.Printf("matrix: the squares add up to %.6g\n", squares)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
