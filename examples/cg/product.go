package main

import (
	"errors"
	"math/bits"

	"github.com/grainhpc/grain"
)

// A product says which kernel multiplies by the matrix. It is a [flag.Value].
type product string

const (
	auto     product = "auto"
	perRow   product = "rows"
	withTeam product = "teams"
)

func (p product) String() string { return string(p) }

func (p *product) Set(name string) error {
	if *p = product(name); *p != auto && *p != perRow && *p != withTeam {
		return errors.New("it must be auto, rows or teams")
	}
	return nil
}

// byTeams settles auto. A core reads a row from its cache either way, but a GPU needs neighboring threads
// to read neighboring entries.
func (p product) byTeams(space *grain.Space) bool {
	return p == withTeam || p == auto && !space.IsHost()
}

// A matrix is in compressed sparse row form, in a space's memory.
type matrix struct {
	rowStart grain.View1[int]
	col      grain.View1[int32]
	values   vector
	byTeams  bool
}

// multiply sets y to A·x.
func (a matrix) multiply(space *grain.Space, y, x vector) error {
	if a.byTeams {
		return a.multiplyByTeams(space, y, x)
	}
	return grain.For(space, y.Range().Label("multiply"), func(i int) {
		sum := 0.0
		for k := a.rowStart.At(i); k < a.rowStart.At(i+1); k++ {
			sum += a.values.At(k) * x.At(int(a.col.At(k)))
		}
		y.Set(i, sum)
	})
}

// multiplyByTeams gives a block of rows to each team, a row to each thread, and its entries to the thread's lanes.
func (a matrix) multiplyByTeams(space *grain.Space, y, x vector) error {
	n := y.Len()
	lanes := min(1<<bits.Len(uint(a.values.Len()/n/4)), 32) // so that each has two to four entries of an average row
	rows := 256 / lanes
	policy := grain.Teams((n+rows-1)/rows, grain.Auto).Lanes(lanes).Label("multiply by teams")
	return grain.For(space, policy, func(t grain.Team) {
		first := t.LeagueRank() * rows
		for i := range t.ThreadRange(first, min(first+rows, n)).All() {
			entries := t.VectorRange(a.rowStart.At(i), a.rowStart.At(i+1))
			y.Set(i, grain.NestedReduce(entries, grain.Sum[float64](), func(k int) float64 {
				return a.values.At(k) * x.At(int(a.col.At(k)))
			}))
		}
	})
}
