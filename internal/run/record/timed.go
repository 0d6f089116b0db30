package record

import (
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/run/plan"
	"github.com/grainhpc/grain/internal/run/stream"
	"github.com/grainhpc/grain/profile"
)

// While a profile is taken, a replay launches its kernels one at a time, so that each has an event under its own name.
// Those that are fused or tiled together stay so, and share one.

// eventOf returns that of a launch which is being recorded, or nil if the space is not observed.
func (r *Recorder) eventOf(b *plan.Binding) *profile.Event {
	if r.stream.Observer == nil {
		return nil
	}
	return new(r.stream.Observer.NextPass(b.Traffic()))
}

// jointEvent returns that of some entries which run as one, and move some bytes. It is nil if they have none.
func jointEvent(entries []entry, bytes int) *profile.Event {
	var names []string
	for _, e := range entries {
		if e.event == nil {
			return nil
		}
		name := e.event.Name
		if e.event.Kind == profile.Copy {
			name = e.label
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return &profile.Event{Kind: profile.Kernel, Name: strings.Join(names, " + "), Bytes: bytes}
}

// A timedGraph is the graph of a profiled recording.
type timedGraph struct {
	backend.Graph
	stream *stream.Stream
	failed *uint32
	parts  []backend.Graph
}

// newTimedGraph is [backend.NewGraph] for the entries of r.
func (r *Recorder) newTimedGraph(s *stream.Stream, failed *uint32) (backend.Graph, error) {
	g := &timedGraph{stream: s, failed: failed}
	steps, err := g.steps(r, "recording", r.entries)
	if err != nil {
		g.Free()
		return nil, err
	}
	g.Graph = backend.NewSequence(s.Queue, steps, failed)
	return g, nil
}

// steps is [Recorder.steps], with a graph of its own for each event.
func (g *timedGraph) steps(r *Recorder, what string, entries []entry) (steps []backend.Step, err error) {
	for run, own := range r.runs(what, entries) {
		if run.Phases != nil {
			var order ordering
			if steps, err = g.add(steps, jointEvent(own, run.Moved), phases(&order, run, own)); err != nil {
				return nil, err
			}
			continue
		}
		for _, e := range own {
			if e.loop != nil {
				loop := &backend.Loop{Turns: e.loop.turns, Stop: e.loop.stop}
				loop.Body, err = g.steps(r, "loop", e.loop.body)
				steps = append(steps, backend.Step{Loop: loop})
			} else {
				steps, err = g.add(steps, e.event, []backend.Step{e.Step})
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return steps, nil
}

// add appends a step that runs some others as one event, which may be nil.
func (g *timedGraph) add(steps []backend.Step, event *profile.Event, inner []backend.Step) ([]backend.Step, error) {
	graph := backend.NewSequence(g.stream.Queue, inner, g.failed) // a device launches a kernel sooner than a graph of one
	if g.stream.Info.Host {
		var err error
		if graph, err = backend.NewGraph(g.stream.Queue, inner, g.failed); err != nil {
			return nil, err
		}
	}
	g.parts = append(g.parts, graph)
	return append(steps, backend.Step{Graph: timedPart{graph, g, event}}), nil
}

func (g *timedGraph) Free() {
	for _, part := range g.parts {
		part.Free()
	}
}

type timedPart struct {
	backend.Graph
	whole *timedGraph
	event *profile.Event
}

func (p timedPart) Launch() error {
	s := p.whole.stream
	if s.Info.Host && *p.whole.failed != 0 { // a device's kernels skip themselves
		return nil
	}
	if p.event != nil {
		defer s.Observer.Queued(*p.event).End()
	}
	return p.Graph.Launch()
}
