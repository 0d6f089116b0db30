// Package hier describes how threads are grouped: into blocks, clusters and a grid, and into levels of one's own.
//
// A [Hierarchy] is a list of levels from top to bottom, and the unit that the bottom level counts. Each level's
// extents count the things directly beneath it: where there is a cluster level, the grid counts clusters, not blocks.
// Package grain launches a hierarchy with its Threads policy.
//
// Most queries take a unit and a level, and read as "units in a level": h.Count(Thread, Grid) is the number of
// threads in the grid. The level must be in the hierarchy, and the unit must be a lower level or the hierarchy's unit.
// A query that breaks this rule panics, as a bad slice expression does.
//
// Hierarchies are immutable values without pointers. A kernel may capture one and query it, but not make one.
package hier

import (
	"errors"
	"fmt"

	"github.com/grainhpc/grain/internal/kernel/levels"
	"github.com/grainhpc/grain/internal/sealed"
)

// A Hierarchy is one to eight levels with their extents, above a unit.
// One whose unit is not [Thread] is a fragment: it answers queries, but cannot be launched.
// The zero Hierarchy has no levels.
type Hierarchy struct{ sealedStack }

type sealedStack = sealed.Value[levels.Stack]

func hierarchyOf(s levels.Stack) Hierarchy { return Hierarchy{sealed.Seal(s)} }

func (h Hierarchy) stack() levels.Stack { return sealed.Open(h) }

// New returns the hierarchy of the given levels, listed top-down or exactly reversed, on the bottom level's default unit.
// Any other order, a repeated level, a negative extent and a count that overflows an int are errors.
func New(levels ...LevelDims) (Hierarchy, error) { return build(Level{}, levels) }

// NewFragment is like [New], but the bottom level counts unit.
func NewFragment(unit Level, levels ...LevelDims) (Hierarchy, error) {
	if unit == (Level{}) {
		return Hierarchy{}, errors.New("hier: the unit is the zero Level")
	}
	return build(unit, levels)
}

func build(unit Level, list []LevelDims) (Hierarchy, error) {
	entries := make([]levels.Entry, len(list))
	for i, d := range list {
		entries[i] = d.entry
	}
	s, err := levels.Build(unit.id(), entries)
	return hierarchyOf(s), err
}

// Distribute returns the smallest grid of static blocks of blockSize threads that has at least n threads.
// The kernel must skip the threads whose rank is n or more.
func Distribute(n, blockSize int) (Hierarchy, error) {
	if n < 0 || blockSize < 1 {
		return Hierarchy{}, fmt.Errorf("hier: cannot distribute %d threads over blocks of %d", n, blockSize)
	}
	return New(Grid.Dims(n/blockSize+min(n%blockSize, 1)), Block.Static(blockSize))
}

// Add returns h with one more level. It goes on top if it may, and the unit stays.
// Otherwise it goes at the bottom, and the unit becomes its default.
func (h Hierarchy) Add(l LevelDims) (Hierarchy, error) {
	s, err := h.stack().Add(l.entry)
	return hierarchyOf(s), err
}

// Extents returns how many units a level holds along each axis:
// the product, by axis, of the extents from level down to just above unit.
func (h Hierarchy) Extents(unit, level Level) Dim3 {
	return Dim3(h.stack().Extents(unit.id(), level.id()))
}

// Count returns how many units a level holds: the product of [Hierarchy.Extents].
func (h Hierarchy) Count(unit, level Level) int {
	return h.stack().Extents(unit.id(), level.id()).Count()
}

// StaticCount returns [Hierarchy.Count] and true if all the extents that it multiplies are static, and else 0 and false.
func (h Hierarchy) StaticCount(unit, level Level) (int, bool) {
	if !h.stack().Static(unit.id(), level.id()) {
		return 0, false
	}
	return h.Count(unit, level), true
}

// Fragment returns the part of h from level down to just above unit, which becomes its unit.
func (h Hierarchy) Fragment(unit, level Level) Hierarchy {
	return hierarchyOf(h.stack().Fragment(unit.id(), level.id()))
}

// Level returns the extents that l was given. It panics if h does not have l.
func (h Hierarchy) Level(l Level) Dim3 { return Dim3(h.stack().Level(l.id())) }

// Has reports whether l is one of h's levels. The unit is not one.
func (h Hierarchy) Has(l Level) bool { return h.stack().Has(l.id()) }

// Unit returns what the bottom level counts.
func (h Hierarchy) Unit() Level { return levelOf(h.stack().Unit()) }

// Equal reports whether two hierarchies have the same levels, extents and unit.
// Unlike ==, it does not mind which extents are static.
func (h Hierarchy) Equal(other Hierarchy) bool { return h.stack().Equal(other.stack()) }

// LaunchDims returns the blocks in the grid, the blocks in a cluster and the threads in a block, as CUDA wants them.
// A missing grid or cluster level counts as (1,1,1). It panics if h is a fragment, or has no block level.
func (h Hierarchy) LaunchDims() (blocks, cluster, threads Dim3) {
	b, c, t := h.stack().LaunchDims()
	return Dim3(b), Dim3(c), Dim3(t)
}

// String returns, for example, "grid(4,1,1) > static block(256,1,1) > thread".
func (h Hierarchy) String() string { return h.stack().String() }
