package grain

import (
	"math"
	"unsafe"

	"github.com/grainhpc/grain/internal/compile/target"
	"github.com/grainhpc/grain/internal/kernel/exact"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/kernel/schedule"
	"github.com/grainhpc/grain/internal/sealed"
)

// A Loc is a value and where it was found.
type Loc[T any] struct {
	Value T   // what is compared
	Index int // any number that names the place; the lowest wins a tie
}

// Extremes are the least and the greatest of some values. A point gives its own value as both.
type Extremes[T any] struct {
	Min, Max T // the least and the greatest
}

// Sum adds, from 0.
func Sum[T Number | ~complex64 | ~complex128]() Reducer[T] {
	return nativeReducer[T](0, sumOp[T]{}, machine.Add)
}

// Prod multiplies, from 1.
func Prod[T Number | ~complex64 | ~complex128]() Reducer[T] { return builtinReducer[T](1, prodOp[T]{}) }

// Min finds the least value, from the greatest that T has, which is +Inf for floats. Like Go's min, it passes NaN on.
func Min[T Number]() Reducer[T] { return nativeReducer(greatest[T](), minOp[T]{}, machine.Min) }

// Max finds the greatest value, from the least that T has, which is −Inf for floats. Like Go's max, it passes NaN on.
func Max[T Number]() Reducer[T] { return nativeReducer(least[T](), maxOp[T]{}, machine.Max) }

// BitAnd keeps the bits that every value has.
func BitAnd[T Integer]() Reducer[T] { return nativeReducer(^T(0), bitAndOp[T]{}, machine.And) }

// BitOr keeps the bits that any value has.
func BitOr[T Integer]() Reducer[T] { return nativeReducer[T](0, bitOrOp[T]{}, machine.Or) }

// All reports whether every value is true. It visits all points, whatever it finds.
func All() Reducer[bool] { return builtinReducer[bool](true, allOp{}) }

// Any reports whether some value is true. It visits all points, whatever it finds.
func Any() Reducer[bool] { return builtinReducer[bool](false, anyOp{}) }

// MinLoc finds the least value, as [Min] does, and among ties the lowest Index. A NaN wins over any number.
// With no values the Index is math.MaxInt.
func MinLoc[T Number]() Reducer[Loc[T]] {
	return builtinReducer(Loc[T]{greatest[T](), math.MaxInt}, minLocOp[T]{})
}

// MaxLoc is like [MinLoc], for the greatest value. It too gives the lowest Index among ties.
func MaxLoc[T Number]() Reducer[Loc[T]] {
	return builtinReducer(Loc[T]{least[T](), math.MaxInt}, maxLocOp[T]{})
}

// MinMax is [Min] and [Max] in one pass.
func MinMax[T Number]() Reducer[Extremes[T]] {
	return builtinReducer(Extremes[T]{greatest[T](), least[T]()}, minMaxOp[T]{})
}

// MinMaxLoc is [MinLoc] and [MaxLoc] in one pass.
func MinMaxLoc[T Number]() Reducer[Extremes[Loc[T]]] {
	return builtinReducer(Extremes[Loc[T]]{sealed.Open(MinLoc[T]()).Identity, sealed.Open(MaxLoc[T]()).Identity}, minMaxLocOp[T]{})
}

// ExactSum adds without error and rounds once, to nearest, so its bits are the same on every space and in any order.
// It overflows only if the exact sum does. NaN, infinities and −0 follow IEEE 754.
// It is slower than [Sum], and only [Reduce] and [ReduceInto] take it.
func ExactSum[T ~float32 | ~float64]() Reducer[T] {
	return reducerOf(schedule.Reducer[T]{Exact: rounder[T]{}})
}

func builtinReducer[T any](identity T, op schedule.Op[T]) Reducer[T] {
	return reducerOf(schedule.Reducer[T]{Identity: identity, Op: op})
}

// nativeReducer is for an operation that the hardware also has as an atomic.
func nativeReducer[T any](identity T, op schedule.Op[T], atomic machine.AtomicOp) Reducer[T] {
	return reducerOf(schedule.Reducer[T]{Identity: identity, Op: op, Native: true, Atomic: atomic})
}

func greatest[T Number]() T {
	var zero, one T = 0, 1
	switch {
	case one/2 != 0:
		return T(math.Inf(1))
	case zero-one < 0:
		return T(uint64(1)<<(8*unsafe.Sizeof(one)-1) - 1)
	}
	return zero - one
}

// least is −Inf, or the integer that the greatest wraps round to.
func least[T Number]() T { return -greatest[T]() - 1 }

// The operations take no room, so making a reducer allocates nothing. Their field shows T to reflection.
type (
	sumOp[T Number | ~complex64 | ~complex128]  struct{ _ [0]T }
	prodOp[T Number | ~complex64 | ~complex128] struct{ _ [0]T }
	minOp[T Number]                             struct{ _ [0]T }
	maxOp[T Number]                             struct{ _ [0]T }
	bitAndOp[T Integer]                         struct{ _ [0]T }
	bitOrOp[T Integer]                          struct{ _ [0]T }
	allOp                                       struct{}
	anyOp                                       struct{}
	minLocOp[T Number]                          struct{ _ [0]T }
	maxLocOp[T Number]                          struct{ _ [0]T }
	minMaxOp[T Number]                          struct{ _ [0]T }
	minMaxLocOp[T Number]                       struct{ _ [0]T }
	rounder[T ~float32 | ~float64]              struct{ _ [0]T }
)

func (sumOp[T]) Join(a, b T) T    { return a + b }
func (prodOp[T]) Join(a, b T) T   { return a * b }
func (minOp[T]) Join(a, b T) T    { return min(a, b) }
func (maxOp[T]) Join(a, b T) T    { return max(a, b) }
func (bitAndOp[T]) Join(a, b T) T { return a & b }
func (bitOrOp[T]) Join(a, b T) T  { return a | b }
func (allOp) Join(a, b bool) bool { return a && b }
func (anyOp) Join(a, b bool) bool { return a || b }

func (minLocOp[T]) Join(a, b Loc[T]) Loc[T] {
	return betterLoc(a, b, a.Value < b.Value, b.Value < a.Value)
}
func (maxLocOp[T]) Join(a, b Loc[T]) Loc[T] {
	return betterLoc(a, b, a.Value > b.Value, b.Value > a.Value)
}

// betterLoc picks the operand whose value wins, or is the only NaN, or else has the lower index.
func betterLoc[T Number](a, b Loc[T], aWins, bWins bool) Loc[T] {
	aNaN, bNaN := a.Value != a.Value, b.Value != b.Value
	if bWins || bNaN && !aNaN || !aWins && aNaN == bNaN && b.Index < a.Index {
		return b
	}
	return a
}

func (minMaxOp[T]) Join(a, b Extremes[T]) Extremes[T] {
	return Extremes[T]{min(a.Min, b.Min), max(a.Max, b.Max)}
}

func (minMaxLocOp[T]) Join(a, b Extremes[Loc[T]]) Extremes[Loc[T]] {
	return Extremes[Loc[T]]{minLocOp[T]{}.Join(a.Min, b.Min), maxLocOp[T]{}.Join(a.Max, b.Max)}
}

func (rounder[T]) Widen(x T) float64 {
	if unsafe.Sizeof(x) == 4 && !machine.Has(target.Float64) {
		return exact.Widen(float32(x)) // the sum takes only its bits
	}
	return float64(x)
}

func (rounder[T]) Round(sum exact.Sum) (x T) {
	if unsafe.Sizeof(x) == 4 {
		return T(sum.Float32())
	}
	return T(sum.Float64())
}
