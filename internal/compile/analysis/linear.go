package analysis

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// A linear form is an address or an integer as a sum of terms, modulo 2⁶⁴.
type linear []term

// A term is factor × scale × unknown, in which the launch fixes the scale and the kernel computes the unknown. Either may be nil, for 1.
type term struct {
	factor         int64
	scale, unknown *kir.Value
}

// plus returns l + t, which may share the storage of l.
func (l linear) plus(t term) linear {
	i := slices.IndexFunc(l, func(u term) bool { return u.scale == t.scale && u.unknown == t.unknown })
	switch {
	case i < 0 && t.factor != 0:
		return append(l, t)
	case i < 0:
	case l[i].factor+t.factor == 0:
		return slices.Delete(l, i, i+1)
	default:
		l[i].factor += t.factor
	}
	return l
}

// mostParts bounds the values that one is taken apart into. A sum that shares its operands could have exponentially many.
const mostParts = 256

// linearize returns the linear form of v. The builder makes the products of scales, so that equal ones are one value.
func linearize(b *kir.Builder, v *kir.Value) (form linear) {
	parts := 0
	var add func(v *kir.Value, factor int64, scale *kir.Value)
	times := func(scale, v *kir.Value) *kir.Value {
		if scale == nil {
			return v
		}
		return b.Pure(kir.Mul, kir.I64, nil, scale, v)
	}
	add = func(v *kir.Value, factor int64, scale *kir.Value) {
		var x, y *kir.Value
		if len(v.Args) > 0 {
			x, y = v.Args[0], v.Args[len(v.Args)-1]
		}
		op := v.Op
		if parts++; parts > mostParts {
			op = kir.Phi // which is not taken apart
		}
		switch {
		case op == kir.Const:
			form = form.plus(term{factor * v.Int(), scale, nil})
		case op == kir.Offset:
			add(x, factor, scale)
			add(y, factor*int64(v.Bytes()), scale)
		case op == kir.Add:
			add(x, factor, scale)
			add(y, factor, scale)
		case op == kir.Sub:
			add(x, factor, scale)
			add(y, -factor, scale)
		case op == kir.Neg:
			add(x, -factor, scale)
		case op.Transparent() && op != kir.Scratch, op == kir.Convert && x.Type.IsInteger() && x.Type.Size() == 8:
			add(x, factor, scale)
		case op == kir.Mul && y.Op == kir.Const:
			add(x, factor*y.Int(), scale)
		case op == kir.Shl && y.Op == kir.Const:
			add(x, factor<<y.Int(), scale)
		case op == kir.Mul && isFixed(y):
			add(x, factor, times(scale, y))
		case op == kir.Mul && isFixed(x):
			add(y, factor, times(scale, x))
		case isFixed(v):
			form = form.plus(term{factor, times(scale, v), nil})
		default:
			form = form.plus(term{factor, scale, v})
		}
	}
	add(v, 1, nil)
	return form
}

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
func (f *formulas) coefficient(t term) formula {
	if t.scale == nil {
		return func(ParamValues) int64 { return t.factor }
	}
	scale := f.compile(t.scale)
	return func(p ParamValues) int64 { return t.factor * scale(p) }
}
