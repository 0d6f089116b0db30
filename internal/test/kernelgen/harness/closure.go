package harness

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/grainhpc/grain"
)

// A Kernel makes its body from an Env. One of the functions is set.
type Kernel struct {
	Seed      uint64
	Serial    bool // its points update the same elements, in any order but not at once
	Refusable bool // grain may refuse it
	Numeric   bool // its ranges and loops should be several vectors long
	Inexact   bool // its bits need not be those of plain Go

	For     func(*Env, *Fixture) func(i int)
	Shifted func(*Env, *Fixture) func(i int) // for a range that starts at Base
	For2    func(*Env, *Fixture) func(i, j int)
	Reduce  func(*Env, *Fixture) func(i int) int
	Team    func(*Env, *Fixture) func(i int, barrier func()) // whose points are the threads of teams
}

// A closure is the body of a kernel on one space. It may keep captures from one launch to the next, so every closure
// of a kernel must be prepared for the same settings in the same order.
type closure struct {
	Kernel
	env     *Env
	fixture Fixture

	// The one that the kernel makes is set.
	one    func(i int)
	two    func(i, j int)
	value  func(i int) int
	thread func(i int, barrier func())
}

func newClosure(k Kernel, s *grain.Space) *closure {
	return &closure{Kernel: k, fixture: Fixture{space: s}}
}

// prepare gives the closure what it captures in a launch.
func (c *closure) prepare(set Setting) {
	fx := &c.fixture
	fx.release()
	e := newEnv(fx.space, set)
	fx.rand, fx.tracked = rand.New(rand.NewPCG(uint64(set.Wild), 3)), nil
	if fx.Again != nil {
		*c.env = *e
		fx.Again()
		return
	}
	switch c.env = e; {
	case c.For != nil:
		c.one = c.For(e, fx)
	case c.Shifted != nil:
		c.one = c.Shifted(e, fx)
	case c.For2 != nil:
		c.two = c.For2(e, fx)
	case c.Team != nil:
		c.thread = c.Team(e, fx)
	default:
		c.value = c.Reduce(e, fx)
	}
}

// call runs one point as plain Go, and returns its part of the sum.
func (c *closure) call(i, j int) int {
	switch {
	case c.one != nil:
		c.one(c.env.Base + i)
	case c.two != nil:
		c.two(i, j)
	case c.thread != nil:
		c.thread(i, func() {})
	default:
		return c.value(i)
	}
	return 0
}

// launch runs the points from lo up to hi on the space, and returns their sum.
func (c *closure) launch(lo, hi [2]int) (sum int, err error) {
	s := c.fixture.space
	switch rows := grain.Range(c.env.Base+lo[0], c.env.Base+hi[0]).Label(fmt.Sprint(c.Seed)); {
	case c.one != nil:
		return 0, grain.For(s, rows, c.one)
	case c.two != nil:
		return 0, grain.For2(s, grain.MDRange(lo, hi).Label(rows.Name()), c.two)
	case c.thread != nil:
		const size = 3
		rest := (hi[0] - lo[0]) % size
		return 0, errors.Join(c.launchTeams(lo[0], hi[0]-rest, size), c.launchTeams(hi[0]-rest, hi[0], 1))
	default:
		return grain.Reduce(s, rows, grain.Sum[int](), c.value)
	}
}

func (c *closure) launchTeams(lo, hi, size int) error {
	thread := c.thread
	return grain.For(c.fixture.space, grain.Teams((hi-lo)/size, size).Label(fmt.Sprint(c.Seed)), func(t grain.Team) {
		thread(lo+t.LeagueRank()*t.Size()+t.Rank(), t.Barrier)
	})
}

// launchAll runs all points on the space, and waits for them.
// Only on the space serial can the points of a Serial kernel share a launch.
func (c *closure) launchAll() (sum int, err error) {
	e, s := c.env, c.fixture.space
	if !c.Serial || s.Name() == "serial" {
		sum, err = c.launch([2]int{e.Lo, 0}, [2]int{e.Hi, e.Columns})
		return sum, errors.Join(err, s.Fence())
	}
	for n := e.Lo * e.Columns; n < e.Hi*e.Columns && err == nil; n++ {
		var part int
		i, j := n/e.Columns, n%e.Columns
		part, err = c.launch([2]int{i, j}, [2]int{i + 1, j + 1})
		sum += part
	}
	return sum, errors.Join(err, s.Fence())
}

// outputs returns all that the points can have written.
func (c *closure) outputs(sum int) []output {
	outputs := append(c.env.outputs(), output{"the sum", []int{sum}})
	for _, read := range c.fixture.tracked {
		outputs = append(outputs, read())
	}
	return outputs
}
