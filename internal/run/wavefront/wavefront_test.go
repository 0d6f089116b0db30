package wavefront

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/grainhpc/grain/internal/backend"
)

const row = 1000 // bytes, and so a band's of each view

// rows returns the footprint of bands that each touch some rows of a view, which go up by step from one band to the next.
func rows(view, bands, from, to, step int, written bool) Footprint {
	base := (view + 1) << 32
	first := Interval{base + from*row, base + to*row}
	all := Interval{first.Lo + min(step, 0)*row*(bands-1), first.Hi + max(step, 0)*row*(bands-1)}
	return Footprint{First: first, Step: step * row, All: all, Written: written, View: base, Bytes: bands * row}
}

// stencils returns time steps that go back and forth between two views.
func stencils(steps, bands int) (all []Launch) {
	for s := range steps {
		all = append(all, Launch{Bands: bands, Work: bands * row, Footprints: []Footprint{rows(s%2, bands, 0, 3, 1, false), rows(1-s%2, bands, 1, 2, 1, true)}})
	}
	return all
}

func TestTouching(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		const bands = 6
		f := Footprint{First: Interval{50, 51 + r.IntN(12)}, Step: r.IntN(17) - 8, All: Interval{0, 200}}
		lo := r.IntN(120)
		at := Interval{lo, lo + r.IntN(20)}
		got := f.touching(at, bands)
		for band := range bands {
			if want := !f.of(band).Meet(at).empty(); want != (got.Lo <= band && band < got.Hi) && (want || f.Step != 0) {
				t.Fatalf("%+v: the bands %v touch %v, but of band %d that is %t", f, got, at, band, want)
			}
		}
	}
}

// A moment is when a band runs.
type moment struct{ phase, list, turn int }

func (a moment) precedes(b moment) bool {
	return a.phase < b.phase || a.phase == b.phase && a.list == b.list && a.turn < b.turn
}

// verify compares every two bands of a run.
func verify(t *testing.T, launches []Launch, run Run, m Machine) {
	t.Helper()
	when := make([][]moment, run.Launches)
	for i := range when {
		when[i] = make([]moment, launches[i].Groups())
	}
	for p, lists := range run.Phases {
		for l, list := range lists {
			for turn, call := range list {
				if when[call.Launch][call.Group] != (moment{}) {
					t.Fatalf("%v is called twice", call)
				}
				when[call.Launch][call.Group] = moment{p + 1, l, turn}
			}
		}
	}
	for i, moments := range when {
		for g, at := range moments {
			if at == (moment{}) || m.Workers == 1 && g > 0 && !moments[g-1].precedes(at) {
				t.Fatalf("band %d of launch %d is left out, or out of order", g, i)
			}
			for j := range i {
				for theirs, own := range conflicts(launches[j].Footprints, launches[i].Footprints) {
					for h, other := range when[j] {
						if !theirs.ofGroup(h, launches[j].Strips).Meet(own.ofGroup(g, launches[i].Strips)).empty() && !other.precedes(at) {
							t.Fatalf("band %d of launch %d does not wait for band %d of launch %d", g, i, h, j)
						}
					}
				}
			}
		}
	}
}

func TestRandomLaunchesKeepTheirOrder(t *testing.T) {
	r, tiled := rand.New(rand.NewPCG(2, 2)), 0
	for range 150 {
		const height = 120
		m, launches := Machine{Workers: 1 + r.IntN(4), Cache: 2 * height * row}, make([]Launch, 2+r.IntN(10))
		for i := range launches {
			l := &launches[i]
			l.Bands = []int{height, height, height - 1, height / 2, 1}[r.IntN(5)]
			l.Work = l.Bands * row
			for k := range 1 + r.IntN(3) {
				from, step := r.IntN(3), height/l.Bands
				switch r.IntN(20) {
				case 0:
					from, step = height, -step
				case 1:
					from, step = r.IntN(height), 0
				}
				l.Footprints = append(l.Footprints, rows(r.IntN(3), l.Bands, from, from+1+r.IntN(3), step, k == 0))
			}
		}
		for _, run := range Schedule(launches, m) {
			if run.Phases != nil {
				verify(t, launches, run, m)
				tiled++
			}
			launches = launches[run.Launches:]
		}
		if len(launches) > 0 {
			t.Fatalf("%d launches are in no run", len(launches))
		}
	}
	if tiled < 50 {
		t.Errorf("only %d runs were tiled", tiled)
	}
}

func TestTimeStepsAreTiled(t *testing.T) {
	const bands = 400
	m, launches := Machine{Workers: 2, Cache: 100 * row}, stencils(8, bands)
	runs := Schedule(launches, m)
	if len(runs) != 1 || len(runs[0].Phases) != 2 {
		t.Fatalf("got %d runs, the first of %d phases, want one of two", len(runs), len(runs[0].Phases))
	}
	verify(t, launches, runs[0], m)
	// Step s has s bands on each side of the middle in the wedge.
	if got := len(slices.Concat(runs[0].Phases[1]...)); got != 7*8 {
		t.Errorf("the wedge has %d bands, want %d", got, 7*8)
	}
	// The last step starts as soon as the first has done eight bands.
	first := runs[0].Phases[0][0]
	if turn := slices.IndexFunc(first, func(c backend.Call) bool { return c.Launch == 7 }); turn != 8*9/2-1 {
		t.Errorf("the last step starts with call %d, want %d", turn, 8*9/2-1)
	}
}

func TestReasons(t *testing.T) {
	const bands = 400
	m := Machine{Workers: 2, Cache: 100 * row}
	write := func(view int) Launch {
		return Launch{Bands: bands, Work: bands * row, Footprints: []Footprint{rows(view, bands, 0, 1, 1, true)}}
	}
	read := func(f Footprint) Launch { return Launch{Bands: bands, Work: bands * row, Footprints: []Footprint{f}} }
	for _, c := range []struct {
		launches   []Launch
		m          Machine
		whole, end Reason
	}{
		{[]Launch{{}, write(0)}, m, Uncut, ""},
		{[]Launch{{Bands: 3, Work: 1}}, m, FewBands, ""},
		{[]Launch{{Bands: bands, Work: 160_000}, {Bands: 1, Work: 10_000}}, m, Cached, ""},
		{[]Launch{{Bands: bands, Work: 160_000}, {Bands: 1, Work: 10_000}, {Bands: 1, Work: 1}}, m, Cached, FewBands},
		{[]Launch{write(0), read(rows(0, bands, 0, bands, 0, false))}, m, NoReuse, Far},
		{[]Launch{{Bands: 8, Work: 8 * row, Footprints: []Footprint{rows(0, 8, 0, 1, 0, true)}}, read(rows(0, bands, 0, 1, 0, false))}, m, Cached, Far},
		{[]Launch{write(0), read(rows(0, bands, bands-1, bands, -1, false))}, m, NoReuse, Wedges},
		{[]Launch{{Bands: bands, Work: bands}}, m, Sparse, ""},
		{append([]Launch{write(0)}, slices.Repeat([]Launch{{Bands: bands, Work: bands}}, 2)...), m, NoReuse, Sparse},
		{stencils(2, 16), Machine{2, 16 * row}, Overflows, ""},
		{[]Launch{write(0), write(1)}, m, NoReuse, ""},
		{stencils(8, bands), Machine{2, 4 * bands * 2 * row}, Cached, ""},
		{stencils(20, bands), m, "", Overflows},
		{slices.Repeat([]Launch{write(0)}, 300), m, "", Longest},
	} {
		if run := Schedule(c.launches, c.m)[0]; run.Whole != c.whole || run.End != c.end {
			t.Errorf("got %q and %q, want %q and %q", run.Whole, run.End, c.whole, c.end)
		}
	}
}

func TestCoveredFootprintsAreForgotten(t *testing.T) {
	const bands = 400
	f := front{Machine: Machine{Workers: 2, Cache: 100 * row}}
	update := Launch{Bands: bands, Work: bands * row, Footprints: []Footprint{rows(0, bands, 0, 1, 1, false), rows(0, bands, 0, 1, 1, true)}}
	for range 3 {
		if why := f.add(&update); why != "" {
			t.Fatal(why)
		}
	}
	if len(f.launches[0].open)+len(f.launches[1].open) > 0 || len(f.launches[2].open) != 2 {
		t.Errorf("the launches are %+v, of which only the last should be open", f.launches)
	}
}

func TestStencilsAreComparedWithFewOthers(t *testing.T) {
	const steps, bands = 20, 400
	for name, c := range map[string]struct {
		beats    int
		launches []Launch
	}{"wedges": {0, stencils(steps, bands)}, "lockstep": {bands, inStrips(stencils(steps, bands), 4)}} {
		f := front{Machine: Machine{Workers: 2, Cache: bands * row}}
		if why := f.grow(c.launches, c.beats); why != "" {
			t.Fatalf("%s: %s", name, why)
		}
		for i, l := range f.launches[:len(f.launches)-2] {
			if len(l.open) > 0 {
				t.Errorf("%s: launch %d is still open", name, i)
			}
		}
	}
}

func TestRepeatedRunsShareTheirCalls(t *testing.T) {
	runs := Schedule(stencils(100_000, 400), Machine{Workers: 2, Cache: 100 * row})
	distinct := map[*backend.Call]bool{}
	for _, run := range runs {
		if run.Phases != nil {
			distinct[&run.Phases[0][0][0]] = true
		}
	}
	if len(distinct) == 0 || len(distinct) > 3 {
		t.Errorf("%d runs have %d schedules, want one for each view that they start from, and one for the last", len(runs), len(distinct))
	}
}
