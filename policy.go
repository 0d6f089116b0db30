package grain

import "github.com/grainhpc/grain/internal/kernel/schedule"

// Auto leaves a team's size or its number of lanes to grain.
const Auto = schedule.Auto

// A Policy says which points a pattern visits, and how they are spread over a space. The body gets each as an I.
// Policies are small values, whose setters return a changed copy. A bad setting is an error of the launch.
type Policy[I any] interface {
	spread(into *spreadOf[I]) error
}

// A spread is what a policy tells the patterns. It is too large to pass around at every launch, so each space has one.
type spread struct {
	loop   schedule.Loop   // of a league, only the label
	league schedule.League // undefined for a range
}

// spreadOf ties a policy to the type of the body.
type spreadOf[I any] spread

// hasTeams reports whether the policy is a league, rather than a range.
func (s *spread) hasTeams() bool { return s.loop.Rank == 0 }

// A RangePolicy is the policy of an interval of integers.
type RangePolicy struct {
	lo, hi, chunk int
	dynamic       bool
	label         string
}

// Range returns the policy of the integers i with lo <= i < hi. It is empty if lo == hi, and an error if lo > hi.
func Range(lo, hi int) RangePolicy { return RangePolicy{lo: lo, hi: hi} }

// Label names the kernel in errors and profiles.
func (p RangePolicy) Label(label string) RangePolicy {
	p.label = label
	return p
}

// Chunk makes the host's workers take the points in multiples of n. Zero, the default, leaves the size to grain.
// A GPU and a scan have schedules of their own, and ignore it.
func (p RangePolicy) Chunk(n int) RangePolicy {
	p.chunk = n
	return p
}

// Dynamic makes each of the host's workers take another chunk when it is free, rather than a fixed part of the range.
// It suits a few points of very uneven cost: over many, workers take from each other anyway if the body has a loop.
// A reduction's bits still repeat.
func (p RangePolicy) Dynamic() RangePolicy {
	p.dynamic = true
	return p
}

// Bounds returns the arguments of [Range].
func (p RangePolicy) Bounds() (lo, hi int) { return p.lo, p.hi }

// Name returns what [RangePolicy.Label] set.
func (p RangePolicy) Name() string { return p.label }

// ChunkSize returns what [RangePolicy.Chunk] set, or 0.
func (p RangePolicy) ChunkSize() int { return p.chunk }

// IsDynamic reports whether [RangePolicy.Dynamic] was set.
func (p RangePolicy) IsDynamic() bool { return p.dynamic }

func (p RangePolicy) spread(s *spreadOf[int]) error {
	l := &s.loop
	l.Label, l.Rank, l.Lo[0], l.Hi[0], l.Chunk, l.Dynamic = p.label, 1, p.lo, p.hi, p.chunk, p.dynamic
	return nil
}

// An Index is a point of a multidimensional range.
type Index interface {
	[2]int | [3]int | [4]int | [5]int | [6]int
}

// An MDRangePolicy is the policy of a box of points.
type MDRangePolicy[I Index] struct {
	lo, hi, tile I
	order        Layout
	ordered      bool
	label        string
}

// MDRange returns the policy of the points p with lo[d] <= p[d] < hi[d] in every dimension d.
// It is empty if any dimension is, and an error if a lower bound is above its upper bound.
func MDRange[I Index](lo, hi I) MDRangePolicy[I] { return MDRangePolicy[I]{lo: lo, hi: hi} }

// Label names the kernel in errors and profiles.
func (p MDRangePolicy[I]) Label(label string) MDRangePolicy[I] {
	p.label = label
	return p
}

// Tile sets the size of the boxes in which the points are visited. It need not divide the range, and a zero leaves that
// dimension to grain. On a GPU it shapes a block of threads, as far as one can hold it.
func (p MDRangePolicy[I]) Tile(size I) MDRangePolicy[I] {
	p.tile = size
	return p
}

// Iterate makes the first index the fastest, for [LayoutLeft], or the last, for [LayoutRight].
// By default the order follows the strides of the views that the body uses. The body's argument is the same either way.
func (p MDRangePolicy[I]) Iterate(order Layout) MDRangePolicy[I] {
	p.order, p.ordered = order, true
	return p
}

// Bounds returns the arguments of [MDRange].
func (p MDRangePolicy[I]) Bounds() (lo, hi I) { return p.lo, p.hi }

// Name returns what [MDRangePolicy.Label] set.
func (p MDRangePolicy[I]) Name() string { return p.label }

// TileSize returns what [MDRangePolicy.Tile] set, or zeros.
func (p MDRangePolicy[I]) TileSize() I { return p.tile }

// Order returns what [MDRangePolicy.Iterate] set, and whether it was called.
func (p MDRangePolicy[I]) Order() (order Layout, ok bool) { return p.order, p.ordered }

func (p MDRangePolicy[I]) spread(s *spreadOf[I]) error {
	l := &s.loop
	l.Label, l.Rank = p.label, len(p.lo)
	for d := range l.Rank {
		l.Lo[d], l.Hi[d], l.Tile[d] = p.lo[d], p.hi[d], p.tile[d]
	}
	switch {
	case !p.ordered:
	case p.order == LayoutRight:
		l.Order = schedule.LastFastest
	case p.order == LayoutLeft:
		l.Order = schedule.FirstFastest
	default:
		return schedule.Errorf(p.label, "Iterate takes LayoutLeft or LayoutRight, not %d", int(p.order))
	}
	return nil
}
