package pass

import (
	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// place is code motion: it gives each pure value the place that [analysis.Place] finds.
// It writes that in the statements of f, which earlier passes have made the variant's own.
func place(f *kir.Func, _ *Context) *kir.Func {
	for s, values := range analysis.Place(f.Body) {
		s.Before = values
	}
	placed := *f
	placed.Placed = true
	return &placed
}
