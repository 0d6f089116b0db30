package specialize

import (
	"math"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/compile/kir"
	_ "github.com/grainhpc/grain/internal/compile/vmath" // its IR has to be in the program
)

// Functions of math and math/bits that are not listed here are compiled from their portable Go source.
// So are the transcendental ones on the host, where that source can be vectorised and a library call cannot.

// libraryMath lists the functions that a target's own library has, in lower case, with the same special cases.
var libraryMath = strings.Fields("Exp Exp2 Expm1 Log Log2 Log10 Log1p Sin Cos Tan Asin Acos Atan Atan2 Sinh Cosh Tanh Asinh Acosh Atanh Cbrt Erf Erfc Hypot")

// vectorMath lists the functions that package vmath has in a form for vectors. They serve the targets that have no library.
var vectorMath = strings.Fields("Exp Exp2 Expm1 Log Log2 Log1p Pow Cbrt Sin Cos Sincos Tan Asin Acos Atan Atan2 Sinh Cosh Tanh Erf Erfc")

func vmathCall(name string) intrinsic {
	return func(e *evaluator, c operands) value {
		return e.invoke(e.function(module+"/internal/compile/vmath", name), nil, c.args, nil)
	}
}

func ownSource(e *evaluator, c operands) value { return e.evaluate(nil, c.args) }

// pow gives a constant exponent the cheaper code that it allows.
func pow(e *evaluator, c operands) value {
	if exponent := c.scalar(1); exponent.Op == kir.Const {
		switch y := math.Abs(exponent.Float()); {
		case y == 0.5:
			return ownSource(e, c) // a square root
		case y == math.Trunc(y) && y <= 64:
			return vmathCall("PowWhole")(e, c)
		}
	}
	return vmathCall("Pow")(e, c)
}

func libraryCall(name string) intrinsic {
	return func(e *evaluator, c operands) value {
		return e.Pure(kir.Math, kir.F64, kir.Function(name), c.scalars()...)
	}
}

func instruction(op kir.Op) intrinsic {
	return func(e *evaluator, c operands) value { return e.Op(op, c.scalars()...) }
}

func bitcast(t kir.Type) intrinsic {
	return func(e *evaluator, c operands) value { return e.Bitcast(t, c.scalar(0)) }
}

// countBits counts in at least 32 bits. Result maps that count, given the bits added and the width, to Go's.
func countBits(op kir.Op, result func(e *evaluator, count *kir.Value, added, width int) *kir.Value) intrinsic {
	return func(e *evaluator, c operands) value {
		x := c.scalar(0)
		t := kir.Integer(max(x.Type.Size(), 4), false)
		count := e.Convert(kir.I64, e.Op(op, e.Convert(t, x)))
		return result(e, count, t.Bits()-x.Type.Bits(), x.Type.Bits())
	}
}

func init() {
	define("math", map[string]intrinsic{
		"Sqrt": instruction(kir.Sqrt), "Floor": instruction(kir.Floor), "Ceil": instruction(kir.Ceil),
		"Trunc": instruction(kir.Trunc), "RoundToEven": instruction(kir.Round), "Abs": instruction(kir.Abs),
		"Float64bits": bitcast(kir.U64), "Float64frombits": bitcast(kir.F64),
		"Float32bits": bitcast(kir.U32), "Float32frombits": bitcast(kir.F32),
		"Frexp": vmathCall("Frexp"), "Ldexp": vmathCall("Ldexp"), "FMA": instruction(kir.FMA),
	})
	for _, name := range slices.Concat(vectorMath, libraryMath) {
		withLibrary, elsewhere := intrinsic(ownSource), intrinsic(ownSource)
		if slices.Contains(libraryMath, name) {
			withLibrary = libraryCall(strings.ToLower(name))
		}
		if name == "Pow" {
			elsewhere = pow
		} else if slices.Contains(vectorMath, name) {
			elsewhere = vmathCall(name)
		}
		intrinsics[symbol{"math", name}] = func(e *evaluator, c operands) value {
			if e.Target.MathLibrary {
				return withLibrary(e, c)
			}
			return elsewhere(e, c)
		}
	}
	for _, width := range []string{"", "8", "16", "32", "64"} {
		define("math/bits", map[string]intrinsic{
			"OnesCount" + width: countBits(kir.PopCount, func(_ *evaluator, n *kir.Value, _, _ int) *kir.Value { return n }),
			"TrailingZeros" + width: countBits(kir.Ctz, func(e *evaluator, n *kir.Value, _, width int) *kir.Value {
				return e.Op(kir.Min, n, e.Int(width))
			}),
			"Len" + width: countBits(kir.Clz, func(e *evaluator, n *kir.Value, added, width int) *kir.Value {
				return e.Op(kir.Sub, e.Int(added+width), n)
			}),
		})
	}
	define("math/bits", map[string]intrinsic{
		"Mul64": func(e *evaluator, c operands) value {
			return &aggregate{[]value{e.Op(kir.MulHigh, c.scalars()...), e.Op(kir.Mul, c.scalars()...)}}
		},
	})
}
