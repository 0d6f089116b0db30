package record

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/run/plan"
	"github.com/grainhpc/grain/internal/run/wavefront"
)

// Tiles reports whether the recordings of a device tile their launches together.
func Tiles(info *backend.Info) bool {
	return info.Target.HasWorkers() && info.Target.Compiled() && !info.Target.Strict
}

// Bands is the form of a launch in which each group is a band, or else why it has none.
type Bands struct {
	Launch   *plan.Binding
	Whole    *plan.Binding // the usual form
	Cut      wavefront.Launch
	Obstacle string
}

// An entry is a launch, a clearing or a loop, as it has been recorded.
type entry struct {
	backend.Step
	label   string
	number  int // among the fallible launches, from 1, or else 0
	touches []touch
	loop    *loop

	inBands  backend.Step
	cut      wavefront.Launch
	obstacle string // to its having bands
}

// addBands gives the latest entry its other form.
func (r *Recorder) addBands(bands Bands, streams bool) error {
	e, b := &r.entries[len(r.entries)-1], bands.Launch
	switch {
	case e.number != 0 || b != nil && b.CanFail():
		e.obstacle = "it has a check that was not proved away"
	case b == nil:
		e.obstacle = cmp.Or(bands.Obstacle, "it is not a For or a ReduceInto over a range")
	default:
		var err error
		e.inBands, err = r.encodeAgain(b, bands.Whole)
		e.cut, r.hasBands = bands.Cut, true
		e.cut.Streams = streams
		return err
	}
	return nil
}

// steps returns those that run the entries, in order or else to the same effect. An explanation says that they are those of what.
func (r *Recorder) steps(what string, entries []entry) (steps []backend.Step) {
	var order ordering
	add := func(step backend.Step, touches []touch, barrier bool) {
		step.After = order.add(touches, barrier)
		steps = append(steps, step)
	}
	for _, run := range r.runs(what, entries) {
		own := entries[:run.Launches]
		entries = entries[run.Launches:]
		if run.Phases == nil {
			for _, e := range own {
				if e.loop != nil {
					e.Step = r.loopStep(e.loop)
				}
				// A step that can fail runs alone, so that its failure finds all before it done and none after it started.
				add(e.Step, e.touches, e.number != 0 || e.loop != nil)
			}
			continue
		}
		launches := make([]backend.Step, len(own))
		for i, e := range own {
			launches[i] = e.inBands
		}
		for _, lists := range run.Phases {
			add(backend.Step{Tasks: &backend.Tasks{Launches: launches, Lists: lists}}, nil, true)
		}
	}
	return steps
}

func (r *Recorder) runs(what string, entries []entry) []wavefront.Run {
	if !Tiles(r.stream.Info) {
		return []wavefront.Run{{Launches: len(entries)}}
	}
	launches := make([]wavefront.Launch, len(entries))
	for i, e := range entries {
		launches[i] = e.cut
	}
	runs := wavefront.Schedule(launches, wavefront.MachineOf(r.stream.Info))
	if plan.Explaining() {
		fmt.Fprintln(os.Stderr, explain(what, entries, runs))
	}
	return runs
}

// explain says which entries are tiled together, and why the others are not.
func explain(what string, entries []entry, runs []wavefront.Run) string {
	var out strings.Builder
	fmt.Fprintf(&out, "=== %s of %d launches\n", what, len(entries))
	first := 0
	for _, run := range runs {
		var labels []string
		for _, e := range entries[first:][:run.Launches] {
			if label := fmt.Sprintf("%q", e.label); !slices.Contains(labels, label) {
				labels = append(labels, label)
			}
		}
		if run.Launches > 1 {
			fmt.Fprintf(&out, "%d to ", first+1)
		}
		fmt.Fprintf(&out, "%d (%s): ", first+run.Launches, strings.Join(labels, ", "))
		switch {
		case run.Phases != nil:
			fmt.Fprintf(&out, "tiled together, to move about %.1f MB in place of %.1f", float64(run.Moved)/1e6, float64(run.Apart)/1e6)
			if run.Lockstep {
				out.WriteString(", with a strip of each plane for each thread")
			}
		case run.Whole == wavefront.Uncut:
			fmt.Fprintf(&out, "not tiled, since %s", entries[first].obstacle)
		default:
			fmt.Fprintf(&out, "not tiled, since %s", run.Whole)
		}
		if run.End != "" && run.End != wavefront.Uncut {
			fmt.Fprintf(&out, "; the next cannot join, since %s", run.End)
		}
		out.WriteByte('\n')
		first += run.Launches
	}
	return out.String()
}
