package launch

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/plan"
	"github.com/grainhpc/grain/internal/run/record"
	"github.com/grainhpc/grain/internal/run/wavefront"
)

// This file is how a schedule lets a recording tile a launch with its neighbours. All of it is about the latest launch of the batch.

// A Reach is where an access of a body goes in a view.
type Reach = plan.Reach

func (b *Batch) latest() *step { return &b.steps[len(b.steps)-1] }

// WantsBands reports whether the launch is recorded and cannot fail, on a machine that can run the bands of several launches together.
func (b *Batch) WantsBands() bool {
	return b.recorded != nil && record.Tiles(b.info) && !b.latest().launch.CanFail()
}

// HasBands reports whether an earlier launch of the recording has any. A small one, such as that of a boundary, would otherwise part it from the next.
func (b *Batch) HasBands() bool { return b.recorded.HasBands() }

// Reaches returns those of the launch, whose kernel calls the body at each point, or else why they are not known.
func (b *Batch) Reaches(body *Body) (all []Reach, obstacle string) {
	return b.latest().launch.Reaches(body)
}

// DeclineBands says why the launch is not cut into any.
func (b *Batch) DeclineBands(why string) { b.latest().bands.Obstacle = why }

// RunInBands gives the launch another form, in which each group is a band or a strip. It is otherwise as [Run].
func RunInBands[K machine.Kernel](b *Batch, label string, body *Body, k *K, cut wavefront.Launch) error {
	b.nextBinding().Cached = true
	binding, err := prepare(b, label, body, k, backend.Grid{Groups: cut.Groups(), Threads: 1})
	if err != nil {
		return err
	}
	b.latest().bands, b.launches = record.Bands{Launch: binding, Whole: b.latest().launch, Cut: cut}, b.launches+1
	return nil
}
