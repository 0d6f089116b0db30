package wavefront

import "iter"

// A Launch is one whose range has been cut into bands along its outermost loop. A large band may be cut into strips along the next.
// Each band, or each strip if there are any, is a group. The groups can run in any order, and side by side.
type Launch struct {
	Bands      int // 0 if it cannot be cut
	Strips     int // in each band, or 0
	Footprints []Footprint
	Work       int  // a rough count of its instructions
	Streams    bool // when it runs whole, it writes what it does not read past the cache
}

// Groups returns the number of calls that run the launch.
func (l *Launch) Groups() int { return l.Bands * max(l.Strips, 1) }

// A Footprint has the addresses of some of a launch's accesses.
type Footprint struct {
	First   Interval // of band 0
	Step    int      // from one band to the next
	All     Interval // of all bands, of which the last may be short
	Written bool

	// These are only for a launch that has strips.
	Strip  Interval // of the first strip of band 0
	Across int      // from one strip to the next

	// These are only for judging whether tiling pays.
	View  int // the address of the view
	Bytes int // in the lines of the cache that are touched
}

// An Interval is the numbers from Lo up to Hi.
type Interval struct{ Lo, Hi int }

// Meet returns the numbers that are in both.
func (a Interval) Meet(b Interval) Interval { return Interval{max(a.Lo, b.Lo), min(a.Hi, b.Hi)} }

// Hull returns the shortest interval that has both.
func (a Interval) Hull(b Interval) Interval { return Interval{min(a.Lo, b.Lo), max(a.Hi, b.Hi)} }

// Plus returns the interval moved up by x.
func (a Interval) Plus(x int) Interval { return Interval{a.Lo + x, a.Hi + x} }

func (a Interval) has(b Interval) bool { return a.Meet(b) == b }

func (a Interval) empty() bool { return a.Lo >= a.Hi }

// conflicts yields the pairs of footprints by which a later launch may have to wait for an earlier one.
func conflicts(earlier, later []Footprint) iter.Seq2[*Footprint, *Footprint] {
	return func(yield func(a, b *Footprint) bool) {
		for i := range earlier {
			for j := range later {
				if a, b := &earlier[i], &later[j]; (a.Written || b.Written) && !a.All.Meet(b.All).empty() && !yield(a, b) {
					return
				}
			}
		}
	}
}

// of returns the addresses of a band.
func (f *Footprint) of(band int) Interval { return f.First.Plus(band * f.Step).Meet(f.All) }

// inside returns the footprint of one band, whose strips take the place of bands.
func (f *Footprint) inside(band int) *Footprint {
	return &Footprint{First: f.Strip.Plus(band * f.Step), Step: f.Across, All: f.of(band)}
}

// ofGroup returns the addresses of a group of a launch that has the given strips in each band.
func (f *Footprint) ofGroup(group, strips int) Interval {
	if strips == 0 {
		return f.of(group)
	}
	return f.inside(group / strips).of(group % strips)
}

// covers reports whether, group by group, whatever conflicts with g conflicts with f.
func (f *Footprint) covers(g *Footprint) bool {
	return (f.Written || !g.Written) && f.Step == g.Step && f.Across == g.Across && f.All.has(g.All) && f.First.has(g.First) && f.Strip.has(g.Strip)
}

// touching returns which of a launch's bands touch some addresses.
func (f *Footprint) touching(at Interval, bands int) Interval {
	at = at.Meet(f.All)
	below, above := at.Lo-f.First.Hi, at.Hi-f.First.Lo // a band's distance from the first lies strictly between these
	switch {
	case at.empty():
		return Interval{}
	case f.Step > 0:
		return Interval{floorDiv(below, f.Step) + 1, floorDiv(above-1, f.Step) + 1}.Meet(Interval{0, bands})
	case f.Step < 0:
		return Interval{floorDiv(-above, -f.Step) + 1, floorDiv(-below-1, -f.Step) + 1}.Meet(Interval{0, bands})
	}
	return Interval{0, bands}
}

// floorDiv divides by a positive number.
func floorDiv(x, by int) int {
	if x < 0 {
		x -= by - 1
	}
	return x / by
}
