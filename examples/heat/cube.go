package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/mpi"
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
// The ranks share out the points inside. Around its own, each keeps a layer of its neighbours', or of the cube's faces.
type cube struct {
	space       *grain.Space
	cart        *mpi.Cart[[3]int]
	u, next     grain.View3[float64] // at the corners of the cells
	n           int
	h, dt       float64
	steps, done int
}

const (
	minCells = 8 // two for each half wave of the finest mode
	maxCells = 4096
	maxTime  = 1.0 // by then all that is left is 1e-13
)

func newCube(world *mpi.Comm, space *grain.Space, n int, end float64) (*cube, error) {
	if n < minCells || n > maxCells {
		return nil, fmt.Errorf("there are %d cells along a side, but must be from %d to %d", n, minCells, maxCells)
	}
	if !(end > 0 && end <= maxTime) {
		return nil, fmt.Errorf("the time is %g, but must be above 0 and at most %g", end, maxTime)
	}
	grid := mpi.Grid[[3]int]{Cells: [3]int{n - 1, n - 1, n - 1}, Halo: 1}
	// Leaving the fastest dimension whole keeps the loops long, and the halo in long runs.
	if space.Layout() == grain.LayoutLeft {
		grid.Ranks[0] = 1
	} else {
		grid.Ranks[2] = 1
	}
	cart, err := mpi.NewCart(world, grid)
	if err != nil {
		return nil, err
	}
	shape := cart.Shape()
	u, err := grain.NewView3[float64](space, "u", shape[0], shape[1], shape[2], space.Layout())
	if err != nil {
		return nil, err
	}
	next, err := grain.NewView3[float64](space, "next", shape[0], shape[1], shape[2], space.Layout())
	if err != nil {
		return nil, err
	}
	h := 1 / float64(n)
	steps := int(math.Ceil(end / (h * h / 8))) // the scheme is stable up to dt = h²/6
	c := &cube{space: space, cart: cart, u: u, next: next, n: n, h: h, dt: end / float64(steps), steps: steps}
	want := c.solution()
	return c, grain.For(space, c.owned().Label("start"), func(p [3]int) { u.Set(p[0], p[1], p[2], want(p)) })
}

func (c *cube) owned() grain.MDRangePolicy[[3]int] { return grain.MDRange(c.cart.Owned()) }

// solution returns the analytic solution now, at a local index. The grid starts one point in from the faces.
func (c *cube) solution() func(p [3]int) float64 {
	origin, h, t := c.cart.Origin(), c.h, c.time()
	return func(p [3]int) float64 {
		return exact(float64(p[0]+origin[0]+1)*h, float64(p[1]+origin[1]+1)*h, float64(p[2]+origin[2]+1)*h, t)
	}
}

func (c *cube) time() float64 { return float64(c.done) * c.dt }

func (c *cube) advance(steps int) error {
	for range steps {
		if err := c.step(); err != nil {
			return err
		}
		c.u, c.next = c.next, c.u
		c.done++
	}
	return nil
}

// step computes the points that need no neighbour's while the halo is on its way, and then the rest.
func (c *cube) step() error {
	u, next, r := c.u, c.next, c.dt/(c.h*c.h)
	update := func(lo, hi [3]int) error {
		return grain.For3(c.space, grain.MDRange(lo, hi).Label("step"), func(i, j, k int) {
			around := u.At(i-1, j, k) + u.At(i+1, j, k) + u.At(i, j-1, k) + u.At(i, j+1, k) + u.At(i, j, k-1) + u.At(i, j, k+1)
			next.Set(i, j, k, (1-6*r)*u.At(i, j, k)+r*around)
		})
	}
	halo, err := mpi.StartExchange(c.cart, u)
	if err != nil {
		return err
	}
	if err := errors.Join(update(c.cart.Interior()), halo.Wait()); err != nil {
		return err
	}
	for lo, hi := range c.cart.Rim() {
		if err := update(lo, hi); err != nil {
			return err
		}
	}
	return nil
}

// maxError returns the largest difference from the analytic solution.
func (c *cube) maxError() (float64, error) {
	u, want := c.u, c.solution()
	return mpi.Reduce(c.cart.Comm(), c.space, c.owned().Label("error"), grain.Max[float64](), func(p [3]int) float64 {
		return math.Abs(u.At(p[0], p[1], p[2]) - want(p))
	})
}

// total returns the integral of u. Its bits do not depend on the number of ranks.
func (c *cube) total() (float64, error) {
	u := c.u
	sum, err := mpi.Reduce(c.cart.Comm(), c.space, c.owned().Label("total"), grain.ExactSum[float64](), func(p [3]int) float64 {
		return u.At(p[0], p[1], p[2])
	})
	return sum * c.h * c.h * c.h, err
}

// middle gathers the plane z = ½ on rank 0.
func (c *cube) middle() (plane grain.View2[float64], err error) {
	world, k := c.cart.Comm(), c.n/2-1 // in the grid
	var parts []grain.View2[float64]
	if world.Rank() == 0 {
		plane = grain.Wrap2(make([]float64, (c.n+1)*(c.n+1)), c.n+1, c.n+1)
		parts = make([]grain.View2[float64], world.Size())
	}
	for rank := range parts {
		if lo, hi := c.cart.Block(rank); lo[2] <= k && k < hi[2] {
			parts[rank] = plane.Slice(0, lo[0]+1, hi[0]+1).Slice(1, lo[1]+1, hi[1]+1)
		}
	}
	var own grain.View2[float64]
	lo, hi := c.cart.Owned()
	if k -= c.cart.Origin()[2]; lo[2] <= k && k < hi[2] {
		own = c.u.Index(2, k).Slice(0, lo[0], hi[0]).Slice(1, lo[1], hi[1])
	}
	return plane, mpi.Gather(world, parts, own, 0)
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
