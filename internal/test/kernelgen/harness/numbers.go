package harness

import (
	"fmt"
	"math"
	"strings"
	"unsafe"

	"github.com/grainhpc/grain"
)

// The views of this file are outputs of the launch, whether or not it writes them. On the host each borders on a page that
// cannot be touched, so that a vector which reaches past its end crashes the program.

// numbers returns n of them. Floats are seldom special, since one NaN would hide all else in a sum.
func numbers[T grain.Number](fx *Fixture, n int) []T {
	memory, release := guarded(n*int(unsafe.Sizeof(T(0))), fx.rand.IntN(4) > 0)
	fx.releases = append(fx.releases, release)
	cells := unsafe.Slice((*T)(memory), n)
	for i := range cells {
		switch {
		case !isFloat[T]() && fx.rand.IntN(2) == 0:
			cells[i] = T(edgy(fx.rand))
		case !isFloat[T]():
			cells[i] = T(fx.rand.IntN(8))
		case fx.rand.IntN(100) == 0:
			cells[i] = T(edgyFloat(fx.rand))
		default:
			cells[i] = T(math.Round(fx.rand.NormFloat64()*400) / 100)
		}
	}
	return cells
}

func isFloat[T grain.Number]() bool { return T(1)/2 != 0 }

// onHost reports whether kernels use Go's memory where it is.
func (fx *Fixture) onHost() bool {
	return fx.space.Name() == "serial" || strings.HasPrefix(fx.space.Name(), "threads")
}

// trackNumbers makes an output of elements that consist of Ts.
func trackNumbers[T grain.Number, E any](fx *Fixture, download func() ([]E, error)) {
	fx.tracked = append(fx.tracked, func() output {
		all := must(download())
		cells := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(all))), len(all)*fieldsOf[E, T]())
		return newOutput(fmt.Sprintf("a view of %d %T", len(all), *new(E)), cells, func(x T) int {
			if isFloat[T]() {
				return Bits(float64(x))
			}
			return int(x)
		})
	})
}

func fieldsOf[E, T any]() int { return int(unsafe.Sizeof(*new(E)) / unsafe.Sizeof(*new(T))) }

// Tuples returns a view of n elements, each an array of T.
func Tuples[E any, T grain.Number](fx *Fixture, n int) grain.View1[E] {
	cells := unsafe.Slice((*E)(unsafe.Pointer(unsafe.SliceData(numbers[T](fx, n*fieldsOf[E, T]())))), n)
	v := grain.Wrap1(cells)
	if !fx.onHost() {
		v = must(grain.Upload(fx.space, "numbers", cells))
	}
	trackNumbers[T](fx, v.Download)
	return v
}

// Vector returns a view of n numbers.
func Vector[T grain.Number](fx *Fixture, n int) grain.View1[T] { return Tuples[T, T](fx, n) }

// Matrix returns a view of numbers, in the setting's layout.
func Matrix[T grain.Number](e *Env, fx *Fixture, rows, columns int) grain.View2[T] {
	v := grain.Wrap2(numbers[T](fx, rows*columns), rows, columns, e.Layout)
	if !fx.onHost() {
		host := v
		v = must(grain.NewView2[T](fx.space, "numbers", rows, columns, e.Layout))
		check(grain.Copy(fx.space, v, host))
	}
	trackNumbers[T](fx, v.Download)
	return v
}

// Twins returns two matrices. Unless the setting has them apart, each row of one is a few columns along from that of the other.
func Twins[T grain.Number](e *Env, fx *Fixture, rows, columns int) (a, b grain.View2[T]) {
	if e.Overlap == Apart {
		return Matrix[T](e, fx, rows, columns), Matrix[T](e, fx, rows, columns)
	}
	shift := e.Shift * e.Shift * e.Shift // within a vector, and past one
	both := Matrix[T](e, fx, rows, columns+shift)
	a, b = both.Slice(1, 0, columns), both.Slice(1, shift, columns+shift)
	if e.Overlap == Identical {
		return b, a
	}
	return a, b
}
