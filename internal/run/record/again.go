package record

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/run/plan"
)

// encodeAgain returns the step of a second form of a launch that has just been encoded. The two share one copy of what they captured.
func (r *Recorder) encodeAgain(b, first *plan.Binding) (backend.Step, error) {
	if b.Plan != first.Plan { // their regions need not correspond
		return r.encode(b)
	}
	for i := range b.Regions {
		b.Regions[i].Device = first.Regions[i].Device
	}
	code, args, err := r.encoder.Encode(b, false)
	if err != nil {
		return backend.Step{}, err
	}
	*plan.Header(args) = gen.Header{}
	r.variants = append(r.variants, b.Variant)
	return backend.Step{Kernel: code, Grid: b.Grid, Args: cloneAligned(args)}, nil
}
