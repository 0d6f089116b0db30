package main

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/algo"
)

type vector = [3]float64

// A gas is particles in a periodic unit box, which is cut into side³ cells.
type gas struct {
	space              *grain.Space
	side               int
	position, velocity grain.View1[vector]
	id                 grain.View1[int32] // a particle's place at the start

	cell       grain.View1[int32] // of each particle
	order      grain.View1[int]
	population grain.View1[int] // of each cell, and then a zero
	start      grain.View1[int] // the particles of cell c are those from start[c] up to start[c+1]
}

// scatter returns n particles at random places, which cross up to half a cell along each axis in a step.
func scatter(n, side int) (position, velocity []vector) {
	random := rand.New(rand.NewPCG(1, 2))
	position, velocity = make([]vector, n), make([]vector, n)
	for i := range n {
		for d := range 3 {
			position[i][d], velocity[i][d] = random.Float64(), (random.Float64()-0.5)/float64(side)
		}
	}
	return position, velocity
}

func newGas(space *grain.Space, side int, position, velocity []vector) (*gas, error) {
	g, n, cells := &gas{space: space, side: side}, len(position), side*side*side
	var errs [7]error
	g.position, errs[0] = grain.Upload(space, "position", position)
	g.velocity, errs[1] = grain.Upload(space, "velocity", velocity)
	g.id, errs[2] = grain.NewView1[int32](space, "id", n)
	g.cell, errs[3] = grain.NewView1[int32](space, "cell", n)
	g.order, errs[4] = grain.NewView1[int](space, "order", n)
	g.population, errs[5] = grain.NewView1[int](space, "population", cells+1)
	g.start, errs[6] = grain.NewView1[int](space, "start", cells+1)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	return g, grain.For(space, g.id.Range().Label("number"), func(i int) { g.id.Set(i, int32(i)) })
}

// moved returns where a particle is after one step.
func moved(x, v vector) vector {
	for d := range x {
		x[d] += v[d]
		x[d] -= math.Floor(x[d])
	}
	return x
}

// coordinates returns those of the cell that holds x. Wrapping round can give exactly 1, which belongs to the last.
func coordinates(x vector, side int) (c [3]int) {
	for d := range c {
		c[d] = min(int(x[d]*float64(side)), side-1)
	}
	return c
}

func cellOf(x vector, side int) int32 {
	c := coordinates(x, side)
	return int32((c[0]*side+c[1])*side + c[2])
}

// step moves the particles and sorts them again.
func (g *gas) step() error {
	if err := algo.Transform2(g.space, g.position, g.position, g.velocity, moved); err != nil {
		return err
	}
	return g.sortIntoCells()
}

// sortIntoCells puts the particles of each cell next to each other. One sort of the keys reorders all the arrays.
func (g *gas) sortIntoCells() error {
	space, side := g.space, g.side
	if err := algo.Transform(space, g.cell, g.position, func(x vector) int32 { return cellOf(x, side) }); err != nil {
		return err
	}
	if err := algo.ArgSort(space, g.cell, g.order); err != nil {
		return err
	}
	err := cmp.Or(
		algo.Permute(space, g.position, g.order),
		algo.Permute(space, g.velocity, g.order),
		algo.Permute(space, g.id, g.order),
		algo.Permute(space, g.cell, g.order),
		algo.HistogramFunc(space, g.population, g.cell, func(c int32) int { return int(c) }),
	)
	if err != nil {
		return err
	}
	_, err = algo.ExclusiveScan(space, g.start, g.population, grain.Sum[int]())
	return err
}

// near reports whether a and b, or their nearest images, are less than the width of a cell apart.
func near(a, b vector, side int) bool {
	square := 0.0
	for d := range a {
		gap := math.Abs(a[d] - b[d])
		gap = min(gap, 1-gap)
		square += float64(gap * gap) // not fused, so that every space counts the same pairs
	}
	return square*float64(side*side) < 1
}

// pairs counts the particles that are near each other. This is what the sort is for: a force loop like this one
// looks in 27 cells and not at every particle, and finds the particles of each together in memory.
func (g *gas) pairs() (int, error) {
	position, start, side := g.position, g.start, g.side
	return grain.Reduce(g.space, position.Range().Label("pairs"), grain.Sum[int](), func(i int) (count int) {
		x := position.At(i)
		home := coordinates(x, side)
		for k := range 27 {
			cell := 0
			for d, shift := range [3]int{k / 9, k / 3 % 3, k % 3} {
				cell = cell*side + (home[d]+shift-1+side)%side
			}
			for j := start.At(cell); j < min(start.At(cell+1), i); j++ {
				if near(x, position.At(j), side) {
					count++
				}
			}
		}
		return count
	})
}
