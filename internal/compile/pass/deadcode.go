package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// deadcode removes the statements that no effect depends on, and the variables that a loop never changes.
func deadcode(k *kir.Func, _ *Context) *kir.Func {
	live := analysis.Live(k.Body, nil)
	constant := map[*kir.Value]*kir.Value{}
	for phi, in := range k.Body.Incoming() {
		if len(in) == 2 && in[1] == phi {
			constant[phi] = in[0]
		}
	}
	r := new(kir.Rewriter)
	r.PhiType = func(phi *kir.Value) kir.Type {
		if !live.Has(phi) || constant[phi] != nil {
			return kir.Void
		}
		return phi.Type
	}
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		if first := constant[v]; first != nil {
			return r.Value(first), true
		}
		return nil, !live.Has(v)
	}
	dropped := func(phi *kir.Value) bool { return r.PhiType(phi) == kir.Void }
	return r.RewriteIf(k, func(v *kir.Value) bool { return !live.Has(v) || slices.ContainsFunc(v.Phis, dropped) })
}
