package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// assume drops the checks that are proved, and does arithmetic in 32 bits where its values fit.
// Each narrowed result is widened again, and the builder cancels that against the narrowing of its next use.
func assume(k *kir.Func, a *Context) *kir.Func {
	fits := func(v *kir.Value) bool {
		return a.Fits[v] || v.Op == kir.Const && v.Type == kir.I64 && v.Int() == kir.I32.Wrap(v.Int())
	}
	r := new(kir.Rewriter)
	narrow := func(v *kir.Value) *kir.Value {
		if v.Type == kir.Bool {
			return r.Value(v)
		}
		return r.Convert(kir.I32, r.Value(v))
	}
	r.PhiType = func(phi *kir.Value) kir.Type {
		if a.Fits[phi] && a.Narrow(kir.Phi) {
			return kir.I32
		}
		return phi.Type
	}
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		switch {
		case v.Op == kir.Keep || a.Proved[v]:
			return nil, true
		case v.Op == kir.Within && (!fits(v) || !a.Narrow(v.Op)):
			return r.Value(v.Args[0]), true
		case !analysis.Narrowable(v.Op) || !a.Narrow(v.Op) || v.Type != kir.Bool && !fits(v):
			return nil, false
		case v.Op == kir.Within:
			return r.Convert(kir.I64, narrow(v.Args[0])), true
		}
		operands := v.Args
		if v.Op == kir.Select {
			operands = operands[1:]
		}
		shift := v.Op == kir.Shl || v.Op == kir.Shr
		if len(operands) == 0 || slices.ContainsFunc(operands, func(x *kir.Value) bool { return !fits(x) }) ||
			shift && (operands[1].Op != kir.Const || operands[1].Int() > 31) {
			if v.Type == kir.Bool {
				return nil, false
			}
			return r.Convert(kir.I64, r.Convert(kir.I32, r.Copy(v))), true
		}
		args := make([]*kir.Value, len(v.Args))
		for i, x := range v.Args {
			args[i] = narrow(x)
		}
		switch v.Op {
		case kir.Eq, kir.Lt, kir.Le, kir.Below:
			return r.Op(v.Op, args...), true
		case kir.Add, kir.Sub, kir.Mul:
			return r.Convert(kir.I64, r.Flagged(kir.NoWrap, v.Op, kir.I32, nil, args...)), true
		}
		return r.Convert(kir.I64, r.Op(v.Op, args...)), true
	}
	return r.Rewrite(k)
}
