// Package wavefront tiles a sequence of launches on the host, so that what one leaves in the cache is still there for the next.
//
// Kernels are not changed. Each launch is cut into bands, and a band waits for those of earlier launches that touch its addresses.
// A worker takes its part of all the launches of a run at once, as a front in which each launch lags behind those that it waits for.
// That leaves wedges of bands where two parts meet, which run after one barrier.
//
//	launch 2   a a . . . . b b      a and b are two workers' bands, and the dots are a wedge
//	launch 1   a a a . . b b b
//	launch 0   a a a a b b b b
//
// Where bands are so large that the cache would not hold a front for each worker, they are cut into strips, and the workers move one front in lockstep.
package wavefront

import (
	"slices"

	"github.com/grainhpc/grain/internal/backend"
)

// A Machine is what a schedule is made for.
type Machine struct {
	Workers int // one alone promises to run the bands of a launch in order
	Cache   int // the bytes that they can count on together
}

// MostCache bounds the cache that is counted on. Tests lower it, to tile small views.
var MostCache = backend.MostCacheBytes

// MachineOf returns that of a host.
func MachineOf(info *backend.Info) Machine {
	return Machine{info.Units, min(info.CacheBytes, MostCache)}
}

// BandBytes is how much of a view a band should cover: enough to pay for a call, and little enough that many fit in a core's cache.
func (m Machine) BandBytes() int { return max(min(m.Cache/1024, 32<<10), 1) }

// Strips returns into how many a band should be cut that covers the given bytes of a view, or 0.
// A worker's part of it must pay for the barrier of a beat, and one worker alone must keep the order of the points.
func (m Machine) Strips(bytes int) int {
	if m.Workers == 1 || bytes < max(4, m.Workers/2)*m.BandBytes() {
		return 0
	}
	// On Zen 3, strips of two to four times BandBytes ran the heat equation of bench/tiling fastest.
	return (bytes-1)/(2*m.Workers*m.BandBytes())*m.Workers + m.Workers
}

// LeastView is the size of the smallest view that is worth cutting a launch for. It would take dozens of smaller ones to fill the cache.
func (m Machine) LeastView() int { return m.Cache / 64 }

// A Run is consecutive launches, and how they go.
type Run struct {
	Launches int

	// Phases follow each other. Each has a list of calls for each worker, in which the launches count from the run's first.
	// If there is no phase, the launches run whole, for the reason in Whole.
	Phases   [][][]backend.Call
	Whole    Reason
	Lockstep bool // the phases are the beats of a front that the workers share

	End          Reason // why the next launch is not part of it
	Moved, Apart int    // estimates of the bytes that pass to and from memory: as a tiled run, and whole
}

// A Reason is a clause about a launch or a run.
type Reason string

const (
	Uncut     Reason = "it is not cut into bands"
	FewBands  Reason = "its outermost loop is too short to share among the threads"
	Sparse    Reason = "it has too little work in each band"
	Far       Reason = "it needs elements that the launches before it reach far from its own points"
	Wedges    Reason = "too much of it would lie where the threads' parts meet"
	Overflows Reason = "the cache would not hold the bands that are in use at once"
	InStrips  Reason = "it is cut into strips, which the launches before it cannot keep step with"
	Longest   Reason = "a run has at most 256 launches"
	Cached    Reason = "the views fit in the cache as it is"
	NoReuse   Reason = "too few bytes would be saved"
)

const (
	mostLaunches = 256
	remembered   = 16 // runs, since time steps repeat
)

// Schedule divides launches into runs. Each is compared only with those of its own run.
func Schedule(launches []Launch, m Machine) (runs []Run) {
	type precedent struct {
		seen []Launch // all that decided the run: its launches, and the next
		run  Run
	}
	var recent []precedent
	f := front{Machine: m}
	for len(launches) > 0 {
		i := slices.IndexFunc(recent, func(p precedent) bool {
			return len(p.seen) <= len(launches) && slices.EqualFunc(p.seen, launches[:len(p.seen)], equal)
		})
		if i < 0 {
			run := f.longestRun(launches)
			recent = append(recent[max(len(recent)-remembered+1, 0):], precedent{launches[:min(run.Launches+1, len(launches))], run})
			i = len(recent) - 1
		}
		runs, launches = append(runs, recent[i].run), launches[recent[i].run.Launches:]
	}
	return runs
}

func equal(a, b Launch) bool {
	return a.Bands == b.Bands && a.Strips == b.Strips && a.Work == b.Work && a.Streams == b.Streams && slices.Equal(a.Footprints, b.Footprints)
}

// longestRun returns the one that starts with the first of some launches.
func (f *front) longestRun(launches []Launch) (run Run) {
	if run.End = f.grow(launches, 0); run.End == InStrips {
		before := len(f.launches)
		if run.End = f.grow(launches, launches[before].Bands); before > 0 && len(f.launches) <= before {
			run.End = f.grow(launches, 0)
		}
	}
	run.Launches = len(f.launches)
	moved, touched := f.traffic.together()
	switch run.Moved, run.Apart = moved, f.traffic.apart; {
	case run.Launches == 0:
		run.Launches, run.Whole, run.End = 1, run.End, ""
	case touched <= f.Cache/2:
		run.Whole = Cached
	case run.Launches == 1 || 5*run.Moved > 4*run.Apart:
		run.Whole = NoReuse
	default:
		run.Phases, run.Lockstep = f.phases(), f.beats > 0
	}
	return run
}
