// Package fuse makes one kernel for a GPU out of several launches, none of which can fail. It has three ways to do so:
//
//	Pointwise   runs their bodies in turn at each point, in the schedule of one of them
//	Strips      runs stencils and what feeds them, with each warp marching down a strip of a grid
//	Merge       gives each of some independent launches its own groups of one grid
//
// The package writes code. Its caller has proved that the result is that of the launches in turn, and has found that it pays.
package fuse

import "github.com/grainhpc/grain/internal/compile/kir"

// An Input is what a launch passes for a Param or an Inline.
type Input struct {
	Bits   uint64 // of a scalar, or the address of a region
	Size   int    // of a scalar, or of a region's elements
	Bytes  int    // of a region, where that is known
	Region bool
	Inline string // the bytes of an Inline
}

// A Kernel is code, with all that a launch of it needs.
type Kernel struct {
	Func                    *kir.Func // before the passes of the stage plan
	Body                    *kir.Func // that it calls for each point, if it is a launch's
	Inputs                  []Input   // by their kir.Input
	Groups, Threads, Shared int
}

// A Stage is a launch over a range, as a part of a fused kernel. Its points are those of a box in that kernel's grid.
type Stage struct {
	*Kernel
	Lo   []int // the coordinates of the box's first cell
	Axes [Axes]Axis
	Box  Box

	// Cells has the loads and stores of the body whose values are passed in registers. The others stay as they are.
	Cells map[*kir.Value]Cell
}

// An Axis says that a step along it adds Step to the coordinate Dim of a stage's point. Step is 0 if the box has one cell along it.
type Axis struct{ Dim, Step int }

// A Cell is an element of a field, at some distance from the cell that a stage computes.
type Cell struct {
	Field  int
	Offset Point
}
