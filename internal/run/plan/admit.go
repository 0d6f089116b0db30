package plan

import (
	"fmt"
	"slices"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/specialize"
	"github.com/grainhpc/grain/internal/run/capture"
)

// maxOperations is the size past which a kernel is refused.
const maxOperations = 100_000

// admit refuses what only the whole of a body or a kernel shows.
func (c *compiler) admit(f *kir.Func, a *analysis.Accesses, inputs []capture.Input) (err error) {
	var site *kir.Site // some place in the user's code
	refuse := func(at *kir.Site, what, advice string) {
		if at == nil {
			at = new(kir.Site)
		}
		if err == nil {
			err = specialize.Refuse(at.Frame, what, advice)
		}
	}
	f.Body.Walk(func(s *kir.Value) {
		if site == nil && s.Site != nil && len(specialize.Refuse(s.Site.Frame, "", "").Chain) > 0 {
			site = s.Site
		}
		if slices.ContainsFunc(a.Writes[s], func(i int) bool { return inputs[i].Kind.ReadOnly() }) {
			refuse(s.Site, specialize.AssignsCapture, specialize.AssignsCaptureAdvice)
		}
	})
	for _, s := range a.Foreign {
		if s.Op == kir.Store {
			refuse(s.Site, "a store of a pointer, slice, view, func, interface or string outside its own variables", "store an index")
		} else {
			refuse(s.Site, "a func, interface, string or unsafe.Pointer read from a captured slice or array that is long, nested or written",
				"keep at most 64 of them in a slice of their own")
		}
	}
	if operations := f.Size(); operations > maxOperations {
		refuse(site, fmt.Sprintf("%d operations once its calls are inlined, past the limit of %d", operations, maxOperations),
			"call large functions from a loop, or split the kernel")
	}
	if a.LocalBytes > c.Target.MaxLocalBytes {
		refuse(site, fmt.Sprintf("%d bytes of local arrays, past the limit of %d", a.LocalBytes, c.Target.MaxLocalBytes), "keep them in a view or in scratch")
	}
	return err
}
