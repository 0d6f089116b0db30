package analysis

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// A Launch answers questions about the launch that a kernel was specialised for. The kernel then serves only those that answer alike.
type Launch interface {
	// Overlap reports whether the regions with these numbers may share memory.
	Overlap(x, y int) bool
	// Holds returns what test gives for the values of some Params. That of a pointer is its address in Go's memory.
	Holds(params []*kir.Value, test func(ParamValues) bool) bool
}

// ParamValues is an array, so that a launch can pass it without allocating.
type ParamValues [16]int64

// Conflicts reports whether one lane of a region may touch memory that another writes. Lanes run each statement
// together, so the result could then be one that no order of the points gives.
//
// Only the accesses between one Advance and the next are made for points that run together. Two of those that may be in one region
// of memory must move from lane to lane by the same step, and be at a distance that no number of steps spans.
func Conflicts(region *kir.Value, lanes int, tracer *Tracer, launch Launch) bool {
	c := conflicts{Shapes: FindShapes(region), live: LiveIn(region)}
	c.linearizer = linearizer{scales: kir.NewBuilder(), fixed: isFixed, whole: func(*kir.Value) bool { return false }}
	c.collect(region.Body, nil)
	var distances []distance
	for _, a := range c.accesses {
		for _, b := range c.accesses {
			if a.Op != kir.Store || a.advance != b.advance || !tracer.mayOverlap(a.Args[0], b.Args[0], launch) {
				continue
			}
			shape := c.Of(a.Args[0])
			switch {
			case a.Value == b.Value && a.loop == nil: // the last lane's value stays, as the last point's would
				continue
			case shape.Step == 0 || shape != c.Of(b.Args[0]):
				return true
			}
			d := distance{step: max(shape.Step, -shape.Step), lanes: int64(lanes), sizes: [2]int{a.Accessed().Size(), b.Accessed().Size()}}
			d.form = c.difference(a, b)
			if !slices.ContainsFunc(distances, d.equal) {
				distances = append(distances, d)
			}
		}
	}
	return slices.ContainsFunc(distances, func(d distance) bool { return !d.isClear(launch) })
}

type conflicts struct {
	*Shapes
	live *kir.Set
	linearizer
	advance  *kir.Value
	accesses []laneAccess
}

type laneAccess struct {
	*kir.Value
	advance *kir.Value
	loop    *kir.Value // the outermost of those around it that a point runs
}

func (c *conflicts) collect(b *kir.Block, loop *kir.Value) {
	if b == nil {
		return
	}
	outer := c.advance
	for _, s := range b.Stmts {
		inner := loop
		switch {
		case s.Op == kir.Advance:
			c.advance = s
		case c.advance == nil: // the schedule's own code
		case s.Op.Accesses() && c.live.Has(s) && !s.Args[0].Base().Is(kir.PerLane):
			c.accesses = append(c.accesses, laneAccess{s, c.advance, loop})
		case s.Op == kir.Loop && loop == nil:
			inner = s
		}
		c.collect(s.Body, inner)
		c.collect(s.Else, inner)
	}
	c.advance = outer
}

// difference returns lane 0's address in a less that in b. What changes in a point's own loops does not cancel,
// since one lane's access may meet another's in any turn.
func (c *conflicts) difference(a, b laneAccess) Affine {
	var steady, changing Affine
	for i, access := range [...]laneAccess{a, b} {
		for _, t := range c.form(access.Args[0]) {
			t.Factor *= int64(1 - 2*i)
			if t.Unknown != nil && access.loop != nil && t.Unknown.Pin > access.loop.ID {
				changing = append(changing, t)
			} else {
				steady = steady.plus(t)
			}
		}
	}
	return append(steady, changing...)
}

// A distance is that between two accesses of one lane.
type distance struct {
	form        Affine
	step, lanes int64
	sizes       [2]int
}

func (d distance) equal(e distance) bool {
	return d.step == e.step && d.sizes == e.sizes && slices.Equal(d.form, e.form)
}

// isClear reports whether the accesses of different lanes stay apart, whatever integers the unknowns are.
func (d distance) isClear(launch Launch) bool {
	var f formulas
	var known, periods []formula
	for _, t := range d.form {
		if t.Unknown == nil {
			known = append(known, f.coefficient(t))
		} else {
			periods = append(periods, f.coefficient(t))
		}
	}
	step, reach, first, second := d.step, d.step*d.lanes, int64(d.sizes[0]), int64(d.sizes[1])
	test := func(p ParamValues) bool {
		var bytes, period int64
		for _, x := range known {
			bytes += x(p)
		}
		for _, x := range periods {
			period = gcd(period, x(p))
		}
		if period != 0 { // the distance is bytes plus any multiple of it, of which only the least may be within reach
			if bytes = (bytes%period + period) % period; bytes > period/2 {
				bytes -= period
			}
			if period-max(bytes, -bytes) < reach+max(first, second) {
				return false
			}
		}
		for shift := 1 - first; shift < second; shift++ { // those at which the two share a byte
			if gap := shift - bytes; gap != 0 && gap%step == 0 && max(gap, -gap) < reach {
				return false
			}
		}
		return true
	}
	return f.holds(launch, test)
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}
