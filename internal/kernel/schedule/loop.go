// Package schedule holds the launch loops: the kernels that spread a range over a machine, and combine what its points give.
//
// Each pattern has two halves. The plan runs on the host at every launch: it has the user's code for one point specialised
// as a [machine.Body], cuts the range to suit the profile of that, and fills in a kernel struct. The kernel is generic Go over
// package machine, and calls the body. Neither half allocates.
//
// A policy decides only which points a thread visits. What is done with them does not depend on it:
//
//	Shares                   deals pieces of work to groups
//	GroupReduce, GroupScan   combine over a warp, then over a group
//	Combiner                 combines over the grid
//	Bins                     gives threads the accumulators of an array reduction
//
// A range is a nest of loops. A league is teams, each with scratch, collectives and nested ranges of its own.
//
// The order of every join is fixed by the range, the body and the model of device, and never by timing or by
// the number of host workers. Only Bins, for a long array of numbers on a device, gives that up.
package schedule

import (
	"fmt"
	"math/bits"

	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/launch"
)

// A Point has the coordinates of a range of any rank. Those past the rank are zero.
type Point = [launch.MaxRank]int

// An Order says which coordinate of a range is the fastest.
type Order uint8

// ByStrides follows the views that the body uses.
const (
	ByStrides Order = iota
	LastFastest
	FirstFastest
)

// A Loop is a range, and what the user asked of its schedule. A zero setting is left to the plan.
type Loop struct {
	Label   string
	Rank    int
	Lo, Hi  Point
	Tile    Point
	Order   Order
	Chunk   int
	Dynamic bool
}

// maxPoints leaves room above any offset into a range, so that a step past its end cannot overflow.
const maxPoints = 1 << 62

// Errorf returns the refusal of a launch, naming its kernel.
func Errorf(label, format string, args ...any) error {
	if label == "" {
		return fmt.Errorf("grain: "+format, args...)
	}
	return fmt.Errorf("grain: kernel %q: %w", label, fmt.Errorf(format, args...))
}

// count returns the number of points, or what is wrong with the loop.
func (l *Loop) count() (int, error) {
	if l.Chunk < 0 {
		return 0, Errorf(l.Label, "the chunk size %d is negative", l.Chunk)
	}
	points, empty, excess := uint64(1), false, false
	for d := range l.Rank {
		if l.Lo[d] > l.Hi[d] {
			return 0, Errorf(l.Label, "dimension %d: the lower bound %d is above the upper bound %d", d, l.Lo[d], l.Hi[d])
		}
		if l.Tile[d] < 0 {
			return 0, Errorf(l.Label, "dimension %d: the tile size %d is negative", d, l.Tile[d])
		}
		var carry uint64
		carry, points = bits.Mul64(points, uint64(l.Hi[d]-l.Lo[d]))
		empty = empty || l.Lo[d] == l.Hi[d]
		excess = excess || carry != 0 || points > maxPoints
	}
	switch {
	case empty:
		return 0, nil
	case excess:
		lo, hi := l.Lo, l.Hi // copies, so that l does not escape
		return 0, Errorf(l.Label, "the range from %v to %v has too many points: its count overflows the limit of 2^62", lo[:l.Rank], hi[:l.Rank])
	}
	return int(points), nil
}

// bounds are those of a loop, as a kernel holds them.
type bounds struct {
	rank   int
	lo, hi Point
}

func (l *Loop) bounds() bounds { return bounds{l.Rank, l.Lo, l.Hi} }

// coordinates returns the point that a body has been given, which is in the range.
func (b *bounds) coordinates(given Point) (p Point) {
	machine.Unrolled(machine.Const(b.rank), func(d int) { p[d] = machine.Coordinate(d, given[d], b.lo[d], b.hi[d]) })
	return p
}
