package main

import (
	"slices"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/mpi"
	"github.com/grainhpc/grain/mtx"
)

// A shared is a vector that a matrix multiplies. Each rank has room for all of it, and sets its own block.
type shared struct {
	world   *mpi.Comm
	all     vector
	in, out []vector // by rank, the part of its block that this rank's rows reach, and the reverse
}

// newShared plans for each rank to get the span from its rows' first column to their last. That is little, for a banded matrix.
func newShared(world *mpi.Comm, space *grain.Space, m *mtx.CSR[float64]) (*shared, error) {
	all, err := grain.NewView1[float64](space, "p", m.Cols)
	if err != nil {
		return nil, err
	}
	size, me := world.Size(), world.Rank()
	first, end := make([]int, size), make([]int, size)
	for rank := range size {
		lo, hi := mpi.Block(m.Rows, size, rank)
		if cols := m.Col[m.RowStart[lo]:m.RowStart[hi]]; len(cols) > 0 {
			first[rank], end[rank] = int(slices.Min(cols)), int(slices.Max(cols))+1
		}
	}
	part := func(owner, reader int) vector {
		lo, hi := mpi.Block(m.Cols, size, owner)
		if lo, hi = max(lo, first[reader]), min(hi, end[reader]); owner == reader || lo >= hi {
			return vector{}
		}
		return all.Slice(0, lo, hi)
	}
	v := &shared{world: world, all: all}
	for rank := range size {
		v.in, v.out = append(v.in, part(rank, me)), append(v.out, part(me, rank))
	}
	return v, nil
}

// exchange brings in what this rank's rows need of the other blocks.
func (v *shared) exchange() error { return mpi.AllToAll(v.world, v.in, v.out) }
