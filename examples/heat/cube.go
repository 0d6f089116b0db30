package main

import (
	"fmt"
	"math"

	"github.com/grainhpc/grain"
)

// A mode is amplitude·sin(πax)·sin(πby)·sin(πcz). It keeps its shape, and decays as exp(−π²(a²+b²+c²)t).
type mode struct{ amplitude, a, b, c float64 }

// modes add up to the first temperature. Their wave numbers differ by axis, so that mixing up two axes is an error.
var modes = [...]mode{{1, 1, 1, 1}, {0.8, 2, 1, 3}, {0.9, 3, 4, 1}}

func (m mode) rate() float64 { return math.Pi * math.Pi * (m.a*m.a + m.b*m.b + m.c*m.c) }

// exact is the analytic solution. Kernels call it like any other Go function.
func exact(x, y, z, t float64) float64 {
	u := 0.0
	for _, m := range modes {
		u += m.amplitude * math.Exp(-m.rate()*t) * math.Sin(math.Pi*m.a*x) * math.Sin(math.Pi*m.b*y) * math.Sin(math.Pi*m.c*z)
	}
	return u
}

// A cube solves ∂u/∂t = ∇²u in the unit cube, whose faces stay at 0, by forward Euler steps and centred differences.
type cube struct {
	space       *grain.Space
	u, next     grain.View3[float64] // at the corners of the cells, faces included
	inside      grain.MDRangePolicy[[3]int]
	h, dt       float64
	steps, done int
}

const (
	minCells = 8 // two for each half wave of the finest mode
	maxCells = 4096
	maxTime  = 1.0 // by then all that is left is 1e-13
)

func newCube(space *grain.Space, n int, end float64) (*cube, error) {
	if n < minCells || n > maxCells {
		return nil, fmt.Errorf("there are %d cells along a side, but must be from %d to %d", n, minCells, maxCells)
	}
	if !(end > 0 && end <= maxTime) {
		return nil, fmt.Errorf("the time is %g, but must be above 0 and at most %g", end, maxTime)
	}
	u, err := grain.NewView3[float64](space, "u", n+1, n+1, n+1, space.Layout())
	if err != nil {
		return nil, err
	}
	next, err := grain.NewView3[float64](space, "next", n+1, n+1, n+1, space.Layout())
	if err != nil {
		return nil, err
	}
	h := 1 / float64(n)
	steps := int(math.Ceil(end / (h * h / 8))) // the scheme is stable up to dt = h²/6
	c := &cube{
		space: space, u: u, next: next, inside: grain.MDRange([3]int{1, 1, 1}, [3]int{n, n, n}),
		h: h, dt: end / float64(steps), steps: steps,
	}
	return c, grain.For3(space, c.inside.Label("start"), func(i, j, k int) {
		u.Set(i, j, k, exact(float64(i)*h, float64(j)*h, float64(k)*h, 0))
	})
}

func (c *cube) time() float64 { return float64(c.done) * c.dt }

func (c *cube) advance(steps int) error {
	r := c.dt / (c.h * c.h)
	for range steps {
		u, next := c.u, c.next
		err := grain.For3(c.space, c.inside.Label("step"), func(i, j, k int) {
			around := u.At(i-1, j, k) + u.At(i+1, j, k) + u.At(i, j-1, k) + u.At(i, j+1, k) + u.At(i, j, k-1) + u.At(i, j, k+1)
			next.Set(i, j, k, (1-6*r)*u.At(i, j, k)+r*around)
		})
		if err != nil {
			return err
		}
		c.u, c.next = next, u
		c.done++
	}
	return nil
}

// maxError returns the largest difference from the analytic solution.
func (c *cube) maxError() (float64, error) {
	u, h, t := c.u, c.h, c.time()
	return grain.Reduce3(c.space, u.Range().Label("error"), grain.Max[float64](), func(i, j, k int) float64 {
		return math.Abs(u.At(i, j, k) - exact(float64(i)*h, float64(j)*h, float64(k)*h, t))
	})
}

// errorBound returns the most that maxError can be. On the grid too a mode keeps its shape, but each step multiplies it
// by 1 − 4(dt/h²)·Σ sin²(πkh/2) over its wave numbers k, which differs from the true decay by O(h²) in all.
func (c *cube) errorBound() float64 {
	bound := 1e-15 * float64(10+c.done) // rounding
	for _, m := range modes {
		gain := 1.0
		for _, k := range []float64{m.a, m.b, m.c} {
			gain -= 4 * c.dt / (c.h * c.h) * math.Pow(math.Sin(math.Pi*k*c.h/2), 2)
		}
		bound += m.amplitude * math.Abs(math.Pow(gain, float64(c.done))-math.Exp(-m.rate()*c.time()))
	}
	return bound
}
