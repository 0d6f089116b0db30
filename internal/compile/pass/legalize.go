package pass

import (
	"github.com/grainhpc/grain/internal/compile/kir"
)

// legalize replaces the values and statements that the generator lacks by others that give the same bits.
func legalize(f *kir.Func, c *Context) *kir.Func {
	if c.Has == nil {
		return f
	}
	return legalizeIn(f, c, map[*kir.Func]*kir.Func{})
}

func legalizeIn(f *kir.Func, c *Context, callees map[*kir.Func]*kir.Func) *kir.Func {
	l := &legalizer{Context: c, width: f.Width, callees: callees}
	l.Replace = l.replace
	return l.RewriteIf(f, func(v *kir.Value) bool { return v.Op == kir.Call || !c.Has(v) })
}

type legalizer struct {
	kir.Rewriter
	*Context
	width   int
	callees map[*kir.Func]*kir.Func

	legals kir.Map[*kir.Value] // for pure values of the copy
	spare  *kir.Value          // memory for the stores of lanes that are masked off
}

func (l *legalizer) replace(v *kir.Value) (*kir.Value, bool) {
	switch {
	case v.Op == kir.Call:
		f := v.Callee()
		if l.callees[f] == nil {
			if l.callees[f] = legalizeIn(f, l.Context, l.callees); l.callees[f] != f {
				l.callees[f] = place(l.callees[f], l.Context)
			}
		}
		call := l.Copy(v)
		call.Aux = l.callees[f]
		return call, true
	case (v.Op == kir.Div || v.Op == kir.Rem) && !l.Has(v): // the original's dividend says more of its sign than the copy's
		return l.legal(divider{l.Builder}.expand(v, l.Value(v.Args[0]))), true
	case v.Op.Pure():
		return l.legal(l.Copy(v)), true
	case l.Has(v):
		return nil, false
	case v.Op == kir.LoadMasked || v.Op == kir.StoreMasked:
		return l.moveByLane(v), true
	}
	return l.atomic(v), true
}

// legal returns a value like v, of the copy, that is made only of what the generator has.
func (l *legalizer) legal(v *kir.Value) *kir.Value {
	if !v.Op.Pure() || v.Op.Leaf() {
		return v
	}
	if known := l.legals.Get(v); known != nil {
		return known
	}
	args, changed := make([]*kir.Value, len(v.Args)), false
	for i, a := range v.Args {
		args[i] = l.legal(a)
		changed = changed || args[i] != a
	}
	legal := v
	switch {
	case changed:
		legal = l.legal(l.Flagged(v.Flags, v.Op, v.Type, v.Aux, args...))
	case !l.Has(v):
		legal = l.legal(l.expand(v))
	}
	l.legals.Set(v, legal)
	return legal
}

// expand returns v in terms of simpler values, which the generator may lack too.
func (l *legalizer) expand(v *kir.Value) *kir.Value {
	t, x, y := v.Type, v.Args[0], v.Args[len(v.Args)-1]
	switch v.Op {
	case kir.Convert:
		return l.convert(t, x)
	case kir.Div, kir.Rem:
		return divider{l.Builder}.expand(v, x)
	case kir.Round, kir.Floor, kir.Ceil, kir.Trunc:
		return l.round(v.Op, x)
	case kir.Clz, kir.Ctz, kir.PopCount:
		return l.countBits(v.Op, x)
	case kir.Min:
		return l.Op(kir.Select, l.Op(kir.Lt, x, y), x, y)
	case kir.Max:
		return l.Op(kir.Select, l.Op(kir.Lt, x, y), y, x)
	case kir.Eq: // of masks
		return l.Op(kir.Not, l.Op(kir.Xor, x, y))
	case kir.Le:
		return l.Op(kir.Not, l.Op(kir.Lt, y, x))
	case kir.Lt, kir.Below: // of unsigned integers
		signed := x.Type.Signed()
		shifted := func(x *kir.Value) *kir.Value { return l.with(kir.Xor, l.Convert(signed, x), signBit(signed)) }
		return l.Op(kir.Lt, shifted(x), shifted(y))
	case kir.Select:
		if !x.Type.IsVector() {
			return l.Op(kir.Select, l.Splat(x), v.Args[1], y)
		}
		return l.Op(kir.Or, l.Op(kir.And, x, v.Args[1]), l.Op(kir.And, l.Op(kir.Not, x), y))
	case kir.Offset:
		if !y.Type.IsVector() {
			y = l.Splat(y)
		}
		return l.Offset(x, l.with(kir.Mul, y, int64(v.Bytes())), 1)
	}
	if t.Size() < 4 {
		return l.widened(v)
	}
	return l.arithmetic(v.Op, x, y)
}

// with applies an op to x and a constant of its type.
func (l *legalizer) with(op kir.Op, x *kir.Value, c int64) *kir.Value {
	if c == 0 && (op == kir.Shl || op == kir.Shr) {
		return x
	}
	return l.Op(op, x, l.Const(x.Type, c))
}

func signBit(t kir.Type) int64 { return 1 << (t.Bits() - 1) }

// widened computes v in 32 bits.
func (l *legalizer) widened(v *kir.Value) *kir.Value {
	wide := kir.Integer(4, v.Type.IsSigned()).Like(v.Type)
	var args []*kir.Value
	for _, a := range v.Args {
		if a.Op == kir.Const {
			args = append(args, l.Const(wide, a.Int()))
		} else {
			args = append(args, l.Convert(wide, a))
		}
	}
	result := l.Pure(v.Op, wide, v.Aux, args...)
	if v.Type.Lane() == kir.Bool {
		return l.with(kir.Eq, result, 1)
	}
	return l.Convert(v.Type, result)
}
