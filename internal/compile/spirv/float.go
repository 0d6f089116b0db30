package spirv

import (
	"math"

	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/spirv/spv"
	"github.com/grainhpc/grain/internal/compile/target"
)

var floatFunctions = map[kir.Op]spv.GLSL{
	kir.Floor: spv.GLSLFloor, kir.Ceil: spv.GLSLCeil, kir.Trunc: spv.GLSLTrunc, kir.Round: spv.GLSLRoundEven, kir.Abs: spv.GLSLFAbs, kir.Sqrt: spv.GLSLSqrt,
}

// float translates arithmetic on floats.
func (f *function) float(v *kir.Value) spv.ID {
	t, x, y := v.Type, v.Args[0], v.Args[len(v.Args)-1]
	switch rounds := f.Target.Has(formats[t].rounding); {
	case v.Op == kir.FMA:
		return f.fma(t, f.id(x), f.id(v.Args[1]), f.id(y))
	case v.Op == kir.Div && gen.HasExactInverse(y):
		return f.product(t, f.id(x), f.real(t, 1/y.Float()))
	case v.Op == kir.Div && rounds:
		return f.exact(f.compute(spv.OpFDiv, t, f.id(x), f.id(y)))
	case v.Op == kir.Div:
		return f.roundedQuotient(t, f.id(x), f.id(y))
	case v.Op == kir.Sqrt && !rounds:
		return f.roundedRoot(t, f.id(x))
	case floatFunctions[v.Op] != 0:
		return f.exact(f.extended(floatFunctions[v.Op], t, f.id(x)))
	}
	return f.exact(f.compute(opcode(v.Op, t), t, f.operands(v.Args)...))
}

// exact forbids the driver to fuse an operation with others, or to reorder them.
func (f *function) exact(x spv.ID) spv.ID {
	f.Decorate(x, spv.DecorationNoContraction)
	return x
}

func (f *function) product(t kir.Type, x, y spv.ID) spv.ID {
	return f.exact(f.compute(spv.OpFMul, t, x, y))
}
func (f *function) abs(t kir.Type, x spv.ID) spv.ID { return f.extended(spv.GLSLFAbs, t, x) }

func (f *function) fma(t kir.Type, x, y, z spv.ID) spv.ID {
	if !f.Target.Has(target.CertainFMA) {
		return f.exact(f.extended(spv.GLSLFma, t, x, y, z))
	}
	f.Require(spv.CapabilityFMAKHR)
	return f.exact(f.compute(spv.OpFmaKHR, t, x, y, z))
}

// Vulkan's division and square root may be some units off in the last place. Where they are, an estimate is corrected by its residual,
// which a fused multiply-add gives exactly. The next residual then proves that it is the nearest float. So nothing is assumed of
// the estimate. The proof fails near the ends of the range, and for a few operands in a million; those go to softfloat.go.
// It also fails for 0, which is common enough to have a short way beside that.

// residual returns x - a*b.
func (f *function) residual(t kir.Type, x, a, b spv.ID) spv.ID {
	return f.fma(t, f.exact(f.compute(spv.OpFNegate, t, a)), b, x)
}

// corrections is the number that an estimate of single precision needs.
func corrections(t kir.Type) int { return t.Size() / 4 }

// roughInverse estimates 1/y. For a float32 it avoids division, which NVIDIA's driver refines at length once a rounding mode is set.
func (f *function) roughInverse(t kir.Type, y spv.ID) spv.ID {
	if t == kir.F64 {
		return f.compute(spv.OpFDiv, t, f.real(t, 1), y)
	}
	u, root := t.Unsigned(), f.extended(spv.GLSLInverseSqrt, t, f.abs(t, y))
	sign := f.with(spv.OpBitwiseAnd, u, f.reinterpret(u, t, y), signBit(u))
	return f.reinterpret(t, u, f.compute(spv.OpBitwiseOr, u, f.reinterpret(u, t, f.product(t, root, root)), sign))
}

func (f *function) roundedQuotient(t kir.Type, x, y spv.ID) spv.ID {
	slow := func() spv.ID { return f.soft("divide", t, (*softFloat).divide, x, y) }
	if !f.Target.FMA {
		return slow()
	}
	inverse := f.roughInverse(t, y)
	q := f.product(t, x, inverse)
	for range corrections(t) {
		q = f.fma(t, f.residual(t, x, y, q), inverse, q)
	}
	u, size := t.Unsigned(), f.abs(t, y)
	proved := f.isWithin(t, f.residual(t, x, y, q), size, f.gap(t, q, 0.5))
	return f.unlessProved(t, proved, q, func() spv.ID {
		zero := f.test(spv.OpLogicalAnd, f.isZeroFloat(t, x), f.test(spv.OpFOrdLessThan, f.real(t, 0), size))
		return f.either(t, zero, func() spv.ID {
			signs := f.compute(spv.OpBitwiseXor, u, f.reinterpret(u, t, x), f.reinterpret(u, t, y))
			return f.reinterpret(t, u, f.with(spv.OpBitwiseAnd, u, signs, signBit(u)))
		}, slow)
	})
}

// roundedRoot relies on x - s² and s × gap being multiples of gap², so that the term gap²/4 in the square of a midpoint decides nothing.
func (f *function) roundedRoot(t kir.Type, x spv.ID) spv.ID {
	slow := func() spv.ID { return f.soft("root", t, (*softFloat).root, x) }
	if !f.Target.FMA {
		return slow()
	}
	inverse := f.extended(spv.GLSLInverseSqrt, t, x)
	s, half := f.product(t, x, inverse), f.product(t, inverse, f.real(t, 0.5))
	for range corrections(t) {
		s = f.fma(t, f.residual(t, x, s, s), half, s)
	}
	return f.unlessProved(t, f.isWithin(t, f.residual(t, x, s, s), s, f.gap(t, s, 1)), s, func() spv.ID {
		return f.either(t, f.isZeroFloat(t, x), func() spv.ID { return x }, slow)
	})
}

// gap returns the distance from x to the next float towards 0, times a power of two. It is 0 if that is too small.
// The factor takes a power of two into the binade below, even if that is subnormal, and leaves any other x in its own.
func (f *function) gap(t kir.Type, x spv.ID, times float64) spv.ID {
	u, step := t.Unsigned(), math.Ldexp(1, -int(formats[t].fraction))
	scaled := f.product(t, x, f.real(t, (1-step)*step*times))
	return f.reinterpret(t, u, f.with(spv.OpBitwiseAnd, u, f.reinterpret(u, t, scaled), formats[t].infinity()))
}

// isWithin returns whether |residual| < x × gap. It is false unless that product is a normal number, and so exact.
func (f *function) isWithin(t kir.Type, residual, x, gap spv.ID) spv.ID {
	leastNormal := f.constant(t, 1<<formats[t].fraction)
	return f.test(spv.OpFOrdLessThan, f.exact(f.compute(spv.OpFAdd, t, f.abs(t, residual), leastNormal)), f.product(t, x, gap))
}

// isZeroFloat looks at the bits, since a comparison may take a subnormal number for 0.
func (f *function) isZeroFloat(t kir.Type, x spv.ID) spv.ID {
	u := t.Unsigned()
	return f.isZero(u, f.with(spv.OpBitwiseAnd, u, f.reinterpret(u, t, x), ^signBit(u)))
}

func (f *function) unlessProved(t kir.Type, proved, quick spv.ID, slow func() spv.ID) spv.ID {
	result := f.variableWith(t, quick)
	f.branch(f.test(spv.OpLogicalNot, proved), func() { f.set(result, slow()) }, nil, seldom...)
	return f.get(t, result)
}
