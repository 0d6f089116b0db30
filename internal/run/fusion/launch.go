package fusion

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/fuse"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/kernel/strided"
)

// A Range is that of a For or a reduction, as its schedule runs it.
type Range struct {
	Lo      []int
	Loops   []Loop // from the innermost, without those of a single turn
	Reduces bool
}

// A Loop moves a coordinate up from its lower bound. If it is folded, it runs on through the dimensions outside that one.
type Loop struct {
	Dim, Extent int
	Folded      bool
}

// A Reach is where an access goes in a view.
type Reach struct {
	analysis.Reach
	View    Extent
	Pitches []int // the view's strides, in bytes
}

// A Launch is one over a range, which calls its body once for each point and cannot fail.
type Launch struct {
	*fuse.Kernel
	Range
	accesses []access // nil if they are not known

	arguments int // the bytes of the launch's own
	weight    fuse.Weight
}

// An access is a load or a store of a launch, or else all that an entry may do to some memory.
type access struct {
	strided.Footprint
	view          Extent
	pitches       []int
	reads, writes bool
	certain       bool // it writes all of its footprint
	bytes         int  // that it moves

	// These are set if its address is affine in the launch's loops.
	statement   *kir.Value
	first, size int        // its address at the first point
	slope       fuse.Point // for each loop
	guard       fuse.Box   // holds the turns of the loops at which it is made

	storage *storage
	fate    *fate // once it is known
}

// NewLaunch returns one whose own arguments take some bytes. Without reaches it can only be merged with others.
func NewLaunch(k *fuse.Kernel, r Range, reaches []Reach, arguments int) *Launch {
	l := &Launch{Kernel: k, Range: r, arguments: arguments}
	if reaches != nil {
		l.weight = fuse.Weigh(k)
		l.accesses = make([]access, len(reaches))
	}
	for i := range reaches {
		l.accesses[i] = l.newAccess(&reaches[i])
	}
	return l
}

// extents returns those of the loops, with 1 for any that there is not.
func (r *Range) extents() fuse.Point {
	extents := fuse.Point{1, 1, 1}
	for j, loop := range r.Loops {
		extents[j] = loop.Extent
	}
	return extents
}

func (r *Range) points() int {
	points := 1
	for _, loop := range r.Loops {
		points *= loop.Extent
	}
	return points
}

// wholly returns an access to any part of some memory.
func wholly(e Extent, writes bool) access {
	return access{Footprint: strided.Footprint{Start: e.Lo, Size: e.Hi - e.Lo}, view: e, reads: true, writes: writes, bytes: e.Hi - e.Lo}
}

func (l *Launch) newAccess(r *Reach) access {
	anywhere := wholly(r.View, r.Written)
	anywhere.pitches = r.Pitches
	if r.Access != nil {
		anywhere.bytes = min(anywhere.bytes/max(l.points(), 1), analysis.CacheLine) * l.points()
	}
	a := access{
		view: r.View, pitches: r.Pitches, reads: !r.Written, writes: r.Written, certain: r.Certain,
		statement: r.Access, first: r.View.Lo + r.Start, size: r.Size, guard: fuse.Box{Hi: l.extents()},
	}
	for d, lo := range l.Lo {
		a.first += r.Slope[d] * lo
	}
	const near = 1 << 56 // nothing wraps within this
	affine, runs := r.Affine && -near < a.first && a.first < near, make([]strided.Run, len(l.Loops))
	for j, loop := range l.Loops {
		lo, bounds := l.Lo[loop.Dim], r.Bounds[loop.Dim]
		if !loop.Folded && !r.Certain {
			// Bounds that no point meets leave one turn, since a footprint cannot be empty.
			last := lo + loop.Extent - 1
			from := min(max(int(bounds.Lo), lo), last)
			a.guard.Lo[j], a.guard.Hi[j] = from-lo, max(min(int(bounds.Hi), last), from)-lo+1
		}
		a.slope[j], runs[j] = r.Slope[loop.Dim], strided.Run{Stride: r.Slope[loop.Dim], Count: a.guard.Extents()[j]}
		affine = affine && -near/loop.Extent < a.slope[j] && a.slope[j] < near/loop.Extent
	}
	if !affine {
		return anywhere
	}
	a.Footprint = strided.NewFootprint(a.first+a.slope.Dot(a.guard.Lo), a.size, runs)
	if a.Start < r.View.Lo || a.End() > r.View.Hi { // it is under a condition that the bounds do not show
		return anywhere
	}
	a.bytes = a.Size
	for _, run := range a.Runs {
		a.bytes *= run.Count
	}
	return a
}

// conflicts reports whether the order of two accesses may matter.
func (a *access) conflicts(b *access) bool {
	return a.storage == b.storage && (a.writes || b.writes) && a.Meets(b.Footprint)
}

// isUnconditional reports whether a statement of the body is outside all its branches.
func (l *Launch) isUnconditional(a *access) bool {
	return slices.Contains(l.Body.Body.Stmts, a.statement)
}
