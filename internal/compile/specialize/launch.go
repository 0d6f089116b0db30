package specialize

import (
	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/run/capture"
)

// A Result is an [analysis.Launch]: the passes add their questions to those of the specialiser.

// Overlap reports whether two of the Inputs may share memory.
func (r *Result) Overlap(x, y int) bool {
	if r.Inputs[x].Indirect || !r.Inputs[y].Indirect && y < x {
		x, y = y, x
	}
	a, b := r.Inputs[x], r.Inputs[y]
	switch {
	case x == y || a.Indirect:
		return true
	case a.Kind == capture.Working || b.Kind == capture.Working:
		return false
	}
	overlap, asked := r.overlaps[[2]int{x, y}]
	if !asked {
		probe := &capture.Probe{Ranges: []capture.Input{a}, Writes: []capture.Write{{Input: b, Written: true}}}
		if b.Indirect {
			probe.Writes, probe.Reached = nil, make([]bool, len(r.Inputs))
			probe.Reached[y] = true
			for _, holder := range r.Inputs {
				if !holder.Indirect && len(holder.Refs) > 0 {
					probe.Writes = append(probe.Writes, capture.Write{Input: holder})
				}
			}
		}
		answer, _ := r.Reader.Ask(capture.Step{Ask: capture.Computed, Test: probe})
		overlap = answer != 0
		r.overlaps[[2]int{x, y}] = overlap
	}
	return overlap
}

// Holds returns what test gives for the values of some Params.
func (r *Result) Holds(params []*kir.Value, test func(analysis.ParamValues) bool) bool {
	t := &paramTest{test: test}
	for _, p := range params {
		t.inputs, t.types = append(t.inputs, r.Inputs[p.Input()]), append(t.types, p.Type)
	}
	answer, _ := r.Reader.Ask(capture.Step{Ask: capture.Computed, Test: t})
	return answer != 0
}

type paramTest struct {
	inputs []capture.Input
	types  []kir.Type
	test   func(analysis.ParamValues) bool
}

func (t *paramTest) Answer(slots capture.Slots) uint64 {
	var values analysis.ParamValues
	for i := range t.inputs {
		if in := &t.inputs[i]; t.types[i] == kir.Ptr {
			values[i] = int64(uintptr(in.Span(slots.Address(in.At), false).Data))
		} else {
			values[i] = t.types[i].Wrap(int64(capture.Word(slots.Address(in.At), in.Size)))
		}
	}
	if t.test(values) {
		return 1
	}
	return 0
}
