package analysis

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
)

var integers = []kir.Type{kir.I8, kir.I16, kir.I32, kir.I64, kir.U8, kir.U16, kir.U32, kir.U64}

var arithmetic = []kir.Op{
	kir.Add, kir.Sub, kir.Mul, kir.Div, kir.Rem, kir.MulHigh, kir.And, kir.Or, kir.Xor, kir.Shl, kir.Shr, kir.Min, kir.Max, kir.Neg,
	kir.Eq, kir.Lt, kir.Le, kir.Below,
}

// edgy returns a value of type t that is near zero, a power of two or an end of the type.
func edgy(r *rand.Rand, t kir.Type) int64 {
	near := [...]int64{0, 1 << r.IntN(64), -1 << r.IntN(64), math.MaxInt64, r.Int64()}[r.IntN(5)]
	return t.Wrap(near + r.Int64N(7) - 3)
}

// around returns a value of type t and an interval that holds it.
func around(r *rand.Rand, t kir.Type) (int64, Interval) {
	x := edgy(r, t)
	other := [...]int64{x, edgy(r, t), t.Wrap(x + r.Int64N(200) - 100)}
	return x, point(x).union(point(other[r.IntN(3)])).union(point(other[r.IntN(3)]))
}

func (a Interval) has(x int64) bool { return point(x).within(a) }

// The builder folds constants with Go's own operators, so it gives the value that an interval must hold.
func TestArithmeticIsSound(t *testing.T) {
	r, b := rand.New(rand.NewPCG(1, 2)), kir.NewBuilder()
	for range 300_000 {
		typ, op := integers[r.IntN(len(integers))], arithmetic[r.IntN(len(arithmetic))]
		x, xs := around(r, typ)
		y, ys := around(r, typ)
		switch {
		case op == kir.MulHigh && typ != kir.U64, op == kir.Below && (y < 0 || typ != kir.I64),
			(op == kir.Div || op == kir.Rem) && y == 0:
			continue
		case op == kir.Shl || op == kir.Shr:
			y = int64(r.IntN(typ.Bits()))
			ys = ys.union(point(y))
		}
		args := []*kir.Value{b.Const(typ, x), b.Const(typ, y)}
		if op == kir.Neg {
			args = args[:1]
		}
		if want, got := b.Op(op, args...).Int(), apply(op, typ, 0, xs, ys, anything); !got.has(want) {
			t.Fatalf("%s %s of %d in %v and %d in %v is %d, outside %v", typ, op, x, xs, y, ys, want, got)
		}
		to := integers[r.IntN(len(integers))]
		if got := apply(kir.Convert, to, 0, xs, anything, anything); !got.has(to.Wrap(x)) {
			t.Fatalf("%s(%d) from %s in %v is outside %v", to, x, typ, xs, got)
		}
	}
}

func TestConditionsKeepTheValuesThatMeetThem(t *testing.T) {
	r, b := rand.New(rand.NewPCG(3, 4)), kir.NewBuilder()
	for range 100_000 {
		typ := integers[r.IntN(len(integers))]
		x, xs := around(r, typ)
		y, ys := around(r, typ)
		holds := func(op kir.Op) bool { return b.Op(op, b.Const(typ, x), b.Const(typ, y)).IsConst(1) }
		for gap, op := range []kir.Op{kir.Le, kir.Lt} {
			below, above := apply(opUpTo, typ, -int64(gap), xs, ys, anything), apply(opFrom, typ, int64(gap), ys, xs, anything)
			if holds(op) && !(below.has(x) && above.has(y)) {
				t.Fatalf("%s %s of %d in %v and %d in %v leaves %v and %v", typ, op, x, xs, y, ys, below, above)
			}
		}
		if rest := apply(opExcept, typ, 0, xs, ys, anything); x != y && !rest.has(x) {
			t.Fatalf("%d in %v, which is not %d in %v, is outside %v", x, xs, y, ys, rest)
		}
	}
}

// Counters of 8 bits are short enough to run until they leave the loop or repeat.
func TestCountersAreSound(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 20_000 {
		typ := [...]kir.Type{kir.I8, kir.U8}[r.IntN(2)]
		first, firsts := around(r, typ)
		step, steps := around(r, typ)
		limit, limits := around(r, typ)
		for op, sign := range map[kir.Op]int64{opCountUp: 1, opCountDown: -1} {
			got := apply(op, typ, -sign, firsts, steps, limits)
			for i, turn := first, 0; turn <= 256; i, turn = typ.Wrap(i+step), turn+1 {
				if !got.has(i) {
					t.Fatalf("a %s from %d by %d towards %d reaches %d, outside %v", typ, first, step, limit, i, got)
				}
				if sign*i >= sign*limit {
					break
				}
			}
		}
	}
}
