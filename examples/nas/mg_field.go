package main

import (
	"cmp"
	"math"

	"github.com/grainhpc/grain"
)

// A field is a periodic cube of side n, at the indices 1 to n. Those at 0 and n+1 are ghosts: copies of the opposite
// faces, which let a stencil run without a test for the boundary. Methods that change a field renew its ghosts.
type field struct{ grain.View3[float64] }

func newField(space *grain.Space, label string, n int) (field, error) {
	v, err := grain.NewView3[float64](space, label, n+2, n+2, n+2)
	return field{v}, err
}

func (f field) side() int { return f.Extent(0) - 2 }

func (f field) inside(label string) grain.MDRangePolicy[[3]int] {
	end := f.side() + 1
	return grain.MDRange([3]int{1, 1, 1}, [3]int{end, end, end}).Label(label)
}

// faces, edges and corners sum the 6, 12 and 8 neighbours that differ from a point in one, two and three indices.

func (f field) faces(i, j, k int) float64 {
	return f.cross(i, j, k) + f.At(i, j, k-1) + f.At(i, j, k+1)
}

func (f field) edges(i, j, k int) float64 {
	return f.diagonals(i, j, k) + f.cross(i, j, k-1) + f.cross(i, j, k+1)
}

func (f field) corners(i, j, k int) float64 { return f.diagonals(i, j, k-1) + f.diagonals(i, j, k+1) }

func (f field) cross(i, j, k int) float64 {
	return f.At(i-1, j, k) + f.At(i+1, j, k) + f.At(i, j-1, k) + f.At(i, j+1, k)
}

func (f field) diagonals(i, j, k int) float64 {
	return f.At(i-1, j-1, k) + f.At(i-1, j+1, k) + f.At(i+1, j-1, k) + f.At(i+1, j+1, k)
}

func (f field) clear() error { return grain.Fill(f.Space(), f.View3, 0) }

// setResidual sets f to v − A·u. It may be v itself.
func (f field) setResidual(v, u field) error {
	return cmp.Or(grain.For3(f.Space(), f.inside("residual"), func(i, j, k int) {
		f.Set(i, j, k, v.At(i, j, k)-(-8.0/3*u.At(i, j, k)+1.0/6*u.edges(i, j, k)+1.0/12*u.corners(i, j, k)))
	}), f.renewGhosts())
}

// smooth adds S·r to f, where S is near the inverse of A.
func (f field) smooth(r field) error {
	return cmp.Or(grain.For3(f.Space(), f.inside("smooth"), func(i, j, k int) {
		*f.Ptr(i, j, k) += -3.0/8*r.At(i, j, k) + 1.0/32*r.faces(i, j, k) - 1.0/64*r.edges(i, j, k)
	}), f.renewGhosts())
}

// restrict sets f to weighted sums of a field of twice its side. Index i here lies on index 2i there.
func (f field) restrict(fine field) error {
	return cmp.Or(grain.For3(f.Space(), f.inside("restrict"), func(i, j, k int) {
		x, y, z := 2*i, 2*j, 2*k
		f.Set(i, j, k, fine.At(x, y, z)/2+fine.faces(x, y, z)/4+fine.edges(x, y, z)/8+fine.corners(x, y, z)/16)
	}), f.renewGhosts())
}

// addProlonged adds to f the trilinear interpolation of a field of half its side.
func (f field) addProlonged(coarse field) error {
	// Each coarse point serves the fine one on it, and the seven that are half way back along one or more axes.
	return cmp.Or(grain.For3(f.Space(), coarse.inside("prolong"), func(i, j, k int) {
		var box [2][2][2]float64
		for a := range 2 {
			for b := range 2 {
				box[a][b][0] = coarse.At(i-a, j-b, k)
				box[a][b][1] = (box[a][b][0] + coarse.At(i-a, j-b, k-1)) / 2
			}
		}
		for c := range 2 {
			for a := range 2 {
				box[a][1][c] = (box[a][0][c] + box[a][1][c]) / 2
			}
			for b := range 2 {
				box[1][b][c] = (box[0][b][c] + box[1][b][c]) / 2
			}
		}
		for a := range 2 {
			for b := range 2 {
				for c := range 2 {
					*f.Ptr(2*i-a, 2*j-b, 2*k-c) += box[a][b][c]
				}
			}
		}
	}), f.renewGhosts())
}

// renewGhosts reads only the inside, and writes each ghost once. So one launch does all six faces, without a race.
func (f field) renewGhosts() error {
	n := f.side()
	inward := func(i int) int { return 1 + (i-1)&(n-1) } // n is a power of two
	return grain.For2(f.Space(), grain.MDRange([2]int{}, [2]int{n + 2, n + 2}).Label("ghosts"), func(a, b int) {
		for _, ghost := range [...]int{0, n + 1} {
			f.Set(ghost, a, b, f.At(inward(ghost), inward(a), inward(b)))
			if a == inward(a) {
				f.Set(a, ghost, b, f.At(a, inward(ghost), inward(b)))
				if b == inward(b) {
					f.Set(a, b, ghost, f.At(a, b, inward(ghost)))
				}
			}
		}
	})
}

// norm returns the root of the mean square.
func (f field) norm() (float64, error) {
	sum, err := grain.Reduce3(f.Space(), f.inside("norm"), grain.Sum[float64](), func(i, j, k int) float64 {
		return f.At(i, j, k) * f.At(i, j, k)
	})
	return math.Sqrt(sum / math.Pow(float64(f.side()), 3)), err
}
