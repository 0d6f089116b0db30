package wavefront

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/grainhpc/grain/internal/backend"
)

// inStrips cuts the bands of some launches, whose footprints come from rows. One of three rows becomes a stencil's:
// a strip of the first row and of the last, and a little more than a strip of the middle one.
func inStrips(launches []Launch, strips int) []Launch {
	for i := range launches {
		l, across := &launches[i], row/strips
		var all []Footprint
		for _, f := range l.Footprints {
			for lo := f.First.Lo; lo < f.First.Hi; lo += row {
				halo, own := 0, f
				if f.First.Hi-f.First.Lo == 3*row && lo == f.First.Lo+row {
					halo = 1
				}
				own.First, own.Strip, own.Across = Interval{lo, lo + row}, Interval{lo - halo, lo + across + halo}, across
				all = append(all, own)
			}
		}
		l.Strips, l.Footprints = strips, all
	}
	return launches
}

func TestWorkersShareOneFront(t *testing.T) {
	const steps, bands, workers = 8, 40, 4
	m := Machine{Workers: workers, Cache: 50 * row}
	if run := Schedule(stencils(steps, bands), m)[0]; run.Launches == steps {
		t.Fatal("the cache holds a front for each worker, so strips are not needed")
	}
	launches := inStrips(stencils(steps, bands), 2*workers)
	runs := Schedule(launches, m)
	if len(runs) != 1 || !runs[0].Lockstep || len(runs[0].Phases) != bands+steps-1 {
		t.Fatalf("got %d runs, the first of %d phases, want one in which each step lags by a beat", len(runs), len(runs[0].Phases))
	}
	verify(t, launches, runs[0], m)
	const beat = 20
	for worker, got := range runs[0].Phases[beat] {
		var want []backend.Call
		for strip := 2 * worker; strip < 2*worker+2; strip++ {
			for step := range steps {
				want = append(want, backend.Call{Launch: int32(step), Group: int32((beat-step)*2*workers + strip)})
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("worker %d makes the calls %v, want %v", worker, got, want)
		}
	}
}

func TestRandomStripsKeepTheirOrder(t *testing.T) {
	r, tiled := rand.New(rand.NewPCG(3, 3)), 0
	for range 150 {
		const height = 24
		m, launches := Machine{Workers: 2 + r.IntN(3), Cache: 2 * height * row}, make([]Launch, 2+r.IntN(8))
		for i := range launches {
			l := &launches[i]
			l.Bands = []int{height, height, height, height - 1, 1}[r.IntN(5)]
			l.Work = l.Bands * row
			for k := range 1 + r.IntN(3) {
				from := r.IntN(2)
				l.Footprints = append(l.Footprints, rows(r.IntN(2), l.Bands, from, from+1+2*r.IntN(2), 1, k == 0))
			}
			if r.IntN(5) > 0 {
				inStrips(launches[i:i+1], []int{4, 4, 5, 8}[r.IntN(4)])
				continue
			}
			for k := range l.Footprints { // the bands are quarters of rows
				f := &l.Footprints[k]
				f.First.Hi, f.Step = f.First.Hi-3*row/4, row/4
			}
			l.Bands *= 4
		}
		for _, run := range Schedule(launches, m) {
			if run.Phases != nil {
				verify(t, launches, run, m)
			}
			if run.Lockstep {
				tiled++
			}
			launches = launches[run.Launches:]
		}
	}
	if tiled < 50 {
		t.Errorf("only %d runs were in lockstep", tiled)
	}
}
