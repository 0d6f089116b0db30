package launch

import (
	"fmt"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/bake"
	"github.com/grainhpc/grain/internal/run/fault"
)

// shadowing is the part of a batch that is set if it plans for a [bake.Shadow].
type shadowing struct {
	shadow   *bake.Shadow
	original *Batch // the one that runs
	refusal  error  // why its latest kernel did not compile
}

func newShadowBatch(original *Batch, s bake.Shadow) *Batch {
	d := s.Arena.Device
	return &Batch{
		launcher: original.launcher, arena: s.Arena, cache: s.Cache, info: d.Info(), memory: dryMemory{d},
		shadowing: shadowing{shadow: &s, original: original},
	}
}

// planShadows plans the pattern for each shadow of b, given the result of planning it for b, and returns the pattern's error.
// A shadow's own limits do not count: only a kernel that fails to compile there is an error.
func (b *Batch) planShadows(schedule func(*Batch) error, planned error) error {
	failed := fault.ReportOf(planned) != nil // a kernel that fails must be baked like any other
	for _, s := range b.shadows {
		if planned != nil && !(failed && s.shadow.Bakes()) {
			continue
		}
		s.refusal = nil
		err := s.plan(schedule)
		if s.reset(); err != nil && s.refusal != nil {
			return fmt.Errorf("compiling for %s: %w", s.info.Model, s.refusal)
		}
	}
	return planned
}

// refused notes that a step of compilation has failed, and returns its error.
func (b *Batch) refused(err error) error {
	if b.shadow != nil {
		b.refusal = err
	}
	return err
}

// dryMemory is the working memory of a shadow, whose device gives addresses and allocates nothing.
type dryMemory struct{ device backend.Device }

func (d dryMemory) Workspace(n int, _ bool) (machine.Address, error) {
	p, err := d.device.Alloc(n)
	return machine.Address{P: p}, err
}

func (d dryMemory) Counters(n int, planned bool) (machine.Address, error) {
	return d.Workspace(n, planned)
}
