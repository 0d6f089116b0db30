package wavefront

import (
	"cmp"
	"maps"
	"slices"

	"github.com/grainhpc/grain/internal/backend"
)

// A front is a run that is growing. It places each band of each launch.
type front struct {
	Machine
	launches []placed
	bands    []band
	traffic  traffic

	wideWork, thinWork float64
}

// A placed launch has its bands among the front's, from first on.
type placed struct {
	*Launch
	first int
}

// A band is a call, and when it is made.
type band struct {
	backend.Call
	// time is how far through the range the front has gone when the band runs. No band is earlier than one that it waits for.
	time   int32
	worker int32
	// wedge is outside for a band that waits only for its own worker's that are outside too.
	// Otherwise it is the index of a band of the same wedge, which leads to one that has its own index.
	wedge int32
}

const (
	outside = -1
	endTime = 1 << 24

	// farthest bounds the bands of one launch that a band may wait for, because of one access.
	farthest = 64
	// A launch is wide if it has this many bands for each worker. Any other is thin, as a boundary's is, and may be left to one worker.
	wideBands = 4
	// mostThin bounds the time of a run's thin launches, as a share of that of its wide ones.
	mostThin = 1.0 / 8
	// stencilBands is how many bands of each view the cache must hold, however little the launches lag.
	stencilBands = 3
)

// add takes one more launch, or returns why it cannot.
func (f *front) add(l *Launch) Reason {
	wide := l.Bands >= wideBands*f.Workers
	switch {
	case l.Bands == 0:
		return Uncut
	case len(f.launches) == mostLaunches:
		return Longest
	case !wide && (f.thinWork+float64(l.Work))*float64(f.Workers) > mostThin*f.wideWork:
		return FewBands
	}
	bands, joins, ok := f.place(l, wide)
	if !ok {
		return Far
	}
	grown := traffic{f.traffic.apart, maps.Clone(f.traffic.views)}
	grown.add(l)
	if wide && len(f.launches) > 0 {
		if why := f.judge(bands, &grown); why != "" {
			return why
		}
	}
	f.launches, f.bands, f.traffic = append(f.launches, placed{l, len(f.bands)}), append(f.bands, bands...), grown
	if wide {
		f.wideWork += float64(l.Work)
	} else {
		f.thinWork += float64(l.Work)
	}
	for _, pair := range joins {
		a, b := f.root(pair[0]), f.root(pair[1])
		f.bands[max(a, b)].wedge = min(a, b)
	}
	return ""
}

// place returns the bands of a launch that follows the front's, and the pairs of bands that must be in one wedge.
// It fails if a band would wait for too many.
func (f *front) place(l *Launch, wide bool) (bands []band, joins [][2]int32, ok bool) {
	bands = make([]band, l.Bands)
	for g := range bands {
		bands[g] = band{Call: backend.Call{Launch: int32(len(f.launches)), Group: int32(g)}, worker: int32(g * f.Workers / l.Bands), wedge: outside}
		if wide {
			bands[g].time = timeOf(g, l.Bands)
		}
	}
	for _, earlier := range f.launches {
		for theirs, own := range earlier.conflicts(l) {
			for g := range bands {
				awaited := theirs.touching(own.of(g), earlier.Bands)
				if awaited.Hi-awaited.Lo > farthest {
					return nil, nil, false
				}
				for i := earlier.first + awaited.Lo; i < earlier.first+awaited.Hi; i++ {
					b, other, index := &bands[g], &f.bands[i], int32(len(f.bands)+g)
					if b.time = max(b.time, other.time); other.wedge != outside || other.worker != b.worker {
						b.wedge = index
					}
					if other.wedge != outside {
						joins = append(joins, [2]int32{int32(i), index})
					}
				}
			}
		}
	}
	for g := 1; g < len(bands) && f.Workers == 1; g++ {
		bands[g].time = max(bands[g].time, bands[g-1].time)
	}
	return bands, joins, true
}

// conflicts yields the pairs of footprints by which a later launch may have to wait for l.
func (l *Launch) conflicts(later *Launch) func(yield func(earlier, later *Footprint) bool) {
	return func(yield func(earlier, later *Footprint) bool) {
		for i := range l.Footprints {
			for j := range later.Footprints {
				if a, b := &l.Footprints[i], &later.Footprints[j]; a.conflicts(b) && !yield(a, b) {
					return
				}
			}
		}
	}
}

// timeOf returns that of a band which waits for nothing.
func timeOf(band, bands int) int32 { return int32((band + 1) * endTime / bands) }

// judge returns why the bands of a wide launch would spoil the run, or nothing.
func (f *front) judge(bands []band, with *traffic) Reason {
	inWedges, lag := 0, 0
	for g, b := range bands {
		if b.wedge != outside {
			inWedges++
		} else {
			lag += int(b.time - timeOf(g, len(bands)))
		}
	}
	// There is one wedge fewer than there are workers, so the fewer those are, the more of them wait meanwhile.
	if 16*inWedges > min(f.Workers, 8)*len(bands) {
		return Wedges
	}
	_, touched := with.together()
	share := max(float64(lag)/float64(len(bands)-inWedges)/endTime, stencilBands/float64(len(bands)))
	if share*float64(touched) > float64(f.Cache/(2*f.Workers)) {
		return Overflows
	}
	return ""
}

// root returns the first band of a wedge, given any.
func (f *front) root(i int32) int32 {
	for f.bands[i].wedge != i {
		f.bands[i].wedge = f.bands[f.bands[i].wedge].wedge
		i = f.bands[i].wedge
	}
	return i
}

// phases returns the calls outside the wedges, and then those in them, if there are any. A wedge goes to the worker of its first band.
func (f *front) phases() [][][]backend.Call {
	for i, b := range f.bands {
		if b.wedge != outside {
			f.bands[i].worker = f.bands[f.root(int32(i))].worker
		}
	}
	slices.SortFunc(f.bands, func(a, b band) int { return cmp.Or(int(a.time-b.time), int(a.Launch-b.Launch), int(a.Group-b.Group)) })
	phases := [][][]backend.Call{make([][]backend.Call, f.Workers), make([][]backend.Call, f.Workers)}
	used := 1
	for _, b := range f.bands {
		lists := phases[0]
		if b.wedge != outside {
			lists, used = phases[1], 2
		}
		lists[b.worker] = append(lists[b.worker], b.Call)
	}
	return phases[:used]
}
