package wavefront

// This file places the groups of a run whose bands are too large for each worker to have a front of its own, as the planes of a cube are.
// The workers share one front, and each has the same strips of every band. They move it by a band in each beat, with a barrier
// between two beats, and a group that waits for another worker's runs in a later beat than that.
//
//	strip 1   . . . b b b      a and b are what two workers do in one beat:
//	strip 0   . . . a a a      a band of each of three launches
//	launch          2 1 0
//
// In a beat a worker takes one strip through all the launches before it starts the next, so its own cache has what they pass on.

// A time is a beat and then a tick, which is how far the worker has gone through its strips.
const tickBits = 8

func (g *group) beat() int32 { return g.time >> tickBits }

// startInLockstep is [front.start]. The bands of a launch that has no strips are dealt as if those of each beat were the strips of one.
func (f *front) startInLockstep(l *Launch, g int) (time int32, worker int16) {
	beat, place, places := g*f.beats/l.Bands, g*f.beats%l.Bands, l.Bands
	if l.Strips > 0 {
		beat, place, places = g/l.Strips*f.beats/l.Bands, g%l.Strips, l.Strips
	}
	across := place * f.Workers << tickBits / places
	return int32(beat<<tickBits + across%(1<<tickBits)), int16(across >> tickBits)
}

// awaitInLockstep makes a group wait for those of an earlier launch that touch some addresses through a footprint, in the given bands.
func (f *front) awaitInLockstep(g *group, earlier *placed, theirs *Footprint, at, bands Interval) {
	for band := bands.Lo; band < bands.Hi; band++ {
		awaited := Interval{band, band + 1}
		if earlier.strips > 0 {
			awaited = theirs.inside(band).touching(at, earlier.strips).Plus(band * earlier.strips)
		}
		for i := awaited.Lo; i < awaited.Hi; i++ {
			other := &f.groups[earlier.first+i]
			if other.worker == g.worker {
				g.delayTo(other.beat())
				g.time = max(g.time, other.time)
			} else {
				g.delayTo(other.beat() + 1)
			}
		}
	}
}

// delayTo moves a group that is in an earlier beat to the given one. Its tick is then its own again, since all that it has waited for is over.
func (g *group) delayTo(beat int32) {
	if beat > g.beat() {
		g.time = beat<<tickBits + int32(g.tick)
	}
}

// shareInLockstep returns the share of the views that the front uses at once, if l is its last launch.
func (f *front) shareInLockstep(l *Launch, groups []group) float64 {
	lag := 0
	for i := range groups {
		time, _ := f.startInLockstep(l, i)
		lag += int(groups[i].beat() - time>>tickBits)
	}
	return (float64(lag)/float64(len(groups)) + stencilBands) / float64(f.beats)
}
