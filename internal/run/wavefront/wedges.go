package wavefront

// This file places the bands of a run in which each worker has a contiguous part of every launch, and a front of its own.

const (
	outside = -1
	endTime = 1 << 24

	// A launch is wide if it has this many bands for each worker.
	wideBands = 4
)

// timeOf returns that of a band which waits for nothing.
func timeOf(band, bands int) int32 { return int32((band + 1) * endTime / bands) }

// awaitInWedges makes a band of the launch that is being placed wait for some of the front's. It stays outside the wedges
// if those are its own worker's, and outside too. The pairs that must be in one wedge are appended to joins.
func (f *front) awaitInWedges(b *group, awaited Interval, joins [][2]int32) [][2]int32 {
	index := int32(len(f.groups)) + b.Group
	for i := awaited.Lo; i < awaited.Hi; i++ {
		other := &f.groups[i]
		b.time = max(b.time, other.time)
		if other.wedge != outside || other.worker != b.worker {
			b.wedge = index
		}
		if other.wedge != outside {
			joins = append(joins, [2]int32{int32(i), index})
		}
	}
	return joins
}

// mostlyWedges reports whether too many of a launch's bands are in wedges.
func (f *front) mostlyWedges(bands []group) bool {
	inWedges := 0
	for _, b := range bands {
		if b.wedge != outside {
			inWedges++
		}
	}
	// There is one wedge fewer than there are workers, so the fewer those are, the more of them wait meanwhile.
	return 16*inWedges > min(f.Workers, 8)*len(bands)
}

// shareInWedges returns the share of the views that all the workers' fronts use at once, if l is their last launch.
func (f *front) shareInWedges(l *Launch, bands []group) float64 {
	count, lag := 0, 0
	for g, b := range bands {
		if b.wedge == outside {
			count, lag = count+1, lag+int(b.time-timeOf(g, len(bands)))
		}
	}
	width := 1.0 // of a band's widest footprint, in bands
	for _, p := range l.Footprints {
		if p.Step != 0 {
			width = max(width, float64(p.First.Hi-p.First.Lo)/float64(max(p.Step, -p.Step)))
		}
	}
	return float64(f.Workers) * max(float64(lag)/float64(max(count, 1))/endTime, min(width, stencilBands)/float64(len(bands)))
}

// root returns the first band of a wedge, given any.
func (f *front) root(i int32) int32 {
	for f.groups[i].wedge != i {
		f.groups[i].wedge = f.groups[f.groups[i].wedge].wedge
		i = f.groups[i].wedge
	}
	return i
}
