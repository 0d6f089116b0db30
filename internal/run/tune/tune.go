// Package tune improves the shape of a kernel's launches by timing them, where a model cannot tell which is best.
//
// A schedule offers a list of changes to the shape that its model gives, none of which alters a result's bits. Each is tried
// on a few of the program's own launches, in turn with the best shape so far, and is kept if it wins every time.
// No launch is added, and nothing waits for the device.
package tune

import (
	"math/bits"
	"time"

	"github.com/grainhpc/grain/internal/backend"
)

const (
	// price is the device time that a kernel must use before each change is tried. That may take a compilation, of about 0.2 s.
	price = 2 * time.Second
	// untimed is the launches of a kernel before the first is timed, which may pay for cold caches and a slow clock.
	untimed = 3
	// A change is kept if it takes less than margin of the time, in each of that many rounds.
	margin, rounds = 0.97, 3
	// mostSearches bounds the kernels that a tuner remembers.
	mostSearches = 1024
)

// Changes has a bit for each change that is to be made.
type Changes uint32

// Has reports whether change number i is among them.
func (c Changes) Has(i int) bool { return c>>i&1 != 0 }

// A Tuner chooses for the kernels of one queue. It is used by whoever uses that.
type Tuner struct {
	watch    backend.Stopwatch
	searches map[key]*search
	running  Sample // the launch that the stopwatch has, if any
}

// New returns the tuner of a queue.
func New(watch backend.Stopwatch) *Tuner { return &Tuner{watch: watch, searches: map[key]*search{}} }

// Launches whose sizes are within a factor of two share a search, and are compared by their time for a point.
type key struct {
	kernel    uintptr
	magnitude int
}

type search struct {
	best     Changes
	next     int           // the change that is to be tried
	launches int           // since the one before was decided
	shortest time.Duration // of the launches that were timed with the best shape, or 0

	warm     bool    // the next change has been launched once, which loaded its code
	baseline float64 // this round's time for a point with the best shape, or 0
	wins     int
}

func (s *search) hasPaid() bool { return time.Duration(s.launches)*s.shortest >= price }

// A Sample is a launch that a search wants timed. The zero Sample is none.
type Sample struct {
	search  *search
	changes Changes
	points  int
}

// Choose returns which of a kernel's changes to make in a launch over some points. The launch should be queued through [Tuner.Time].
func (t *Tuner) Choose(kernel uintptr, points, changes int) (Changes, Sample) {
	k := key{kernel, bits.Len(uint(points))}
	s := t.searches[k]
	if s == nil {
		if len(t.searches) >= mostSearches {
			clear(t.searches)
		}
		s = new(search)
		t.searches[k] = s
	}
	s.launches++
	wants := func() bool { return s.next < changes && s.launches > untimed && (s.shortest == 0 || s.hasPaid()) }
	if !wants() || !t.collect() || !wants() {
		return s.best, Sample{}
	}
	return s.wanted(), Sample{s, s.wanted(), points}
}

// wanted returns the shape that is to be timed next.
func (s *search) wanted() Changes {
	if s.baseline == 0 {
		return s.best
	}
	return s.best | 1<<s.next
}

// Time calls queue, which queues one launch, and times that if it is a sample that is still wanted.
func (t *Tuner) Time(sample Sample, queue func() error) error {
	if sample.search == nil || t.running.search != nil || sample.changes != sample.search.wanted() {
		return queue()
	}
	if err := t.watch.StartTiming(); err != nil {
		return err
	}
	if err := queue(); err != nil {
		return err
	}
	if err := t.watch.StopTiming(); err != nil {
		return err
	}
	t.running = sample
	return nil
}

// collect takes the time of the running sample if that has ended, and reports whether the stopwatch is free.
func (t *Tuner) collect() bool {
	if t.running.search == nil {
		return true
	}
	took, ended := t.watch.Elapsed()
	if ended {
		t.running.search.record(t.running, max(took, 1))
		t.running = Sample{}
	}
	return ended
}

func (s *search) record(sample Sample, took time.Duration) {
	each := float64(took) / float64(sample.points)
	switch {
	case sample.changes == s.best:
		if s.shortest == 0 { // one launch may have been held up, and so decides nothing
			s.shortest = took
		} else if s.shortest = min(s.shortest, took); s.hasPaid() {
			s.baseline = each
		}
	case !s.warm:
		s.warm, s.baseline = true, 0
	case each >= margin*s.baseline:
		*s = search{best: s.best, next: s.next + 1, shortest: s.shortest}
	case s.wins+1 < rounds:
		s.wins, s.baseline = s.wins+1, 0
	default:
		*s = search{best: sample.changes, next: s.next + 1, shortest: took}
	}
}
