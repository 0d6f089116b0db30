package plan

import (
	"slices"
	"sync"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/run/capture"
)

// A survey finds where the accesses of a body go. Only recordings ask, so it is made when the first does.
type survey struct {
	mu       sync.Mutex
	surveyor *analysis.Surveyor
	inputs   programInputs
	results  analysis.Results
}

// A Reach is where an access goes in a view.
type Reach struct {
	analysis.Reach
	View    capture.Span
	Pitches []int // the view's strides, in bytes
}

// Reaches returns those of a prepared launch whose kernel calls one body, or else why they are not known.
// A view that the rest of the kernel touches, as a reduction does its result, has a reach that is not affine.
// It leaves out the Go memory that the body captures, which a recording copies and never writes.
func (b *Binding) Reaches(in *Inspection) (all []Reach, obstacle string) {
	s := &in.body.survey
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.surveyor == nil {
		s.surveyor = analysis.NewSurveyor(in.body.Bodies[len(in.body.Bodies)-1])
		s.inputs = inputsOf(&s.surveyor.Program, in.body.Inputs)
	}
	if s.surveyor.Obstacle != "" {
		return nil, s.surveyor.Obstacle
	}
	s.results = s.surveyor.Run(s.inputs.read(&in.reading, backend.Grid{}), s.results)
	for _, reach := range s.surveyor.Reaches(s.results) {
		i := slices.IndexFunc(b.Regions, func(r Region) bool { return r.input == reach.Input })
		switch {
		case i < 0 || b.Regions[i].Kind == capture.Working:
			return nil, notPlain
		case b.Regions[i].Kind == capture.ViewData:
			all = append(all, Reach{reach, b.Regions[i].Span, b.Regions[i].Shape.Pitches(b.Regions[i].At)})
		}
	}
	if slices.ContainsFunc(b.Regions, func(r Region) bool { return r.Block != nil && r.Block.Proxy != nil }) {
		return nil, notPlain
	}
	return append(all, b.scheduleReaches()...), ""
}

// scheduleReaches returns the views that a prepared launch touches outside its body.
func (b *Binding) scheduleReaches() (all []Reach) {
	own := b.Plan.scheduleAccesses()
	for _, r := range b.Regions {
		if how := own[r.input]; r.Kind == capture.ViewData && how&(analysis.Read|analysis.Written) != 0 {
			all = append(all, Reach{Reach: analysis.Reach{Input: r.input, Written: how&analysis.Written != 0}, View: r.Span})
		}
	}
	return all
}

const notPlain = "it touches memory that is not a plain view's"

// Streams reports whether the variant writes its large outputs past the cache.
func (v *Variant) Streams() bool { return v.streaming }
