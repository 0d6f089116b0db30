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

	work, extra float64 // of the launches that lose nothing in bands, and what the others add to it
}

// A placed launch has its bands among the front's, from first on.
type placed struct {
	bands, first int
	open         []Footprint // those that no later launch has covered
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
	// A launch is sparse, as one on a column is, if it has less than an instruction for this many bytes of a band.
	// Its calls then cost callWork each, and its points lose their vectors.
	sparseBytes, callWork, lostLanes = 16, 100, 4
	// mostExtra bounds the time of a run's thin and sparse launches, as a share of that of the others.
	mostExtra = 1.0 / 8
	// stencilBands is how many bands of each view the cache must hold, however little the launches lag.
	stencilBands = 3
)

// add takes one more launch, or returns why it cannot.
func (f *front) add(l *Launch) Reason {
	if l.Bands == 0 {
		return Uncut
	}
	wide, work, extra := l.Bands >= wideBands*f.Workers, float64(l.Work), 0.0
	switch {
	case len(f.launches) == mostLaunches:
		return Longest
	case !wide:
		if work, extra = 0, work*float64(f.Workers); f.extra+extra > mostExtra*f.work {
			return FewBands
		}
	case l.Work/l.Bands < f.BandBytes()/sparseBytes:
		if work, extra = 0, lostLanes*work+callWork*float64(l.Bands); f.extra+extra > mostExtra*f.work {
			return Sparse
		}
	}
	bands, joins, ok := f.place(l, wide)
	if !ok {
		return Far
	}
	grown := traffic{f.traffic.apart, maps.Clone(f.traffic.views)}
	grown.add(l)
	if wide {
		if why := f.judge(bands, &grown); why != "" {
			return why
		}
	}
	f.cover(l)
	f.launches = append(f.launches, placed{l.Bands, len(f.bands), slices.Clone(l.Footprints)})
	f.bands, f.traffic, f.work, f.extra = append(f.bands, bands...), grown, f.work+work, f.extra+extra
	for _, pair := range joins {
		a, b := f.root(pair[0]), f.root(pair[1])
		f.bands[max(a, b)].wedge = min(a, b)
	}
	return ""
}

// cover forgets the footprints that lie, band by band, inside one that l writes. Whatever would wait for them waits for l, which has.
func (f *front) cover(l *Launch) {
	for i := range f.launches {
		if earlier := &f.launches[i]; earlier.bands == l.Bands {
			earlier.open = slices.DeleteFunc(earlier.open, func(old Footprint) bool {
				return slices.ContainsFunc(l.Footprints, func(own Footprint) bool {
					return own.Written && own.Step == old.Step && own.First.Meet(old.First) == old.First && own.All.Meet(old.All) == old.All
				})
			})
		}
	}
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
		for theirs, own := range conflicts(earlier.open, l.Footprints) {
			for g := range bands {
				awaited := theirs.touching(own.of(g), earlier.bands)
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
