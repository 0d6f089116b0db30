package wavefront

import (
	"maps"
	"slices"

	"github.com/grainhpc/grain/internal/backend"
)

// A front is a run that is growing. It places each group of each launch.
type front struct {
	Machine
	beats    int // in which the workers cross a range in lockstep, or 0 if they leave wedges
	launches []placed
	groups   []group
	spare    []group // for sorting; like the room of groups, it is kept for the next run
	traffic  traffic

	work, extra float64 // of the launches that lose nothing in bands, and what the others add to it
}

// A placed launch has its groups among the front's, from first on.
type placed struct {
	bands, strips, first int
	wide                 bool
	open                 []Footprint // those that no later launch has covered
}

// A group is a call, and when it is made.
type group struct {
	backend.Call
	// time is how far through the range the front has gone when the group runs. No group is earlier than one that it waits for.
	time   int32
	worker int16
	tick   uint8 // in lockstep, that of the time at which it would run if it waited for nothing
	// wedge is outside for a group that is in none. Otherwise it is the index of a group of the same wedge, which leads to one that has its own index.
	wedge int32
}

const (
	// farthest bounds the bands of one launch that a group may wait for, because of one access.
	farthest = 64
	// A launch is sparse, as one on a column is, if it has less than an instruction for this many bytes of a band.
	// Its calls then cost callWork each, and its points lose their vectors.
	sparseBytes, callWork, lostLanes = 16, 100, 4
	// mostExtra bounds the time of a run's thin and sparse launches, as a share of that of the others.
	mostExtra = 1.0 / 8
	// stencilBands is the most bands of each view that a launch is taken to use at once.
	stencilBands = 3
)

// grow starts a run that has the given beats. It takes launches for as long as it can,
// and returns why it cannot take the next, if there is one.
func (f *front) grow(launches []Launch, beats int) Reason {
	*f = front{Machine: f.Machine, beats: beats, groups: f.groups[:0], spare: f.spare}
	for i := range launches {
		if why := f.add(&launches[i]); why != "" {
			return why
		}
	}
	return ""
}

// add takes one more launch, or returns why it cannot.
func (f *front) add(l *Launch) Reason {
	if l.Bands == 0 {
		return Uncut
	}
	wide, work, extra := f.wide(l), float64(l.Work), 0.0
	switch {
	case len(f.launches) == mostLaunches:
		return Longest
	case l.Strips > 0 && f.beats == 0:
		return InStrips
	case !wide:
		if work, extra = 0, work*float64(f.Workers); f.extra+extra > mostExtra*f.work {
			return FewBands
		}
	case l.Work/l.Groups() < f.BandBytes()/sparseBytes:
		if work, extra = 0, lostLanes*work+callWork*float64(l.Groups()); f.extra+extra > mostExtra*f.work {
			return Sparse
		}
	}
	groups, joins, ok := f.place(l, wide)
	if !ok {
		return Far
	}
	grown := traffic{f.traffic.apart, maps.Clone(f.traffic.views)}
	grown.add(l)
	if wide {
		if why := f.judge(l, groups, &grown); why != "" {
			return why
		}
	}
	first := len(f.groups)
	f.groups, f.traffic, f.work, f.extra = f.groups[:first+len(groups)], grown, f.work+work, f.extra+extra
	for _, pair := range joins {
		a, b := f.root(pair[0]), f.root(pair[1])
		f.groups[max(a, b)].wedge = min(a, b)
	}
	f.cover(l, first)
	f.launches = append(f.launches, placed{l.Bands, l.Strips, first, wide, slices.Clone(l.Footprints)})
	return ""
}

// wide reports whether a launch keeps the workers busy. Any other is thin, as a boundary's is, and may be left to one worker.
func (f *front) wide(l *Launch) bool {
	if f.beats > 0 {
		return 4*l.Groups() >= 3*f.beats*f.Workers
	}
	return l.Bands >= wideBands*f.Workers
}

// cover forgets the footprints that those of l cover, if each group of l runs after the same group of their launch.
// Whatever would wait for them waits for l, whose groups start at first. So a launch is compared with few others, however long the run.
func (f *front) cover(l *Launch, first int) {
	covered := func(old Footprint) bool {
		return slices.ContainsFunc(l.Footprints, func(own Footprint) bool { return own.covers(&old) })
	}
	for i := range f.launches {
		earlier := &f.launches[i]
		follows := earlier.bands == l.Bands && earlier.strips == l.Strips && slices.ContainsFunc(earlier.open, covered)
		for g := 0; follows && g < l.Groups(); g++ {
			follows = f.precedes(int32(earlier.first+g), int32(first+g))
		}
		if follows {
			earlier.open = slices.DeleteFunc(earlier.open, covered)
		}
	}
}

// precedes reports whether a group is sure to have ended when one of a later launch starts.
func (f *front) precedes(i, j int32) bool {
	switch a, b := &f.groups[i], &f.groups[j]; {
	case a.time > b.time:
		return false
	case f.beats > 0:
		return a.worker == b.worker || a.beat() < b.beat()
	case a.wedge == outside:
		return a.worker == b.worker || b.wedge != outside
	default:
		return b.wedge != outside && f.root(i) == f.root(j)
	}
}

// place returns the groups of a launch that follows the front's, and the pairs of groups that must be in one wedge.
// The groups lie in the spare room of the front's. It fails if one would wait for too many.
func (f *front) place(l *Launch, wide bool) (groups []group, joins [][2]int32, ok bool) {
	first, count := len(f.groups), l.Groups()
	if first+count > cap(f.groups) {
		f.groups = slices.Grow(f.groups, max(first, count))
	}
	groups = f.groups[first : first+count]
	for g := range groups {
		groups[g] = group{Call: backend.Call{Launch: int32(len(f.launches)), Group: int32(g)}, worker: int16(g * f.Workers / count), wedge: outside}
		if wide {
			groups[g].time, groups[g].worker = f.start(l, g)
			groups[g].tick = uint8(groups[g].time)
		}
	}
	for _, earlier := range f.launches {
		most := farthest
		if earlier.wide { // waiting for all of it, as for a reduction's result, would make one wedge of all the workers'
			most = min(most, earlier.bands-1)
		}
		for theirs, own := range conflicts(earlier.open, l.Footprints) {
			for g := range groups {
				at := own.ofGroup(g, l.Strips)
				bands := theirs.touching(at, earlier.bands)
				if bands.Hi-bands.Lo > most {
					return nil, nil, false
				}
				if f.beats > 0 {
					f.awaitInLockstep(&groups[g], &earlier, theirs, at, bands)
				} else {
					joins = f.awaitInWedges(&groups[g], bands.Plus(earlier.first), joins)
				}
			}
		}
	}
	for g := 1; g < len(groups) && f.Workers == 1; g++ {
		groups[g].time = max(groups[g].time, groups[g-1].time)
	}
	return groups, joins, true
}

// start returns when and where a group of a wide launch runs if it waits for nothing.
func (f *front) start(l *Launch, g int) (time int32, worker int16) {
	if f.beats > 0 {
		return f.startInLockstep(l, g)
	}
	return timeOf(g, l.Bands), int16(g * f.Workers / l.Bands)
}

// judge returns why the groups of a wide launch would spoil the run, or nothing.
func (f *front) judge(l *Launch, groups []group, with *traffic) Reason {
	var share float64 // of the views, that is in use at once
	if f.beats > 0 {
		share = f.shareInLockstep(l, groups)
	} else if share = f.shareInWedges(l, groups); f.mostlyWedges(groups) {
		return Wedges
	}
	if _, touched := with.together(); share*float64(touched) > float64(f.Cache/2) {
		return Overflows
	}
	return ""
}
