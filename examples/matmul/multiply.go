package main

import (
	"fmt"

	"github.com/grainhpc/grain"
)

type matrix = grain.View2[float64]

// side is that of a tile. Three tiles take 24 KiB, which suits both a GPU's shared memory and a core's first cache.
const side = 32

// teamShape returns the threads and lanes that suit a space. Any others give the same product.
func teamShape(space *grain.Space) (threads, lanes int) {
	if space.IsHost() {
		return 1, 1
	}
	return 8, side
}

// multiply sets c to a·b. A team makes one tile of c. It copies the tiles of a and b that this needs into scratch, a pair
// at a time, so that each element is fetched from memory once for a whole row or column of the tile.
func multiply(space *grain.Space, threads, lanes int, c, a, b matrix) error {
	rows, depth, cols := a.Extent(0), a.Extent(1), b.Extent(1)
	if b.Extent(0) != depth || c.Shape() != [2]int{rows, cols} {
		return fmt.Errorf("the product of %v and %v matrices is not %v", a.Shape(), b.Shape(), c.Shape())
	}
	down, across := (rows+side-1)/side, (cols+side-1)/side
	scratch := grain.TeamScratch[float64](0, 3*side*side)

	return grain.For(space, grain.Teams(down*across, threads).Lanes(lanes).Label("multiply"), func(t grain.Team) {
		tiles := scratch.View2(t, 3*side, side)
		left, right, sums := tiles.Slice(0, 0, side), tiles.Slice(0, side, 2*side), tiles.Slice(0, 2*side, 3*side)
		i0, j0 := t.LeagueRank()/across*side, t.LeagueRank()%across*side

		inTile(t, func(i, j int) { sums.Set(i, j, 0) })
		t.Barrier()
		for k0 := 0; k0 < depth; k0 += side {
			inTile(t, func(i, j int) {
				left.Set(i, j, atOrZero(a, i0+i, k0+j))
				right.Set(i, j, atOrZero(b, k0+i, j0+j))
			})
			t.Barrier() // the tiles are whole
			inTile(t, func(i, j int) {
				sum := sums.At(i, j)
				for k := range side {
					sum += left.At(i, k) * right.At(k, j)
				}
				sums.Set(i, j, sum)
			})
			t.Barrier() // and nobody still reads them
		}
		inTile(t, func(i, j int) {
			if i0+i < rows && j0+j < cols {
				c.Set(i0+i, j0+j, sums.At(i, j))
			}
		})
	})
}

// inTile calls f once for each element of a tile, with rows spread over the team's threads and columns over their lanes.
func inTile(t grain.Team, f func(i, j int)) {
	for i := range t.ThreadRange(0, side).All() {
		for j := range t.VectorRange(0, side).All() {
			f(i, j)
		}
	}
}

// atOrZero pads a matrix to whole tiles.
func atOrZero(m matrix, i, j int) float64 {
	if i < m.Extent(0) && j < m.Extent(1) {
		return m.At(i, j)
	}
	return 0
}
