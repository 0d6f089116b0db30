package main

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/grainhpc/grain"
)

// A sequence is some launches, with views of their own.
type sequence struct {
	launch func(*grain.Space) error
	result func() ([]float64, error)
	free   func()
	count  int // of its launches
}

// A maker makes one whose views each have about that many elements.
type maker func(s *grain.Space, elements int) (sequence, error)

type row struct {
	name string
	make maker
}

var rows = []row{
	{"pointwise", pointwise}, {"fdtd", fdtd}, {"heat", heat},
	{"dot", dot}, {"small", small}, {"gathers", gathers}, {"cached", cached},
}

const steps = 8

// varied returns a number between 0 and 1 for each index.
func varied(i int) float64 { return float64(i*7919&1023) / 1024 }

// pointwise is six updates of three vectors, as a stage of a Runge-Kutta scheme has.
func pointwise(s *grain.Space, n int) (sequence, error) {
	q, _, _, err := stage(s, n)
	return q, err
}

// stage is pointwise, with the positions and the velocities that it updates.
func stage(s *grain.Space, n int) (_ sequence, _, _ grain.View1[float64], _ error) {
	x, errX := grain.NewView1[float64](s, "x", n)
	v, errV := grain.NewView1[float64](s, "v", n)
	a, errA := grain.NewView1[float64](s, "a", n)
	if err := errors.Join(errX, errV, errA); err != nil {
		return sequence{}, x, v, err
	}
	all := x.Range()
	launch := func(s *grain.Space) error {
		return errors.Join(
			grain.For(s, all, func(i int) { v.Set(i, v.At(i)+0.05*a.At(i)) }),
			grain.For(s, all, func(i int) { x.Set(i, x.At(i)+0.1*v.At(i)) }),
			grain.For(s, all, func(i int) { a.Set(i, -x.At(i)-0.01*v.At(i)) }),
			grain.For(s, all, func(i int) { v.Set(i, v.At(i)+0.05*a.At(i)) }),
			grain.For(s, all, func(i int) { v.Set(i, 0.999*v.At(i)) }),
			grain.For(s, all, func(i int) { x.Set(i, x.At(i)+0.001*v.At(i)) }),
		)
	}
	return sequence{launch, x.Download, func() { x.Free(); v.Free(); a.Free() }, 6}, x, v, grain.For(s, all, func(i int) { x.Set(i, varied(i)) })
}

// fdtd is steps of Maxwell's equations in two dimensions, on Yee's grid.
func fdtd(s *grain.Space, elements int) (sequence, error) {
	n := int(math.Sqrt(float64(elements)))
	ex, errX := grain.NewView2[float64](s, "ex", n, n)
	ey, errY := grain.NewView2[float64](s, "ey", n, n)
	hz, errZ := grain.NewView2[float64](s, "hz", n, n)
	if err := errors.Join(errX, errY, errZ); err != nil {
		return sequence{}, err
	}
	box := func(i, j, m, n int) grain.MDRangePolicy[[2]int] { return grain.MDRange([2]int{i, j}, [2]int{m, n}) }
	launch := func(s *grain.Space) (err error) {
		for range steps {
			err = errors.Join(err,
				grain.For2(s, box(1, 0, n, n), func(i, j int) { ey.Set(i, j, ey.At(i, j)-0.5*(hz.At(i, j)-hz.At(i-1, j))) }),
				grain.For2(s, box(0, 1, n, n), func(i, j int) { ex.Set(i, j, ex.At(i, j)-0.5*(hz.At(i, j)-hz.At(i, j-1))) }),
				grain.For2(s, box(0, 0, n-1, n-1), func(i, j int) {
					hz.Set(i, j, hz.At(i, j)-0.7*(ex.At(i, j+1)-ex.At(i, j)+ey.At(i+1, j)-ey.At(i, j)))
				}),
			)
		}
		return err
	}
	return sequence{launch, hz.Download, func() { ex.Free(); ey.Free(); hz.Free() }, 3 * steps}, grain.For2(s, hz.Range(), func(i, j int) { hz.Set(i, j, varied(i*i+j)) })
}

// heat is steps of the heat equation in a cube.
func heat(s *grain.Space, elements int) (sequence, error) {
	n := int(math.Round(math.Cbrt(float64(elements))))
	u, errU := grain.NewView3[float64](s, "u", n, n, n)
	v, errV := grain.NewView3[float64](s, "v", n, n, n)
	if err := errors.Join(errU, errV); err != nil {
		return sequence{}, err
	}
	step := func(s *grain.Space, to, from grain.View3[float64]) error {
		return grain.For3(s, grain.MDRange([3]int{1, 1, 1}, [3]int{n - 1, n - 1, n - 1}), func(i, j, k int) {
			around := from.At(i-1, j, k) + from.At(i+1, j, k) + from.At(i, j-1, k) + from.At(i, j+1, k) + from.At(i, j, k-1) + from.At(i, j, k+1)
			to.Set(i, j, k, 0.4*from.At(i, j, k)+0.1*around)
		})
	}
	launch := func(s *grain.Space) (err error) {
		for range steps / 2 {
			err = errors.Join(err, step(s, v, u), step(s, u, v))
		}
		return err
	}
	return sequence{launch, u.Download, func() { u.Free(); v.Free() }, steps}, grain.For3(s, u.Range(), func(i, j, k int) { u.Set(i, j, k, varied(i*j+k)) })
}

// dot is pointwise, and then a dot product of two of its vectors.
func dot(s *grain.Space, n int) (sequence, error) {
	updates, x, v, errStage := stage(s, n)
	total, errTotal := grain.NewView0[float64](s, "total")
	launch := func(s *grain.Space) error {
		return errors.Join(updates.launch(s), grain.ReduceInto(s, x.Range(), grain.Sum[float64](), total, func(i int) float64 { return x.At(i) * v.At(i) }))
	}
	return sequence{launch, total.Download, func() { updates.free(); total.Free() }, updates.count + 1}, errors.Join(errStage, errTotal)
}

// small is many launches, each on a short row of its own, whatever the size that is asked for.
func small(s *grain.Space, _ int) (sequence, error) {
	const count, length = 200, 256
	all, err := grain.NewView2[float64](s, "rows", count, length, grain.LayoutRight)
	launch := func(s *grain.Space) (err error) {
		for k := 0; k < count && err == nil; k++ {
			row := all.Index(0, k)
			err = grain.For(s, row.Range(), func(i int) { row.Set(i, 0.5*row.At(i)+varied(i)) })
		}
		return err
	}
	return sequence{launch, all.Download, func() { all.Free() }, count}, err
}

// gathers is updates between launches that read at indices which are data, as those of an unstructured mesh do.
func gathers(s *grain.Space, n int) (sequence, error) {
	x, errX := grain.NewView1[float64](s, "x", n)
	y, errY := grain.NewView1[float64](s, "y", n)
	neighbor, errN := grain.NewView1[int](s, "neighbor", n)
	if err := errors.Join(errX, errY, errN); err != nil {
		return sequence{}, err
	}
	all := x.Range()
	step := func(s *grain.Space, to, from grain.View1[float64]) error {
		return errors.Join(
			grain.For(s, all, func(i int) { to.Set(i, from.At(neighbor.At(i))-from.At(i)) }),
			grain.For(s, all, func(i int) { to.Set(i, from.At(i)+0.25*to.At(i)) }),
			grain.For(s, all, func(i int) { to.Set(i, 0.999*to.At(i)) }),
		)
	}
	launch := func(s *grain.Space) error { return errors.Join(step(s, y, x), step(s, x, y)) }
	return sequence{launch, x.Download, func() { x.Free(); y.Free(); neighbor.Free() }, 6}, grain.For(s, all, func(i int) {
		x.Set(i, varied(i))
		neighbor.Set(i, (i+i*7919&1023)%n)
	})
}

// cached is fdtd on views of at most 2 MiB, which stay in the cache.
func cached(s *grain.Space, elements int) (sequence, error) { return fdtd(s, min(elements, 2<<20/8)) }

// irregular is steps of a stencil whose first row changes in no pattern, so that no part of a recording repeats another.
func irregular(s *grain.Space, elements int) (sequence, error) {
	n := int(math.Sqrt(float64(elements)))
	u, errU := grain.NewView2[float64](s, "u", n, n)
	v, errV := grain.NewView2[float64](s, "v", n, n)
	random := rand.New(rand.NewPCG(1, 1))
	step := func(s *grain.Space, to, from grain.View2[float64]) error {
		return grain.For2(s, grain.MDRange([2]int{1 + random.IntN(2), 1}, [2]int{n - 1, n - 1}), func(i, j int) {
			to.Set(i, j, 0.25*(from.At(i-1, j)+from.At(i+1, j)+from.At(i, j-1)+from.At(i, j+1)))
		})
	}
	launch := func(s *grain.Space) error { return errors.Join(step(s, v, u), step(s, u, v)) }
	return sequence{launch, u.Download, func() { u.Free(); v.Free() }, 2}, errors.Join(errU, errV)
}
