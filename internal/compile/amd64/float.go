package amd64

import (
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/mach"
)

var floatNames = map[kir.Op]string{kir.Add: "vadd", kir.Sub: "vsub", kir.Mul: "vmul", kir.Div: "vdiv"}

// roundings are the immediates of vround. They also say that an inexact result is no exception.
var roundings = map[kir.Op]int64{kir.Round: 8, kir.Floor: 9, kir.Ceil: 10, kir.Trunc: 11}

// float selects a pure float, or a vector of them.
func (s selector) float(v *kir.Value) mach.Reg {
	t, x := v.Type, v.Args[0]
	sign := int64(1) << (t.Bits() - 1)
	switch v.Op {
	case kir.Add, kir.Sub, kir.Mul, kir.Div:
		return s.apply(floatNames[v.Op]+suffix(t), v)
	case kir.Neg:
		return s.op("vxorps", s.size(t), s.Reg(x), s.constant(t, sign))
	case kir.Abs:
		return s.op("vandps", s.size(t), s.Reg(x), s.constant(t, sign-1))
	case kir.Sqrt:
		return s.unary(0, "vsqrt"+suffix(t), x)
	case kir.Round, kir.Floor, kir.Ceil, kir.Trunc:
		return s.unary(roundings[v.Op], "vround"+suffix(t), x)
	case kir.FMA:
		return s.fused(v)
	case kir.Select:
		return s.selectFloat(v)
	}
	panic(unknown(v))
}

// unary emits an instruction on one operand. That for a scalar keeps the rest of another register, for which it would wait, so it gets x twice.
func (s selector) unary(immediate int64, name string, x *kir.Value) mach.Reg {
	if x.Type.IsVector() {
		return s.opWith(immediate, name, s.size(x.Type), s.Reg(x))
	}
	return s.opWith(immediate, name, xmm, s.Reg(x), s.Reg(x))
}

func (s selector) fused(v *kir.Value) mach.Reg {
	var sources [3]mach.Reg
	var negated [3]int
	for i, a := range v.Args {
		if a.Op == kir.Neg && s.Near(a) {
			a, negated[i] = a.Args[0], 1
		}
		sources[i] = s.Reg(a)
	}
	name := [...]string{"vfmadd", "vfmsub", "vfnmadd", "vfnmsub"}[2*(negated[0]^negated[1])+negated[2]]
	return s.op(name+suffix(v.Type), s.size(v.Type), sources[:]...)
}

// selectFloat knows that vmin and vmax give their second operand unless their comparison holds, as a Select does.
func (s selector) selectFloat(v *kir.Value) mach.Reg {
	c, x, y := v.Args[0], v.Args[1], v.Args[2]
	switch {
	case c.Op == kir.Lt && c.Args[0] == x && c.Args[1] == y:
		return s.op("vmin"+suffix(v.Type), s.size(v.Type), s.Reg(x), s.Reg(y))
	case c.Op == kir.Lt && c.Args[0] == y && c.Args[1] == x:
		return s.op("vmax"+suffix(v.Type), s.size(v.Type), s.Reg(x), s.Reg(y))
	}
	return s.blend(v)
}
