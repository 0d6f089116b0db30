package launch

import (
	"slices"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/capture"
	"github.com/grainhpc/grain/internal/run/fault"
)

// This file puts what a strict target's checker sees into the user's terms.

// shared reports whether the user's code can write a region, in this launch or another.
func (p *plan) shared(input int) bool {
	kind := p.inputs[input].Kind
	return kind == capture.ViewData || kind == capture.SliceData
}

func sitesOf(checks []*kir.Value) []fault.Place {
	sites := make([]fault.Place, len(checks))
	for i, check := range checks {
		sites[i].File, sites[i].Line = blame(check.Site)
	}
	return sites
}

// Name tells a checker, if the device is one, of a new view.
func (s *Stream) Name(w *strided.Window) {
	if checker, strict := s.arena.Device.(backend.Checker); strict {
		checker.Name(backend.Array{
			Label: w.Block.Label, At: uintptr(w.Data), Size: w.Size,
			Shape: slices.Clone(w.Shape[:w.Rank]), Stride: slices.Clone(w.Stride[:w.Rank]),
		})
	}
}

// described returns the code of the bound kernel, which has been staged, as a checker launches it.
func (s *Stream) described(code backend.Kernel, v *variant, label string) backend.Kernel {
	l := backend.Description{Label: label, Sites: v.sites}
	for _, r := range s.regions {
		if r.kind == capture.SliceData {
			l.Slices = append(l.Slices, backend.Array{At: r.device, Size: r.shape.Size, Shape: []int{r.Len}, Stride: []int{1}})
		}
	}
	return s.arena.Device.(backend.Checker).Describe(code, l)
}

// A strictQueue is a checker's.
type strictQueue interface {
	// Unpromised calls wait, and takes no order between streams from it.
	Unpromised(wait func() error) error
}

// catchUp is drain for a wait that the program was not promised, and that on another device may not happen.
func (s *Stream) catchUp() error {
	if q, strict := s.queue.(strictQueue); strict {
		return q.Unpromised(s.drain)
	}
	return s.drain()
}

// located adds the line of the first access to the refusal of a region, if that has the line of a Free.
func (p *plan) located(refusal error, r *region) error {
	e, ok := refusal.(*fault.Error)
	if !ok || e.Other == (fault.Place{}) {
		return refusal
	}
	p.kernel.Body.Walk(func(s *kir.Value) {
		if e.File == "" && s.Op.Accesses() && s.Site != nil {
			if base := s.Args[0].Base(); base.Op == kir.Param && base.Input() == r.input {
				e.File, e.Line = blame(s.Site)
			}
		}
	})
	return e
}
