package launch

import (
	"slices"

	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/fault"
	"github.com/grainhpc/grain/internal/run/memory"
)

// A Diversion is host memory in which kernels leave updates of a view, its target, as a scatter's workers do.
// The pattern that made the updates ends by merging them, so the target is current whenever anything else can see it.
type Diversion struct {
	Target strided.Window
	// Merge launches what moves the updates to the target. Discard drops them, after a failure.
	Merge   func(*Stream) error
	Discard func()
	// Refusal is why the work of another stream fails. So no two kernels make updates at once.
	Refusal string

	stream *Stream
	use    Use // of the target
}

// Divert makes b, a new block, the memory of d, for the kernels of s.
func (s *Stream) Divert(b *memory.Block, d Diversion) {
	d.use = Use{SpanOf(d.Target), d.Target.Gaps(), true, true}
	d.stream, b.Watcher = s, &d
}

func (d *Diversion) touch(s *Stream, b *memory.Block, _ bool) error {
	if s != d.stream {
		return &fault.Error{View: b.Label, Reason: d.Refusal}
	}
	return d.Target.Block.Check(s.arena)
}

func (d *Diversion) standsFor(Use) Use { return d.use }

// noteDiversions adds those that the bound kernel writes to the ones that its pattern has to merge.
func (s *Stream) noteDiversions() {
	for i := range s.regions {
		if r := &s.regions[i]; r.Block != nil && r.Block.Watcher != nil && r.use().Writes {
			if d, ok := r.Block.Watcher.(*Diversion); ok && !slices.Contains(s.diversions, d) {
				s.diversions = append(s.diversions, d)
			}
		}
	}
}

// complete calls launch, and merges the updates that its kernels have diverted.
func (s *Stream) complete(launch func(*Stream) error) error {
	err := launch(s)
	for _, d := range s.diversions {
		if err == nil {
			err = d.Merge(s)
		}
		if err != nil && d.stream == s {
			d.Discard()
		}
	}
	clear(s.diversions)
	s.diversions = s.diversions[:0]
	return err
}
