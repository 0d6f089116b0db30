package analysis

import (
	"math"
	"math/bits"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// An Interval holds every value that an integer or a bool can have. That of a U64 bounds its bits read as an I64.
//
// It is never empty. Where a condition leaves no value, the code cannot be reached, and any interval is true of it.
type Interval struct{ Lo, Hi int64 }

var (
	anything = Interval{math.MinInt64, math.MaxInt64}
	yes      = Interval{1, 1}
	no       = Interval{0, 0}
	maybe    = Interval{0, 1}
)

// whole returns all the values of a type.
func whole(t kir.Type) Interval {
	switch {
	case t == kir.Bool:
		return maybe
	case !t.IsInteger() || t.Size() == 8:
		return anything
	case t.IsSigned():
		return Interval{-1 << (t.Bits() - 1), 1<<(t.Bits()-1) - 1}
	}
	return Interval{0, 1<<t.Bits() - 1}
}

func point(x int64) Interval { return Interval{x, x} }

func (a Interval) within(b Interval) bool    { return b.Lo <= a.Lo && a.Hi <= b.Hi }
func (a Interval) union(b Interval) Interval { return Interval{min(a.Lo, b.Lo), max(a.Hi, b.Hi)} }

func (a Interval) meet(b Interval) Interval {
	lo := max(a.Lo, b.Lo)
	return Interval{lo, max(lo, min(a.Hi, b.Hi))}
}

// as returns a if type t holds all of it. Otherwise the result may have wrapped, and can be anything.
func (a Interval) as(t kir.Type) Interval {
	if all := whole(t); !a.within(all) {
		return all
	}
	return a
}

// corners returns the hull of f over the ends of a and b, which is right where f is monotonic in each.
func corners(a, b Interval, f func(x, y int64) (z int64, ok bool)) Interval {
	hull := Interval{math.MaxInt64, math.MinInt64}
	for _, x := range [...]int64{a.Lo, a.Hi} {
		for _, y := range [...]int64{b.Lo, b.Hi} {
			z, ok := f(x, y)
			if !ok {
				return anything
			}
			hull = hull.union(point(z))
		}
	}
	return hull
}

func add(x, y int64) (int64, bool) { return x + y, x+y > x == (y > 0) }
func sub(x, y int64) (int64, bool) { return x - y, x-y < x == (y > 0) }
func quo(x, y int64) (int64, bool) { return x / y, x != math.MinInt64 || y != -1 }
func shl(x, y int64) (int64, bool) { return x << y, x<<y>>y == x }
func shr(x, y int64) (int64, bool) { return x >> y, true }

func mul(x, y int64) (int64, bool) {
	hi, lo := bits.Mul64(uint64(x), uint64(y))
	return int64(lo), int64(hi)-x>>63&y-y>>63&x == int64(lo)>>63
}

// saturated returns x + y, or the nearest that an int64 can be.
func saturated(x, y int64) int64 {
	if z, ok := add(x, y); ok {
		return z
	}
	return math.MaxInt64 ^ y>>63
}

func truth(always, never bool) Interval {
	switch {
	case always:
		return yes
	case never:
		return no
	}
	return maybe
}

// The operations of a program beside kir's, numbered down from the largest.
const (
	opInput   = ^kir.Op(iota) // input number aux
	opWhole                   // any value of the type
	opUnion                   // a or b
	opMeet                    // a and b
	opUpTo                    // a, where it is at most b + aux
	opFrom                    // a, where it is at least b + aux
	opExcept                  // a, where it is not b
	opCountUp                 // a counter that starts at a, and adds b while it is at most c + aux
	opCountDown
)

// apply returns the interval of an operation whose operands have type t. Only a Convert's is that of its result.
func apply(op kir.Op, t kir.Type, aux int64, a, b, c Interval) Interval {
	// The order of U64s is that of their intervals only below 2⁶³.
	ordered := t != kir.U64 || a.Lo >= 0 && b.Lo >= 0
	switch op {
	case kir.Const:
		return point(aux)
	case kir.Convert:
		return a.as(t)
	case kir.Add:
		return corners(a, b, add).as(t)
	case kir.Sub:
		return corners(a, b, sub).as(t)
	case kir.Neg:
		return corners(no, a, sub).as(t)
	case kir.Mul:
		return corners(a, b, mul).as(t)
	case kir.Shl:
		return corners(a, b.meet(Interval{0, 63}).as(kir.U8), shl).as(t)
	case kir.Shr:
		if count := b.meet(Interval{0, 63}).as(kir.U8); ordered {
			return corners(a, count, shr)
		} else if count.Lo > 0 {
			return Interval{0, int64(uint64(math.MaxUint64) >> count.Lo)}
		}
	case kir.Div, kir.Quo:
		if b.Lo == 0 { // it was checked
			b = b.meet(Interval{1, math.MaxInt64})
		}
		if ordered && (b.Lo > 0 || b.Hi < 0) {
			return corners(a, b, quo).as(t)
		}
	case kir.Rem, kir.Mod:
		return remainder(t, a, b)
	case kir.MulHigh:
		if b.Lo >= 0 && a.Lo < 0 {
			a, b = b, a
		}
		if a.Lo >= 0 {
			factor := uint64(math.MaxUint64)
			if b.Lo >= 0 || b.Hi < 0 {
				factor = uint64(b.Hi)
			}
			hi, _ := bits.Mul64(uint64(a.Hi), factor)
			return Interval{0, int64(hi)}
		}
	case kir.And, kir.Or, kir.Xor:
		return bitwise(op, t, a, b)
	case kir.Min:
		if ordered {
			return Interval{min(a.Lo, b.Lo), min(a.Hi, b.Hi)}
		}
		return a.union(b)
	case kir.Max:
		if ordered {
			return Interval{max(a.Lo, b.Lo), max(a.Hi, b.Hi)}
		}
		return a.union(b)
	case kir.Not:
		return Interval{1 - a.Hi, 1 - a.Lo}.as(kir.Bool)
	case kir.Eq:
		return truth(a == b && a.Lo == a.Hi, a.Hi < b.Lo || b.Hi < a.Lo)
	case kir.Lt:
		return truth(ordered && a.Hi < b.Lo, ordered && a.Lo >= b.Hi)
	case kir.Le:
		return truth(ordered && a.Hi <= b.Lo, ordered && a.Lo > b.Hi)
	case kir.Below:
		return truth(a.Lo >= 0 && a.Hi < b.Lo, false)
	case kir.Select:
		return [...]Interval{c, b.union(c), b}[min(max(a.Lo+a.Hi, 0), 2)]
	case kir.Within:
		return a.meet(Interval{b.Lo, saturated(c.Hi, -1)})
	case opUnion:
		return a.union(b)
	case opMeet:
		return a.meet(b)
	case opUpTo:
		if b.Lo >= 0 && t == kir.U64 {
			return Interval{0, saturated(b.Hi, aux)}.meet(Interval{0, math.MaxInt64})
		} else if ordered {
			return a.meet(Interval{math.MinInt64, saturated(b.Hi, aux)})
		}
		return a
	case opFrom:
		if ordered {
			return a.meet(Interval{saturated(b.Lo, aux), math.MaxInt64}).as(t)
		}
		return a
	case opExcept:
		switch {
		case b.Lo != b.Hi || a.Lo == a.Hi:
		case a.Lo == b.Lo:
			a.Lo++
		case a.Hi == b.Lo:
			a.Hi--
		}
		return a
	case opCountUp:
		if last, ok := add(saturated(c.Hi, aux), b.Hi); ok && b.Lo >= 0 && (t != kir.U64 || a.Lo >= 0 && c.Lo >= 0) {
			return Interval{a.Lo, max(a.Hi, last)}.as(t)
		}
	case opCountDown:
		if last, ok := add(saturated(c.Lo, aux), b.Lo); ok && b.Hi <= 0 && t.IsSigned() {
			return Interval{min(a.Lo, last), a.Hi}.as(t)
		}
	}
	return whole(t)
}

func remainder(t kir.Type, a, b Interval) Interval {
	switch {
	case b.Lo < 0:
		return whole(t)
	case a.Lo >= 0 && a.Hi < b.Lo:
		return a
	}
	most := max(b.Hi-1, 0)
	switch {
	case a.Lo >= 0:
		return Interval{0, min(a.Hi, most)}
	case t == kir.U64:
		return Interval{0, most}
	}
	return Interval{max(a.Lo, -most), min(max(a.Hi, 0), most)}
}

func bitwise(op kir.Op, t kir.Type, a, b Interval) Interval {
	switch {
	case t == kir.Bool && op == kir.And:
		return Interval{min(a.Lo, b.Lo), min(a.Hi, b.Hi)}
	case t == kir.Bool && op == kir.Or:
		return Interval{max(a.Lo, b.Lo), max(a.Hi, b.Hi)}
	case op == kir.And && a.Lo >= 0 && b.Lo >= 0:
		return Interval{0, min(a.Hi, b.Hi)}
	case op == kir.And && a.Lo >= 0:
		return Interval{0, a.Hi}
	case op == kir.And && b.Lo >= 0:
		return Interval{0, b.Hi}
	case op == kir.And && b.Lo == b.Hi: // a negative mask, such as one that rounds down
		return Interval{saturated(a.Lo, saturated(b.Lo, 1)), max(a.Hi, -1)}.as(t)
	case a.Lo >= 0 && b.Lo >= 0:
		return Interval{0, int64(uint64(1)<<bits.Len64(uint64(a.Hi|b.Hi)) - 1)}
	}
	return whole(t)
}
