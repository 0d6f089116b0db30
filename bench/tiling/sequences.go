package main

import (
	"errors"
	"math"

	"github.com/grainhpc/grain"
)

// A sequence is some launches, with views of their own.
type sequence struct {
	launch func(*grain.Space) error
	result func() ([]float64, error)
	free   func()
}

// A maker makes one whose views each have about that many elements.
type maker func(s *grain.Space, elements int) (sequence, error)

var rows = []struct {
	name string
	make maker
}{{"pointwise", pointwise}, {"fdtd", fdtd}, {"heat", heat}}

const steps = 8

// varied returns a number between 0 and 1 for each index.
func varied(i int) float64 { return float64(i*7919&1023) / 1024 }

// pointwise is six updates of three vectors, as a stage of a Runge-Kutta scheme has.
func pointwise(s *grain.Space, n int) (sequence, error) {
	x, errX := grain.NewView1[float64](s, "x", n)
	v, errV := grain.NewView1[float64](s, "v", n)
	a, errA := grain.NewView1[float64](s, "a", n)
	if err := errors.Join(errX, errV, errA); err != nil {
		return sequence{}, err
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
	return sequence{launch, x.Download, func() { x.Free(); v.Free(); a.Free() }}, grain.For(s, all, func(i int) { x.Set(i, varied(i)) })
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
	return sequence{launch, hz.Download, func() { ex.Free(); ey.Free(); hz.Free() }}, grain.For2(s, hz.Range(), func(i, j int) { hz.Set(i, j, varied(i*i+j)) })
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
	return sequence{launch, u.Download, func() { u.Free(); v.Free() }}, grain.For3(s, u.Range(), func(i, j, k int) { u.Set(i, j, k, varied(i*j+k)) })
}
