package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// sincos computes the sine and the cosine of one angle together. They are the two results of one function, so the bits are the same.
// Two copies of that would share their rare path for large angles, which would then be placed before both, and always run.
func sincos(f *kir.Func, _ *Context) *kir.Func {
	names := [][3]kir.Function{{"Sinf", "Cosf", "Sincosf"}, {"Sin", "Cos", "Sincos"}}
	type call struct {
		name  kir.Aux
		angle *kir.Value
	}
	called := map[call]bool{}
	f.Body.Values(func(v *kir.Value) {
		if v.Op == kir.Math {
			called[call{v.Aux, v.Args[0]}] = true
		}
	})
	pairOf := func(v *kir.Value) int {
		return slices.IndexFunc(names, func(n [3]kir.Function) bool {
			return (v.Aux == n[0] || v.Aux == n[1]) && called[call{n[0], v.Args[0]}] && called[call{n[1], v.Args[0]}]
		})
	}
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		i := pairOf(v)
		if i < 0 {
			return nil, false
		}
		both := r.Pure(kir.Math, v.Type, names[i][2], r.Value(v.Args[0]))
		if v.Aux == names[i][0] {
			return both, true
		}
		return r.Pure(kir.Result, v.Type, kir.Index(1), both), true
	}
	return r.RewriteIf(f, func(v *kir.Value) bool { return pairOf(v) >= 0 })
}
