package analysis

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// isFixed reports whether v is a short formula in the launch's values, which [formula] can compute.
func isFixed(v *kir.Value) bool { return isFormula(v, 4) }

func isFormula(v *kir.Value, depth int) bool {
	switch v.Op {
	case kir.Const, kir.Param:
		return v.Type.IsInteger() || v.Type == kir.Ptr
	case kir.Add, kir.Sub, kir.Mul, kir.Div, kir.Shr, kir.Convert:
		return v.Type == kir.I64 && depth > 0 && !slices.ContainsFunc(v.Args, func(a *kir.Value) bool { return !isFormula(a, depth-1) })
	}
	return false
}

// A formula computes an integer from a launch's Params.
type formula func(params ParamValues) int64

// formulas compiles them, and lists the Params that they need.
type formulas struct{ params []*kir.Value }

func (f *formulas) compile(v *kir.Value) formula {
	switch v.Op {
	case kir.Const:
		c := v.Int()
		return func(ParamValues) int64 { return c }
	case kir.Param:
		i := slices.Index(f.params, v)
		if i < 0 {
			i, f.params = len(f.params), append(f.params, v)
		}
		return func(p ParamValues) int64 { return p[i] }
	case kir.Convert:
		return f.compile(v.Args[0])
	}
	x, y := f.compile(v.Args[0]), f.compile(v.Args[1])
	return map[kir.Op]formula{
		kir.Add: func(p ParamValues) int64 { return x(p) + y(p) },
		kir.Sub: func(p ParamValues) int64 { return x(p) - y(p) },
		kir.Mul: func(p ParamValues) int64 { return x(p) * y(p) },
		kir.Div: func(p ParamValues) int64 { return x(p) / y(p) },
		kir.Shr: func(p ParamValues) int64 { return x(p) >> (y(p) & 63) },
	}[v.Op]
}

// coefficient returns the formula for the factor of t times its scale.
func (f *formulas) coefficient(t Term) formula {
	if t.Scale == nil {
		return func(ParamValues) int64 { return t.Factor }
	}
	scale := f.compile(t.Scale)
	return func(p ParamValues) int64 { return t.Factor * scale(p) }
}

// holds returns what a test of the formulas gives for the launch, or false if they need too many Params.
func (f *formulas) holds(launch Launch, test func(ParamValues) bool) bool {
	if f.params == nil {
		return test(ParamValues{})
	}
	return len(f.params) <= len(ParamValues{}) && launch.Holds(f.params, test)
}
