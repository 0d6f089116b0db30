package harness

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/grainhpc/grain"
)

// A Setting is all that one launch depends on.
type Setting struct {
	Lo, Hi  int // the rows that run, counted from Base
	Base    int
	Height  int // the rows that the outputs have room for
	Columns int // points in a row
	Extent  int // of the inputs
	Width   int // of M
	Stride  int
	Layout  grain.Layout
	Overlap Overlap
	Shift   int  // of one slice against another, from 0 to 2
	Other   bool // the kernel captures its second choice of types and funcs

	P, Q, Wild int // P is a loop's count, and Q is small too

	Turns, Period int // of a Numeric kernel: a long loop's count, and a divisor other than 0
}

// An Overlap says how two outputs lie in memory.
type Overlap int

// The overlaps.
const (
	Apart Overlap = iota
	Identical
	Interleaved // one has the elements that the other's stride skips, if it skips any
)

// An Env is what a kernel captures.
type Env struct {
	Setting

	A       grain.View1[int]
	B       grain.View1[int32]
	F       grain.View1[float64]
	M       grain.View2[int32]
	Cube    grain.View3[int32] // 3 elements for each point
	Bytes   []uint8
	Floats  []float32
	Records []Record

	// A point has its own element or row of each output, but for Sums, which it adds to atomically.
	Out, Sums grain.View1[int]
	Narrow    grain.View1[int32]
	Twin      grain.View1[int32] // overlaps Narrow as the setting says
	Reals     grain.View1[float64]
	Rows      grain.View2[int32]
	Grid      grain.View2[int32] // in the shape of the range
	Shorts    []int16
	Flags     []bool
}

// edgy returns an integer that is often small, or next to a power of two.
func edgy(r *rand.Rand) int {
	switch r.IntN(4) {
	case 0:
		return r.IntN(24) - 4
	case 1:
		return int(r.Uint64())
	}
	return (1-2*r.IntN(2))<<[]int{7, 8, 15, 16, 30, 31, 31, 32, 62, 63}[r.IntN(10)] + r.IntN(7) - 3
}

func edgyFloat(r *rand.Rand) float64 {
	if r.IntN(6) == 0 {
		return []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), tiniest, Tiny, 2.5, -0.5, 1 << 52}[r.IntN(10)]
	}
	return r.NormFloat64() * 20
}

func table[T any](n int, next func() T) []T {
	t := make([]T, n)
	for i := range t {
		t[i] = next()
	}
	return t
}

// newEnv fills an Env in the memory of s. Equal settings give equal contents.
func newEnv(s *grain.Space, set Setting) *Env {
	r := rand.New(rand.NewPCG(uint64(set.Wild), 1))
	e, n, points := &Env{Setting: set}, set.Extent, set.Height*set.Columns
	integer := func() int { return edgy(r) }
	narrow := func() int32 { return int32(edgy(r)) }
	float := func() float64 { return edgyFloat(r) }

	e.A, e.B, e.F = vector(e, s, n, integer), vector(e, s, n, narrow), vector(e, s, n, float)
	e.M = matrix(e, s, n, set.Width, narrow)
	e.Cube = must(grain.NewView3[int32](s, "cube", set.Height, set.Columns, 3, set.Layout))
	check(grain.Copy(s, e.Cube, grain.Wrap3(table(3*points, narrow), set.Height, set.Columns, 3, set.Layout)))
	e.Bytes = table(n, func() uint8 { return uint8(integer()) })
	e.Floats = table(n, func() float32 { return float32(float()) })
	e.Records = table(n, func() Record {
		return Record{int8(integer()), narrow(), float32(float()), [3]uint16{1, uint16(integer()), uint16(integer())}}
	})

	e.Out, e.Sums = vector(e, s, points, integer), vector(e, s, n, integer)
	both := must(grain.Upload(s, "vector", table(points*set.Stride, narrow)))
	e.Narrow, e.Reals = both.Step(0, set.Stride), vector(e, s, points, float)
	switch {
	case set.Overlap == Apart:
		e.Twin = vector(e, s, points, narrow)
	case set.Overlap == Interleaved && set.Stride > 1:
		e.Twin = both.Slice(0, 1, both.Len()).Step(0, set.Stride)
	default:
		e.Twin = e.Narrow
	}
	e.Rows, e.Grid = matrix(e, s, points, 4, narrow), matrix(e, s, set.Height, set.Columns, narrow)
	e.Shorts, e.Flags = make([]int16, points), make([]bool, points)
	return e
}

func vector[T any](e *Env, s *grain.Space, n int, next func() T) grain.View1[T] {
	return must(grain.Upload(s, "vector", table(n*e.Stride, next))).Step(0, e.Stride)
}

func matrix(e *Env, s *grain.Space, rows, columns int, next func() int32) grain.View2[int32] {
	v := must(grain.NewView2[int32](s, "matrix", rows, columns, e.Layout))
	check(grain.Copy(s, v, grain.Wrap2(table(rows*columns, next), rows, columns, e.Layout)))
	return v
}

// An output is the bits of something that a kernel can write.
type output struct {
	name string
	bits []int
}

func (e *Env) outputs() []output {
	same := func(x int) int { return x }
	widen := func(x int32) int { return int(x) }
	return []output{
		newOutput("Out", must(e.Out.Download()), same),
		newOutput("Sums", must(e.Sums.Download()), same),
		newOutput("Narrow", must(e.Narrow.Download()), widen),
		newOutput("Twin", must(e.Twin.Download()), widen),
		newOutput("Reals", must(e.Reals.Download()), Bits),
		newOutput("Rows", must(e.Rows.Download()), widen),
		newOutput("Grid", must(e.Grid.Download()), widen),
		newOutput("Shorts", e.Shorts, func(x int16) int { return int(x) }),
		newOutput("Flags", e.Flags, Bit),
	}
}

func newOutput[T any](name string, values []T, bits func(T) int) output {
	o := output{name, make([]int, len(values))}
	for i, x := range values {
		o.bits[i] = bits(x)
	}
	return o
}

// check ends the program after an error that is no kernel's doing.
func check(err error) {
	if err != nil {
		panic(fmt.Errorf("the harness failed: %w", err))
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
