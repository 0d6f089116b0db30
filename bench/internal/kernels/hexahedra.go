package kernels

import (
	"math"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

// These work on meshes of distorted hexahedra, as LULESH does. Bit a of a corner's number is its side along axis a.

func init() {
	register("volumes", volumes)
	register("hourglass", hourglass)
	register("stress", stress)
}

type vector struct{ x, y, z float64 }

func (a vector) plus(b vector) vector   { return vector{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vector) minus(b vector) vector  { return vector{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vector) times(s float64) vector { return vector{s * a.x, s * a.y, s * a.z} }
func (a vector) dot(b vector) float64   { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vector) cross(b vector) vector {
	return vector{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

// mixture is one number that depends on all three components, for a check.
func (a vector) mixture() float64 { return a.x + 2*a.y + 3*a.z }

// nodeAt is the place of a lattice's node, a little off its point.
func nodeAt(i, j, k int) vector {
	off := func(axis int) float64 { return source{axis, 0, 0.3}.noise(i, j, k) }
	return vector{float64(i) + off(1), float64(j) + off(2), float64(k) + off(3)}
}

// cellVolume is exact for a trilinear cell (Grandy, 1997).
func cellVolume(p [8]vector) float64 {
	a, b, c := p[7].minus(p[1]), p[7].minus(p[2]), p[7].minus(p[4])
	d, e, f := p[6].minus(p[0]), p[5].minus(p[0]), p[3].minus(p[0])
	return (a.plus(d).dot(b.cross(f)) + d.dot(b.plus(e).cross(c)) + a.dot(e.cross(c.plus(f)))) / 12
}

// volumes computes each cell's volume on a structured mesh, from 24 coordinates.
func volumes(b *harness.Bench) result {
	n := harness.Size(b, 128, 320, 9)
	x := tabulate3(b, "x", n+1, n+1, n+1, func(i, j, k int) float64 { return nodeAt(i, j, k).x })
	y := tabulate3(b, "y", n+1, n+1, n+1, func(i, j, k int) float64 { return nodeAt(i, j, k).y })
	z := tabulate3(b, "z", n+1, n+1, n+1, func(i, j, k int) float64 { return nodeAt(i, j, k).z })
	volume := zeros3[float64](b, "volume", n, n, n)

	t := b.Time(func() error {
		return grain.For3(b.Space, volume.Range(), func(i, j, k int) {
			var p [8]vector
			for c := range p {
				ci, cj, ck := i+c&1, j+c>>1&1, k+c>>2
				p[c] = vector{x.At(ci, cj, ck), y.At(ci, cj, ck), z.At(ci, cj, ck)}
			}
			volume.Set(i, j, k, cellVolume(p))
		})
	})

	out := harness.Must(volume.Mirror())
	return result{t, 32 * n * n * n, "GB/s", verify(n*n*n, func(cell int) (got, want float64) {
		return out.At(cell/n/n, cell/n%n, cell%n), cellVolume(lattice(n).corners(cell))
	})}
}

// A lattice is a cube with that many cells a side. Its cells and its nodes are numbered row by row.
type lattice int

func (l lattice) cells() int { return int(l * l * l) }
func (l lattice) nodes() int { return (l + 1).cells() }

func (l lattice) node(cell, corner int) int {
	n := int(l)
	return ((cell/n/n+corner&1)*(n+1)+cell/n%n+corner>>1&1)*(n+1) + cell%n + corner>>2
}

func (l lattice) place(node int) vector {
	m := int(l) + 1
	return nodeAt(node/m/m, node/m%m, node%m)
}

func (l lattice) corners(cell int) (p [8]vector) {
	for c := range p {
		p[c] = l.place(l.node(cell, c))
	}
	return p
}

// A mesh is a lattice as an unstructured code holds it.
type mesh struct {
	node    grain.View2[int32] // by cell and corner
	x, y, z grain.View1[float64]
}

func newMesh(b *harness.Bench, l lattice) mesh {
	return mesh{
		tabulate2(b, "node", l.cells(), 8, func(cell, c int) int32 { return int32(l.node(cell, c)) }),
		tabulate1(b, "x", l.nodes(), func(i int) float64 { return l.place(i).x }),
		tabulate1(b, "y", l.nodes(), func(i int) float64 { return l.place(i).y }),
		tabulate1(b, "z", l.nodes(), func(i int) float64 { return l.place(i).z }),
	}
}

// gather returns a field of the nodes at a cell's corners.
func (m mesh) gather(cell int, x, y, z grain.View1[float64]) (p [8]vector) {
	for c := range p {
		i := int(m.node.At(cell, c))
		p[c] = vector{x.At(i), y.At(i), z.At(i)}
	}
	return p
}

// side is -1 or 1.
func side(corner, axis int) float64 { return float64(2*(corner>>axis&1) - 1) }

// gradients returns a cell's volume and its derivative by each corner, from the Jacobian at the centre.
func gradients(p [8]vector) (volume float64, by [8]vector) {
	var edge [3]vector
	for axis := range edge {
		for c := range p {
			edge[axis] = edge[axis].plus(p[c].times(0.25 * side(c, axis)))
		}
	}
	face := [3]vector{edge[1].cross(edge[2]), edge[2].cross(edge[0]), edge[0].cross(edge[1])}
	for c := range by {
		for axis := range face {
			by[c] = by[c].plus(face[axis].times(0.25 * side(c, axis)))
		}
	}
	return edge[0].dot(face[0]), by
}

// hourglassForces resists the four motions of a cell that leave its strain unchanged (Flanagan and Belytschko, 1981).
func hourglassForces(p, velocity [8]vector, stiffness float64) (force [8]vector) {
	modes := [4][8]float64{
		{1, -1, -1, 1, 1, -1, -1, 1},
		{1, 1, -1, -1, -1, -1, 1, 1},
		{1, -1, 1, -1, -1, 1, -1, 1},
		{-1, 1, 1, -1, 1, -1, -1, 1},
	}
	volume, by := gradients(p)
	coefficient := -stiffness / math.Cbrt(volume)
	for _, mode := range modes {
		var moment, rate vector
		for c := range p {
			moment = moment.plus(p[c].times(mode[c]))
		}
		moment = moment.times(1 / volume)
		var shape [8]float64
		for c := range shape {
			shape[c] = mode[c] - by[c].dot(moment)
			rate = rate.plus(velocity[c].times(shape[c]))
		}
		for c := range force {
			force[c] = force[c].plus(rate.times(coefficient * shape[c]))
		}
	}
	return force
}

// hourglass computes a force at each corner of each cell, from 48 gathered values and many small local arrays.
func hourglass(b *harness.Bench) result {
	l := harness.Size[lattice](b, 56, 128, 5)
	m := newMesh(b, l)
	u, u0 := random1[float64](b, "u", l.nodes(), -1, 1)
	v, v0 := random1[float64](b, "v", l.nodes(), -1, 1)
	w, w0 := random1[float64](b, "w", l.nodes(), -1, 1)
	stiffness, stiffness0 := random1[float64](b, "stiffness", l.cells(), 0.01, 0.02)
	force := zeros3[float64](b, "force", l.cells(), 8, 3)

	t := b.Time(func() error {
		return grain.For(b.Space, stiffness.Range(), func(cell int) {
			for c, f := range hourglassForces(m.gather(cell, m.x, m.y, m.z), m.gather(cell, u, v, w), stiffness.At(cell)) {
				force.Set(cell, c, 0, f.x)
				force.Set(cell, c, 1, f.y)
				force.Set(cell, c, 2, f.z)
			}
		})
	})

	out := harness.Must(force.Mirror())
	return result{t, l.cells(), "Gitem/s", verify(8*l.cells(), func(p int) (got, want float64) {
		cell, corner := p/8, p%8
		var velocity [8]vector
		for c := range velocity {
			i := l.node(cell, c)
			velocity[c] = vector{u0(i), v0(i), w0(i)}
		}
		f := vector{out.At(cell, corner, 0), out.At(cell, corner, 1), out.At(cell, corner, 2)}
		return f.mixture(), hourglassForces(l.corners(cell), velocity, stiffness0(cell))[corner].mixture()
	})}
}

// stress adds the force of each cell's pressure to its eight nodes, by atomics.
func stress(b *harness.Bench) result {
	l := harness.Size[lattice](b, 56, 160, 5)
	m := newMesh(b, l)
	pressure, pressure0 := random1[float64](b, "pressure", l.cells(), 1, 2)
	force := zeros2[float64](b, "force", l.nodes(), 3)

	t := b.TimePrepared(b.Reps(), func() error { return grain.Fill(b.Space, force, 0) }, func() error {
		return grain.For(b.Space, pressure.Range(), func(cell int) {
			_, by := gradients(m.gather(cell, m.x, m.y, m.z))
			for c := range by {
				i, f := int(m.node.At(cell, c)), by[c].times(pressure.At(cell))
				grain.AtomicFetchAdd(force.Ptr(i, 0), f.x)
				grain.AtomicFetchAdd(force.Ptr(i, 1), f.y)
				grain.AtomicFetchAdd(force.Ptr(i, 2), f.z)
			}
		})
	})

	out, n := harness.Must(force.Mirror()), int(l)
	return result{t, l.cells(), "Gitem/s", verify(l.nodes(), func(node int) (got, want float64) {
		for c := range 8 {
			i, j, k := node/(n+1)/(n+1)-c&1, node/(n+1)%(n+1)-c>>1&1, node%(n+1)-c>>2
			if cell := (i*n+j)*n + k; min(i, j, k) >= 0 && max(i, j, k) < n {
				_, by := gradients(l.corners(cell))
				want += pressure0(cell) * by[c].mixture()
			}
		}
		return vector{out.At(node, 0), out.At(node, 1), out.At(node, 2)}.mixture(), want
	})}
}
