// Package sample stands for a user's library: code in another package that the suite's kernels reach.
// It has no kernel of its own but [Axpy], and some of it cannot run in one.
package sample

import (
	"iter"

	"github.com/grainhpc/grain"
)

// Gain and Weights are for kernels to read and tests to change.
var (
	Gain    = 3
	Weights = []int{2, 3, 5}
)

var (
	offset  int
	squares [16]int
)

func init() {
	for i := range squares {
		squares[i] = i * i
	}
}

// SetOffset changes the unexported variable that [Amplify] reads.
func SetOffset(n int) { offset = n }

// Amplify depends on exported and unexported variables, one of them filled in by init.
func Amplify(x int) int { return Gain*x + offset + squares[x&15] }

// A Vec is a generic type whose fields other packages cannot name.
type Vec[T ~int | ~int16 | ~float32 | ~float64] struct{ x, y T }

// NewVec returns (x, y).
func NewVec[T ~int | ~int16 | ~float32 | ~float64](x, y T) Vec[T] { return Vec[T]{x, y} }

// Add returns v + w.
func (v Vec[T]) Add(w Vec[T]) Vec[T] { return Vec[T]{v.x + w.x, v.y + w.y} }

// Dot returns v · w, with no fusion.
func (v Vec[T]) Dot(w Vec[T]) T { return T(v.x*w.x) + T(v.y*w.y) }

// Scale multiplies v by k.
func (v *Vec[T]) Scale(k T) { v.x, v.y = v.x*k, v.y*k }

// Step has the name of a different function in the suite.
func Step(x int) int { return x + 1000 }

// Compose returns the function that applies f, then g.
func Compose[A, B, C any](f func(A) B, g func(B) C) func(A) C {
	return func(a A) C { return g(f(a)) }
}

// Digits yields the digits of n from the last, with their places.
func Digits(n, base int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for place, rest := 0, n; rest > 0 && yield(place, rest%base); place++ {
			rest /= base
		}
	}
}

// Axpy adds a·x to y.
func Axpy[T ~int32 | ~float64](s *grain.Space, a T, x, y grain.View1[T]) error {
	return grain.For(s, x.Range(), func(i int) { *y.Ptr(i) += T(a * x.At(i)) })
}

// Ratio fails when b is zero.
func Ratio(a, b int) int { return a / b }

// Lookup cannot run in a kernel, since it calls a function that has a map.
func Lookup(key int) int { return lookup(key) + 1 }

func lookup(key int) int { return map[int]int{1: 2, 3: 4}[key] }
