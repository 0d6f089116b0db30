package pass

import "github.com/grainhpc/grain/internal/compile/kir"

// mostParams keeps the scalars among a launch's arguments to half of the 4 KiB that CUDA allows.
const mostParams = 240

// preconvert has the launch turn its ints into floats, where every thread would. A GPU takes an argument straight
// into an instruction, whereas a converted one holds two registers and has passed through its slowest unit.
func preconvert(k *kir.Func, _ *Context) *kir.Func {
	params := 0
	k.Body.Values(func(v *kir.Value) {
		if v.Op == kir.Param {
			params++
		}
	})
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		if !convertsParam(v) || params >= mostParams {
			return nil, false
		}
		params++
		return r.Flagged(kir.FromInt, kir.Param, kir.F64, v.Args[0].Aux), true
	}
	return r.RewriteIf(k, convertsParam)
}

func convertsParam(v *kir.Value) bool {
	return v.Op == kir.Convert && v.Type == kir.F64 && v.Args[0].Op == kir.Param && v.Args[0].Type == kir.I64
}
