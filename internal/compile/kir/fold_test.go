package kir

import (
	"math"
	"testing"
)

func TestConstantsFoldAsInGo(t *testing.T) {
	b := NewBuilder()
	small, least, big := int8(-128), int64(math.MinInt64), uint64(1<<63+1<<39+1)
	for name, c := range map[string]struct {
		got  *Value
		want int64
	}{
		"int8 wraps":          {b.Op(Sub, b.Const(I8, -128), b.Const(I8, 1)), int64(small - 1)},
		"least / -1":          {b.Op(Quo, b.Const(I64, least), b.Int(-1)), least / -1},
		"unsigned order":      {b.Op(Lt, b.Const(U64, 1), b.Const(U64, -1)), 1},
		"unsigned shift":      {b.Op(Shr, b.Const(U64, -1), b.Const(U64, 60)), 15},
		"float32 rounds once": {b.Convert(F32, b.Const(U64, int64(big))), int64(math.Float32bits(float32(big)))},
		"negative zero":       {b.Op(Neg, b.Float(F32, 0)), 1 << 31},
		"NaN is not itself":   {b.Op(Eq, b.Float(F64, math.NaN()), b.Float(F64, math.NaN())), 0},
	} {
		if !c.got.IsConst(c.want) {
			t.Errorf("%s: got %s %v, want %d", name, c.got.Op, c.got.Aux, c.want)
		}
	}
}

func TestFloatsAreNotSimplifiedAsIntegers(t *testing.T) {
	b := NewBuilder()
	x, zero := b.Pure(Param, F64, Input(0)), b.Float(F64, 0)
	for name, c := range map[string]struct {
		got  *Value
		want Op
	}{"x + 0": {b.Op(Add, x, zero), Add}, "x * 0": {b.Op(Mul, x, zero), Mul}, "x - x": {b.Op(Sub, x, x), Sub}, "x == x": {b.Op(Eq, x, x), Eq}} {
		if c.got.Op != c.want {
			t.Errorf("%s became %s, which is wrong for NaN or -0", name, c.got.Op)
		}
	}
}

func TestComparisonOfAChoiceAmongConstantsFolds(t *testing.T) {
	b := NewBuilder()
	x, y := b.Pure(Param, I64, Input(0)), b.Pure(Param, I64, Input(1))
	less, greater := b.Op(Lt, x, y), b.Op(Lt, y, x)
	order := b.Op(Select, less, b.Int(-1), b.Op(Select, greater, b.Int(1), b.Int(0)))
	for _, c := range [][2]*Value{
		{b.Op(Lt, order, b.Int(0)), less},
		{b.Op(Lt, b.Int(0), order), b.Op(And, b.Op(Not, less), greater)},
		{b.Op(Neg, b.Op(Select, less, b.Int(1), b.Int(0))), b.Op(Select, less, b.Int(-1), b.Int(0))},
	} {
		if c[0] != c[1] {
			t.Errorf("got a %s, want a %s", c[0].Op, c[1].Op)
		}
	}
}
