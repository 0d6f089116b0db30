package pass

import (
	"math"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
	"github.com/grainhpc/grain/internal/compile/target"
)

// A widened is a sketch with two float64s, x and y, that were float32s.
type widened struct {
	sketch
	x, y *kir.Value
}

func newWidened() widened {
	s := kirtest.New()
	return widened{s, s.Convert(kir.F64, s.Param(kir.F32, 4)), s.Convert(kir.F64, s.Param(kir.F32, 5))}
}

func (w widened) math(name kir.Function, args ...*kir.Value) *kir.Value {
	return w.Pure(kir.Math, kir.F64, name, args...)
}

func (w widened) cos(sin *kir.Value) *kir.Value {
	return w.Pure(kir.Result, kir.F64, kir.Index(1), sin)
}
func (w widened) number(c float64) *kir.Value { return w.Float(kir.F64, c) }
func (w widened) keep(v *kir.Value)           { w.Set(w.Data, w.N, v) }
func (w widened) round(v *kir.Value)          { w.keep(w.Convert(kir.F32, v)) }

func (w widened) masked(v *kir.Value, mask int64) *kir.Value {
	return w.Op(kir.And, w.Bitcast(kir.U64, v), w.Const(kir.U64, mask))
}

var withFMA = &Context{Target: target.Target{FMA: true}}

func TestSingleLeavesNoFloat64(t *testing.T) {
	for want, build := range map[string]func(w widened){
		"f32 = math [Expf]":   func(w widened) { w.round(w.math("Exp", w.Op(kir.Neg, w.x))) },
		"f32 = math [Logf]":   func(w widened) { w.round(w.Op(kir.Neg, w.math("Log", w.Op(kir.Floor, w.x)))) },
		"f32 = math [Powf]":   func(w widened) { w.round(w.math("Pow", w.x, w.number(1.5))) },
		"f32 = math [Atan2f]": func(w widened) { w.round(w.math("Atan2", w.x, w.y)) },
		"f32 = result [1]":    func(w widened) { w.round(w.math("Sincos", w.x)); w.round(w.cos(w.math("Sincos", w.x))) },
		"f32 = select":        func(w widened) { w.round(w.Op(kir.Select, w.Op(kir.Lt, w.x, w.y), w.number(0.1), w.math("Erf", w.x))) },
		"f32 = div":           func(w widened) { w.round(w.Op(kir.Div, w.number(1), w.x)) },
		"f32 = rint":          func(w widened) { w.keep(w.Convert(kir.I32, w.Op(kir.Round, w.x))) },
		"u32 = or": func(w widened) {
			w.round(w.Bitcast(kir.F64, w.Op(kir.Or, w.masked(w.x, math.MaxInt64), w.masked(w.y, math.MinInt64))))
		},
	} {
		w := newWidened()
		build(w)
		if got := after(t, w.sketch, withFMA, single).String(); !strings.Contains(got, want) || strings.Contains(got, "f64") {
			t.Errorf("want %q and no f64 in\n%s", want, got)
		}
	}
}

func TestSingleKeepsFloat64(t *testing.T) {
	for why, build := range map[string]func(w widened){
		"it is also used whole":     func(w widened) { w.round(w.math("Exp", w.x)); w.keep(w.math("Exp", w.x)) },
		"so is its negation":        func(w widened) { w.round(w.math("Exp", w.x)); w.keep(w.Op(kir.Neg, w.math("Exp", w.x))) },
		"so is the other result":    func(w widened) { w.round(w.math("Sincos", w.x)); w.keep(w.cos(w.math("Sincos", w.x))) },
		"a constant is no float32":  func(w widened) { w.round(w.math("Pow", w.x, w.number(2.4))) },
		"an operand is no float32":  func(w widened) { w.round(w.math("Exp", w.Op(kir.Mul, w.x, w.y))) },
		"it would round twice more": func(w widened) { w.round(w.Op(kir.Add, w.x, w.Op(kir.Div, w.x, w.y))) },
		"it has no such form":       func(w widened) { w.round(w.math("Gamma", w.x)) },
	} {
		w := newWidened()
		build(w)
		if got, want := after(t, w.sketch, withFMA, single).String(), w.Kernel(t).String(); got != want {
			t.Errorf("%s, but got\n%swant\n%s", why, got, want)
		}
	}
	w := newWidened()
	w.round(w.math("Exp", w.x))
	printsAs(t, after(t, w.sketch, new(Context), single), w.Kernel(t).String())
}

func TestSingleKeepsAConversionFromFusing(t *testing.T) {
	w := newWidened()
	x, y := w.x.Args[0], w.y.Args[0]
	w.keep(w.Op(kir.Add, w.Convert(kir.F32, w.Op(kir.Mul, w.x, w.y)), x))
	w.round(w.Op(kir.Add, w.Convert(kir.F64, w.Op(kir.Mul, x, x)), w.y))
	w.keep(w.Op(kir.Add, w.Op(kir.Mul, y, y), x))
	counts(t, after(t, w.sketch, withFMA, single, contract), map[kir.Op]int{kir.Convert: 0, kir.Add: 2, kir.FMA: 1})
}
